"""What the swarms share: a position's top-k subset, and its fitness as the penalty falls."""

from dataclasses import dataclass

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.costs import Budget
from ids_fs.search.redundancy import redundancy
from ids_fs.search.scorer import Score, SubsetScorer

PENALTIES = {"adaptive": (0.05, 0.005), "fixed": (0.01, 0.01), "none": (0.0, 0.0)}
"""The weight of redundancy in the first and in the last iteration."""


@dataclass(frozen=True, eq=False)
class Visit:
    """A scored position. Its two terms stay apart, because their weights change."""

    position: Floats
    score: Score
    redundancy: float

    def fitness(self, penalty: float) -> float:
        return self.score.macro_f1 - penalty * self.redundancy


@dataclass(frozen=True)
class Landscape:
    """The unit cube of positions, with a dimension for each candidate."""

    scorer: SubsetScorer
    k: int
    budget: Budget
    associations: Floats
    penalties: Floats
    """The weight of redundancy in each iteration."""
    rng: np.random.Generator

    def scatter(self, population: int) -> list[Visit]:
        return self.visit(self.rng.random((population, self.scorer.n_candidates)))

    def visit(self, positions: Floats) -> list[Visit]:
        inside = positions.clip(0, 1)
        scores = self.scorer.score([self.budget.take(self._ranking(p), self.k) for p in inside])
        return [
            Visit(position, score, redundancy(self.associations, score.subset))
            for position, score in zip(inside, scores, strict=True)
        ]

    def _ranking(self, position: Floats) -> Ints:
        # Clipping makes ties, and the order of the columns must not settle them.
        return np.lexsort((self.rng.random(len(position)), -position))


def leaders(visits: list[Visit], penalty: float, count: int) -> list[Visit]:
    """The fittest visits with distinct subsets, under the current penalty."""
    distinct = {visit.score: visit for visit in reversed(visits)}
    return sorted(distinct.values(), key=lambda visit: -visit.fitness(penalty))[:count]
