"""Recursive elimination by a class-weighted booster's gain."""

from hashlib import sha256

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.utils.class_weight import compute_sample_weight

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.copies import distinct_rows
from ids_fs.defaults import K, Rfe
from ids_fs.search.costs import Budget
from ids_fs.selectors.base import DirectSelector, Problem, RandomState
from ids_fs.selectors.candidates import FeatureGroups

SIZES = (3, 4, 6, 8, 10, 13, 16, 20, 30)
"""Elimination passes through these sizes, and halves any larger subset."""


class RFESelector(DirectSelector):
    """Drop the features with the least gain in a class-weighted LightGBM model, and refit.

    Of features that order the rows alike, only the cheapest or else the first is considered.

    Parameters
    ----------
    k : int, default=10
        The size of the subset, or all distinct candidates if there are fewer.
    n_estimators : int, default=15
        Boosting rounds of each model, at rate 0.3 with 24 leaves.
    max_rows : int or None, default=20_000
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
    path_ : list of tuple of str
        The subset after each step, from the largest to `selected_`.

    See Also
    --------
    LightGBMSelector : A ranking from one model, by its splits.

    References
    ----------
    .. [1] Guyon, Weston, Barnhill and Vapnik, Machine Learning 46, 2002.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import FlowEncoder, RFESelector, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = RFESelector(k=8, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> [len(subset) for subset in selector.path_[-3:]]
    [13, 10, 8]
    """

    def __init__(
        self,
        k: int = K,
        *,
        n_estimators: int = Rfe.selector_trees,
        max_rows: int | None = Rfe.search_rows,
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

    def _choose(self, problem: Problem) -> Mask:
        self._check_counts(k=1, n_estimators=1, max_rows=2)
        sample, budget = problem.subsampled(self.max_rows), problem.budget
        costs = budget.own_costs
        subset = _distinct(sample, np.argsort(costs, kind="stable")) & budget.affordable
        self.path_: list[tuple[str, ...]] = []
        while not self.path_ or subset.sum() > self.k:
            gains = self._gains(sample, subset)
            best_first = np.lexsort((costs, -gains))
            size = min(_next_size(int(subset.sum())), int(np.count_nonzero(gains)))
            subset = budget.take(best_first[subset[best_first]], max(size, self.k))
            self.path_.append(problem.candidates.named(subset))
        return subset

    def _gains(self, sample: Problem, subset: Mask) -> Floats:
        support = sample.candidates.support(subset)
        X = sample.X[:, support]
        first, inverse = distinct_rows(X, sample.y)
        model = LGBMClassifier(
            n_estimators=self.n_estimators,
            learning_rate=0.3,
            num_leaves=24,
            min_child_samples=min(10, max(1, len(first) // 100)),
            reg_lambda=1,
            max_delta_step=2,  # Without these two, the leaves of a rare class diverge.
            min_data_in_bin=1,
            importance_type="gain",
            deterministic=True,
            force_col_wise=sample.n_threads > 1,
            force_row_wise=sample.n_threads == 1,  # On one thread it is the same, and quicker.
            is_enable_sparse=False,
            n_jobs=sample.n_threads,
            random_state=sample.seed(),
            verbose=-1,
        )
        weights = np.bincount(inverse, compute_sample_weight("balanced", sample.y))
        gains = np.zeros(len(support))
        gains[support] = model.fit(
            X[first], sample.y[first], sample_weight=weights
        ).feature_importances_
        return sample.candidates.total(gains)


def _next_size(size: int) -> int:
    return max([size // 2, *(step for step in SIZES if step < size)])


def _distinct(sample: Problem, preferred: Ints) -> Mask:
    """Without the candidates on which a tree could make only the cuts of a preferred one."""
    members = sample.candidates.members
    first: dict[bytes, int] = {}
    for candidate in preferred:
        ranks = np.array(
            [np.unique(sample.X[:, f], return_inverse=True)[1] for f in members[candidate]]
        )
        reverse = ranks.max(axis=1, keepdims=True) - ranks
        first.setdefault(sha256(min(ranks.tobytes(), reverse.tobytes())).digest(), candidate)
    return np.isin(np.arange(len(members)), list(first.values()))
