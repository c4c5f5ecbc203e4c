"""Multi-objective selection with NSGA-II."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_scalar

from ids_fs.defaults import SEARCH_FOLDS, Nsga2
from ids_fs.errors import InputError
from ids_fs.search.costs import Budget
from ids_fs.search.nsga2 import NSGA2
from ids_fs.search.pick import PICKS, best_f1, best_worst, compact, consensus
from ids_fs.search.scorer import Score, SubsetScorer
from ids_fs.selectors.base import Problem, RandomState
from ids_fs.selectors.candidates import FeatureGroups
from ids_fs.selectors.shortlist import shortlist
from ids_fs.selectors.wrapper import ClassWeight, WrapperSelector

MIN_FEATURES = 3


class NSGA2Selector(WrapperSelector):
    """Search for the front of macro-F1, worst-class recall and size, and pick one subset.

    It tries at most `population * (generations + 1)` subsets, and some more for the pick.

    With over 140 candidates, random forests first rank them, and the search keeps to the best 100.
    Half of its first population then consists of the best-ranked candidates, from few to many.

    Parameters
    ----------
    population : int, default=40
        The subsets that are tried in each generation.
    generations : int, default=25
        How long the search goes on.
    pick : {"compact", "best_f1", "best_worst"}, default="compact"
        Which subset is kept. "compact" prunes the best-balanced one while that does no clear harm.
    restarts : int, default=1
        Search this many times, and keep the candidates that most of the picks have.
    max_features : int, optional
        No larger subset is tried.
    crossover_rate : float, default=0.5
        The chance that a child takes a bit from its second parent.
    mutation_flips : float, default=2.0
        The expected number of bits flipped in a child.
    density : float, default=0.5
        The share of candidates in the first generation's subsets.
    cost_objective : bool, default=False
        Make the `budget`'s cost a fourth objective.
    cv : int, splitter or iterable of splits, default=3
        The folds that score a subset. A number gives shuffled, stratified folds.
    estimator : classifier, optional
        Replaces the built-in tree, which is many times faster. If it takes no `sample_weight`,
        its rows are repeated or skipped in proportion to their weights.
    max_depth : int or None, default=16
        The depth of the built-in tree.
    class_weight : {None, "balanced", "sample"}, default=None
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
    shortlist_ : tuple of str or None
        The candidates that the search kept to, best first; None if it searched all of them.
    rows_ : ndarray
        The positions of the rows that the search used.
    all_features_ : dict
        The scores of all features on the same folds.

    See Also
    --------
    GreyWolfSelector : A search for a subset of a given size.

    References
    ----------
    .. [1] Deb, Pratap, Agarwal and Meyarivan, IEEE Transactions on Evolutionary Computation
       6(2), 2002.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from ids_fs import FlowEncoder, NSGA2Selector, load_dataset
    >>> flows = load_dataset("demo")  # synthetic
    >>> selector = NSGA2Selector(population=10, generations=3, max_features=3, random_state=0)
    >>> pipeline = make_pipeline(FlowEncoder(), selector).fit(flows.X[::5], flows.y[::5])
    >>> len(pipeline[-1].selected_)
    3
    """

    def __init__(
        self,
        *,
        population: int = Nsga2.population,
        generations: int = Nsga2.generations,
        pick: str = "compact",
        restarts: int = 1,
        max_features: int | None = None,
        crossover_rate: float = Nsga2.crossover_rate,
        mutation_flips: float = Nsga2.mutation_flips,
        density: float = Nsga2.density,
        cost_objective: bool = False,
        cv: Any = SEARCH_FOLDS,
        estimator: Any = None,
        max_depth: int | None = Nsga2.tree_depth,
        class_weight: ClassWeight = None,
        max_rows: int | None = Nsga2.search_rows,
        feature_groups: FeatureGroups = None,
        budget: Budget | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.pick = pick
        self.restarts = restarts
        self.max_features = max_features
        self.crossover_rate = crossover_rate
        self.mutation_flips = mutation_flips
        self.density = density
        self.cost_objective = cost_objective
        self.cv = cv
        self.estimator = estimator
        self.max_depth = max_depth
        self.class_weight = class_weight
        self.max_rows = max_rows
        self.feature_groups = feature_groups
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def n_steps(self) -> int:
        """Each search scores a first population before its generations."""
        return (self.generations + 1) * self.restarts

    def _search(self, problem: Problem, scorer: SubsetScorer, record: Callable[[], None]) -> Score:
        self._check_counts(max_features=1, restarts=1)
        if self.pick not in PICKS:
            raise InputError(f"pick must be one of {', '.join(PICKS)}, not {self.pick!r}.")
        max_size = self.max_features or scorer.n_candidates
        search = NSGA2(
            population=self.population,
            generations=self.generations,
            crossover_rate=check_scalar(
                self.crossover_rate, "crossover_rate", Real, min_val=0, max_val=1
            ),
            mutation_flips=check_scalar(self.mutation_flips, "mutation_flips", Real, min_val=0),
            density=check_scalar(self.density, "density", Real, min_val=0, max_val=1),
            min_size=min(MIN_FEATURES, max_size),
            max_size=max_size,
            budget=problem.budget,
            cost_objective=self.cost_objective,
            shortlist=(ranked := shortlist(problem, self.cost_objective)),
        )
        names = problem.candidates.names
        self.shortlist_ = None if ranked is None else tuple(names[i] for i in ranked)
        found: list[list[Score]] = [[] for _ in range(self.restarts)]
        for scores in found:
            for offspring in search.search(scorer, problem.rng):
                scores += offspring
                record()
        if self.pick == "compact":
            picks = [compact(scores, scorer, search.min_size, problem.progress) for scores in found]
        else:
            picks = list(map(best_f1 if self.pick == "best_f1" else best_worst, found))
        return consensus(picks, scorer, search)

    def _objectives(self, archive: pd.DataFrame) -> Any:
        cost = [-archive["acquisition_cost"]] if self.cost_objective else []
        return np.column_stack([super()._objectives(archive), *cost])
