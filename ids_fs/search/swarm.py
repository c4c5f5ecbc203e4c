"""What the swarms share: a position's top-k subset, and its fitness as the penalty falls."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.search.costs import Budget
from ids_fs.search.redundancy import Redundancy
from ids_fs.search.scorer import Score, SubsetScorer

PENALTIES = {"adaptive": (0.05, 0.005), "fixed": (0.01, 0.01), "none": (0.0, 0.0)}
"""The weight of redundancy in the first and in the last iteration."""


@dataclass(frozen=True, eq=False)
class Solution:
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
    redundancy: Redundancy
    penalties: Floats
    """The weight of redundancy in each iteration."""
    rng: np.random.Generator
    _tried: set[bytes] = field(default_factory=set)
    _times_added: Counter[int] = field(default_factory=Counter)

    def random_population(self, population: int) -> list[Solution]:
        return self.evaluate(self.rng.random((population, self.scorer.n_candidates)))

    def evaluate(self, positions: Floats) -> list[Solution]:
        inside = positions.clip(0, 1)
        scores = self.scorer.score([self._untried_subset(position) for position in inside])
        return [
            Solution(position, score, self.redundancy(score.subset))
            for position, score in zip(inside, scores, strict=True)
        ]

    def _untried_subset(self, position: Floats) -> Mask:
        """The position's top k. If that was tried before, two of its weights change places.

        A swarm that has closed in would otherwise spend the rest of its budget on repeats.
        """
        subset = self.budget.take(self._ranking(position), self.k)
        if subset.tobytes() in self._tried and not subset.all():
            order = self.rng.permutation(len(subset))
            outside = order[~subset[order]]
            added = min(outside, key=self._times_added.__getitem__)
            removed = order[subset[order]][0]
            position[[added, removed]] = position[[removed, added]]
            self._times_added[added] += 1
            subset = self.budget.take(self._ranking(position), self.k)
        self._tried.add(subset.tobytes())
        return subset

    def _ranking(self, position: Floats) -> Ints:
        # Clipping makes ties, and the order of the columns must not settle them.
        return np.lexsort((self.rng.random(len(position)), -position))


def leaders(archive: list[Solution], penalty: float, count: int) -> list[Solution]:
    """The fittest solutions with distinct subsets, under the current penalty."""
    distinct = {solution.score: solution for solution in reversed(archive)}
    return sorted(distinct.values(), key=lambda solution: -solution.fitness(penalty))[:count]
