"""All-relevant selection with Boruta."""

import numpy as np
from boruta import BorutaPy
from sklearn.ensemble import RandomForestClassifier

from ids_fs.arrays import Mask
from ids_fs.defaults import Boruta
from ids_fs.search.costs import Budget
from ids_fs.selectors.base import DirectSelector, Problem, RandomState
from ids_fs.selectors.candidates import FeatureGroups

ROWS_PER_TREE = 10_000
TREE_DEPTH = 7


class BorutaSelector(DirectSelector):
    """Keep every feature that a forest finds more useful than the best shuffled one.

    Parameters
    ----------
    n_estimators : int, default=50
        Trees in each class-weighted forest.
    max_iter : int, default=15
        Boruta's limit on forests.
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
    ranking_ : ndarray of shape (n_candidates,)
        Boruta's rank of each candidate; 1 is confirmed.
    confirmed_ : bool
        False if Boruta confirmed none, and its best-ranked features were kept instead.

    See Also
    --------
    NSGA2Selector : A search for few features, not for all relevant ones.

    References
    ----------
    .. [1] Kursa and Rudnicki, Journal of Statistical Software 36(11), 2010.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import BorutaSelector, FlowEncoder, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = BorutaSelector(n_estimators=10, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> "src_bytes" in pipeline[-1].selected_
    True
    """

    def __init__(
        self,
        *,
        n_estimators: int = Boruta.selector_trees,
        max_iter: int = 15,
        max_rows: int | None = Boruta.search_rows,
        feature_groups: FeatureGroups = None,
        budget: Budget | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.max_rows = max_rows
        self.feature_groups = feature_groups
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _choose(self, problem: Problem) -> Mask:
        self._check_counts(n_estimators=1, max_iter=2, max_rows=2)
        sample = problem.subsampled(self.max_rows)
        X, owners, _ = sample.candidates.collapse(sample.X)
        forest = RandomForestClassifier(
            max_depth=TREE_DEPTH,
            max_samples=min(len(X), ROWS_PER_TREE),
            class_weight="balanced",
            n_jobs=sample.n_threads,
        )
        # BorutaPy stops one short of its `max_iter`.
        boruta = BorutaPy(
            forest, self.n_estimators, max_iter=self.max_iter + 1, random_state=sample.seed()
        ).fit(np.asfortranarray(X), sample.y)
        self.n_iter_ = len(boruta.importance_history_) - 1
        self.ranking_ = -sample.candidates.highest(-boruta.ranking_, owners)
        importance = sample.candidates.highest(np.nansum(boruta.importance_history_, 0), owners)
        affordable = sample.budget.take(np.lexsort((-importance, self.ranking_)))
        best_rank = self.ranking_[affordable].min()
        self.confirmed_ = bool(best_rank == 1 and boruta.n_features_)
        chosen: Mask = affordable & (self.ranking_ == best_rank)
        return chosen
