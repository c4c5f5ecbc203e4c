"""Acquisition cost, and the limits that a subset must respect."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask


def acquisition_cost(tiers: Iterable[str], tier_costs: Mapping[str, float]) -> float:
    """A tier's parser is paid for once, however many of its columns are used."""
    return round(float(sum(tier_costs[tier] for tier in sorted(set(tiers)))), 9)


@dataclass(frozen=True)
class Budget:
    """What each candidate costs, and what a subset may cost."""

    tiers: Sequence[str]
    tier_costs: Mapping[str, float]
    max_cost: float | None = None

    @property
    def own_costs(self) -> Floats:
        """What each candidate costs alone."""
        return np.array([self.tier_costs[tier] for tier in self.tiers], float)

    @property
    def affordable(self) -> Mask:
        """The candidates that are within the cap alone."""
        return self.own_costs <= (np.inf if self.max_cost is None else self.max_cost)

    def cost(self, subset: Mask) -> float:
        return acquisition_cost(compress(self.tiers, subset), self.tier_costs)

    def take(self, preferred: Ints, size: int | None = None) -> Mask:
        """The first `size` of the preferred candidates, skipping those that break the cap."""
        subset = np.zeros(len(self.tiers), bool)
        if self.max_cost is None:
            subset[preferred[:size]] = True
            return subset
        paid: set[str] = set()
        affordable: list[int] = []
        for candidate in preferred:
            if len(affordable) == size:
                break
            if acquisition_cost(paid | {self.tiers[candidate]}, self.tier_costs) <= self.max_cost:
                paid.add(self.tiers[candidate])
                affordable.append(candidate)
        subset[affordable] = True
        return subset
