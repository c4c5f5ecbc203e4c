"""NSGA-II over subsets: macro-F1, worst-class recall, size and, on request, cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.search.costs import Budget
from ids_fs.search.pareto import best_first
from ids_fs.search.scorer import Score, SubsetScorer


@dataclass(frozen=True)
class NSGA2:
    population: int
    generations: int
    crossover_rate: float
    mutation_flips: float
    density: float
    min_size: int
    max_size: int
    budget: Budget
    cost_objective: bool
    shortlist: Ints | None = None
    """The only candidates to try, best first. By default all are tried, and none is preferred."""

    def search(self, scorer: SubsetScorer, rng: np.random.Generator) -> Iterator[list[Score]]:
        """Yield the first population, then the offspring of each generation."""
        subsets = self._first_subsets(rng)
        population: list[Score] = []
        for _ in range(self.generations + 1):
            offspring = scorer.score([self._repair(subset, rng) for subset in subsets])
            distinct = list(dict.fromkeys(population + offspring))
            survivors = best_first(self.objectives(distinct))[: self.population]
            population = [distinct[i] for i in survivors]
            yield offspring
            subsets = self._breed(population, rng)

    def objectives(self, scores: Sequence[Score]) -> Floats:
        columns = [[score.macro_f1, score.worst_then_next, -score.size] for score in scores]
        if not self.cost_objective:
            return np.array(columns)
        return np.column_stack([columns, [-self.budget.cost(score.subset) for score in scores]])

    @cached_property
    def _offered(self) -> Mask:
        candidates = np.arange(len(self.budget.tiers))
        return np.isin(candidates, candidates if self.shortlist is None else self.shortlist)

    def _first_subsets(self, rng: np.random.Generator) -> Mask:
        """Random ones. With a shortlist, half are instead its best or cheapest, few to many."""
        subsets = rng.random((self.population, len(self._offered))) < self.density
        if self.shortlist is not None:
            orders = [self.shortlist]
            if self.cost_objective:
                costs = self.budget.own_costs[self.shortlist]
                orders.append(self.shortlist[np.argsort(costs, kind="stable")])
            largest = min(self.max_size, len(self.shortlist))
            for i, size in enumerate(np.geomspace(self.min_size, largest, self.population // 2)):
                subsets[i] = self.budget.take(orders[i % len(orders)], round(size))
        return subsets

    def _breed(self, best_to_worst: Sequence[Score], rng: np.random.Generator) -> Mask:
        subsets = np.array([score.subset for score in best_to_worst])
        # The lower of two places wins a binary tournament.
        first, second = subsets[rng.integers(len(subsets), size=(2, self.population, 2)).min(-1)]
        children = np.where(rng.random(first.shape) < self.crossover_rate, second, first)
        flips = rng.random(first.shape) < min(0.5, self.mutation_flips / self._offered.sum())
        mutated: Mask = children ^ flips
        return mutated

    def _repair(self, subset: Mask, rng: np.random.Generator) -> Mask:
        """Drop or add candidates at random until the subset is within its limits."""
        order = rng.permutation(np.flatnonzero(self._offered))
        kept = self.budget.take(order[subset[order]], self.max_size)
        if np.count_nonzero(kept) >= self.min_size:
            return kept
        return self.budget.take(order[np.argsort(~kept[order], kind="stable")], self.min_size)
