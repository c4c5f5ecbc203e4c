"""Top-k selection with a grey wolf pack."""

from collections.abc import Iterator

from ids_fs.search.grey_wolf import grey_wolf
from ids_fs.search.swarm import Landscape, Solution
from ids_fs.selectors.swarm import SwarmSelector


class GreyWolfSelector(SwarmSelector):
    """Search for `k` features with a grey wolf pack.

    It maximises macro-F1 minus a penalty on the features' redundancy, and tries at most
    `population * generations` subsets.

    Parameters
    ----------
    k : int, default=10
        The size of the subset, or all candidates if there are fewer.
    population : int, default=10
        The subsets that are tried in each generation.
    generations : int, default=30
        How long the search goes on.
    penalty : {"adaptive", "fixed", "none"}, default="adaptive"
        The weight of redundancy: falling from 0.05 to 0.005, 0.01 throughout, or 0.
    penalty_scale : float, default=1.0
        Multiplies that weight.
    cv : int, splitter or iterable of splits, default=3
        The folds that score a subset. A number gives shuffled, stratified folds.
    estimator : classifier, optional
        Replaces the built-in tree, which is many times faster. If it takes no `sample_weight`,
        its rows are repeated or skipped in proportion to their weights.
    max_depth : int or None, default=None
        The depth of the built-in tree.
    class_weight : {None, "balanced", "sample"}, default="balanced"
        Fit with the true class shares, with equal shares, or with those of the subsample.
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
    archive_ : DataFrame
        A row for each distinct subset that was scored. These are training scores.
    pareto_front_ : DataFrame
        The archive's non-dominated rows.
    history_ : DataFrame
        The best scores and the hypervolume after each generation.
    rows_ : ndarray
        The positions of the rows that the search used.
    all_features_ : dict
        The scores of all features on the same folds.

    See Also
    --------
    BatSelector : The same objective under another optimiser.
    NSGA2Selector : A search that also chooses the size.

    References
    ----------
    .. [1] Mirjalili, Mirjalili and Lewis, Advances in Engineering Software 69, 2014.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import FlowEncoder, GreyWolfSelector, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = GreyWolfSelector(k=3, generations=3, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> len(pipeline[-1].selected_)
    3
    """

    def _move(self, landscape: Landscape) -> Iterator[Solution]:
        return grey_wolf(landscape, self.population)
