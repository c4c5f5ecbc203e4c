"""What the two swarm selectors share: everything but their moves."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from ids_fs.defaults import SEARCH_FOLDS, K, Swarm
from ids_fs.errors import InputError
from ids_fs.search.costs import Budget
from ids_fs.search.redundancy import redundancy_in
from ids_fs.search.scorer import Score, SubsetScorer
from ids_fs.search.swarm import PENALTIES, Landscape, Solution
from ids_fs.selectors.base import Problem, RandomState
from ids_fs.selectors.candidates import FeatureGroups
from ids_fs.selectors.wrapper import ClassWeight, WrapperSelector


class SwarmSelector(WrapperSelector):
    """Search for `k` features that maximise macro-F1 minus a penalty on their redundancy."""

    def __init__(
        self,
        k: int = K,
        *,
        population: int = Swarm.population,
        generations: int = Swarm.generations,
        penalty: str = "adaptive",
        penalty_scale: float = 1.0,
        cv: Any = SEARCH_FOLDS,
        estimator: Any = None,
        max_depth: int | None = Swarm.tree_depth,
        class_weight: ClassWeight = "balanced",
        max_rows: int | None = Swarm.search_rows,
        feature_groups: FeatureGroups = None,
        budget: Budget | None = None,
        n_jobs: int | None = -1,
        random_state: RandomState = None,
    ) -> None:
        self.k = k
        self.population = population
        self.generations = generations
        self.penalty = penalty
        self.penalty_scale = penalty_scale
        self.cv = cv
        self.estimator = estimator
        self.max_depth = max_depth
        self.class_weight = class_weight
        self.max_rows = max_rows
        self.feature_groups = feature_groups
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    @abstractmethod
    def _move(self, landscape: Landscape) -> Iterator[Solution]:
        """Yield the fittest solution so far, after each iteration."""

    def _search(self, problem: Problem, scorer: SubsetScorer, record: Callable[[], None]) -> Score:
        self._check_counts(k=1)
        if self.penalty not in PENALTIES:
            raise InputError(
                f"penalty must be one of {', '.join(PENALTIES)}, not {self.penalty!r}."
            )
        scale = check_scalar(self.penalty_scale, "penalty_scale", Real, min_val=0)
        landscape = Landscape(
            scorer=scorer,
            k=self.k,
            budget=problem.budget,
            redundancy=redundancy_in(problem.X, problem.candidates.members),
            penalties=scale * np.linspace(*PENALTIES[self.penalty], self.generations),
            rng=problem.rng,
        )
        for fittest in self._move(landscape):
            picked = fittest.score
            record()
        return picked
