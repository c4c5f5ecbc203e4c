"""A filter that ranks features by their mutual information with the class."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_selection import mutual_info_classif

from ids_fs.arrays import Floats, Ints
from ids_fs.defaults import K, MutualInfo
from ids_fs.search.costs import Budget
from ids_fs.selectors.base import Problem, RandomState, RankingSelector
from ids_fs.selectors.candidates import FeatureGroups

MAX_COUNTING_BIAS = 0.005
"""Counting is exact and quick, but credits noise with (levels - 1)(classes - 1) / 2 rows nats."""


class MutualInfoSelector(RankingSelector):
    """Take the `k` features that say most about the class, each on its own.

    A one-hot group counts as one variable.

    Parameters
    ----------
    k : int, default=10
        The size of the subset, or all candidates if there are fewer.
    max_rows : int or None, default=200_000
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
        Each candidate's mutual information with the class.

    See Also
    --------
    LightGBMSelector : A ranking that sees the features together.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import FlowEncoder, MutualInfoSelector, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = MutualInfoSelector(k=3, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> len(pipeline[-1].selected_)
    3
    """

    def __init__(
        self,
        k: int = K,
        *,
        max_rows: int | None = MutualInfo.search_rows,
        feature_groups: FeatureGroups = None,
        budget: Budget | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.k = k
        self.max_rows = max_rows
        self.feature_groups = feature_groups
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _score(self, problem: Problem) -> Floats:
        self._check_counts(max_rows=2)
        sample = problem.subsampled(self.max_rows)
        X, owners, coded = sample.candidates.collapse(sample.X)
        # Each call resets the process's warning filters for a moment. On threads, that can leave
        # them empty, and scikit-learn then warns of it once for each further column.
        with warnings.catch_warnings(record=True):
            scores = Parallel(sample.n_threads, prefer="threads")(
                delayed(_information)(column, sample.y, is_coded, sample.seed())
                for column, is_coded in zip(X.T, coded, strict=True)
            )
        return sample.candidates.highest(np.array(scores), owners)


def _information(values: Floats, y: Ints, is_coded: bool, seed: int) -> float:
    levels, codes = np.unique(values, return_inverse=True)
    bias = (len(levels) - 1) * y.max() / (2 * len(y))
    # The neighbour estimator needs a class with two rows.
    discrete = is_coded or len(levels) <= 2 or bias <= MAX_COUNTING_BIAS or y.max() + 1 == len(y)
    column = (codes if discrete else values)[:, None]
    return float(mutual_info_classif(column, y, discrete_features=[discrete], random_state=seed)[0])
