"""An embedded selector that ranks features by how often boosted trees split on them."""

import lightgbm
import numpy as np
from scipy.special import expit
from sklearn.utils.class_weight import compute_sample_weight

from ids_fs.arrays import Floats, Ints
from ids_fs.defaults import K, LightGBM
from ids_fs.search.costs import Budget
from ids_fs.selectors.base import Problem, RandomState, RankingSelector
from ids_fs.selectors.candidates import FeatureGroups


class LightGBMSelector(RankingSelector):
    """Take the `k` features with the most splits in a class-weighted LightGBM model.

    Parameters
    ----------
    k : int, default=10
        The size of the subset, or all candidates if there are fewer.
    n_estimators : int, default=800
        Boosting rounds, at rate 0.05 with 31 leaves.
    max_rows : int or None, default=50_000
        Above this many rows, use a subsample that keeps rare classes whole.
    feature_groups : sequence or mapping, optional
        Each feature's group name, or each group's features. A group is one candidate, and is
        taken whole. After `FlowEncoder` in a pipeline, the groups are the raw columns.
    budget : Budget, optional
        Each feature's cost tier, the tiers' costs, and a cap on the subset's cost.
    n_jobs : int or None, default=-1
        Threads. The result never depends on their number.
    random_state : int, RandomState or None, default=None
        Pass an int for a repeatable subset.

    Attributes
    ----------
    selected_ : tuple of str
        The chosen features or groups.
    support_ : ndarray of shape (n_features,)
        Which features are kept.
    scores_ : ndarray of shape (n_candidates,)
        Each candidate's number of splits.

    See Also
    --------
    MutualInfoSelector : A ranking that needs no model.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import FlowEncoder, LightGBMSelector, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = LightGBMSelector(k=3, n_estimators=5, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> len(pipeline[-1].selected_)
    3
    """

    def __init__(
        self,
        k: int = K,
        *,
        n_estimators: int = LightGBM.selector_trees,
        max_rows: int | None = LightGBM.search_rows,
        feature_groups: FeatureGroups = None,
        budget: Budget | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.k = k
        self.n_estimators = n_estimators
        self.max_rows = max_rows
        self.feature_groups = feature_groups
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _score(self, problem: Problem) -> Floats:
        self._check_counts(n_estimators=1, max_rows=2)
        sample = problem.subsampled(self.max_rows)
        settings: dict[str, object] = {
            "learning_rate": 0.05,
            "num_leaves": 31,
            "reg_lambda": 1,  # Without it, the leaves of a rare class diverge.
            "force_row_wise": True,
            "num_threads": sample.n_threads,
            "seed": sample.seed(),
            "verbose": -1,
        }
        rows = lightgbm.Dataset(sample.X, sample.y, params=settings).construct()
        if not any(map(rows.feature_num_bin, range(rows.num_feature()))):
            return np.zeros(len(sample.candidates))  # No feature can be split, and LightGBM fails.
        loss = _ExactLoss(sample.y)
        settings |= {"objective": loss, "num_class": loss.n_outputs}
        booster = lightgbm.train(settings, rows, self.n_estimators, keep_training_booster=True)
        return sample.candidates.total(booster.feature_importance("split"))


class _ExactLoss:
    """LightGBM's own class-weighted log loss, with derivatives that add up without rounding.

    LightGBM is up to twice as fast when its threads share out the rows, but the order of its sums
    then depends on their number. Multiples of one small power of two have the same sum in any
    order.
    """

    def __init__(self, y: Ints) -> None:
        n_classes = int(y.max()) + 1
        self.n_outputs = n_classes if n_classes > 2 else 1
        self._truth = np.arange(n_classes)[-self.n_outputs :, None] == y
        self._weights = compute_sample_weight("balanced", y).astype(np.float32).astype(float)
        self._curvature = self._weights * (n_classes / (n_classes - 1) if n_classes > 2 else 1)
        # No sum exceeds the total weight, which is the number of rows.
        self._above_sums = 4.0 * len(y)

    def __call__(self, scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
        """The gradients and Hessians. This runs in every round, so it works in place."""
        if self.n_outputs == 1:
            shares = expit(scores[None])
        else:
            shares = scores.T - scores.T.max(axis=0)
            np.exp(shares, out=shares)
            shares /= shares.sum(axis=0)
        hessians = 1 - shares
        hessians *= shares
        shares -= self._truth
        return self._rounded(shares, self._weights), self._rounded(hessians, self._curvature)

    def _rounded(self, values: Floats, weights: Floats) -> Floats:
        values *= weights
        values += self._above_sums  # This drops the digits that a sum could not hold.
        values -= self._above_sums
        return values.T.squeeze()
