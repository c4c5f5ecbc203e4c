"""The things that a selector chooses between: single features, or groups of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.copies import distinct_rows
from ids_fs.errors import InputError
from ids_fs.search.costs import Budget

FeatureGroups = Sequence[str] | Mapping[str, Sequence[str | int]] | None


@dataclass(frozen=True, eq=False)
class Candidates:
    names: tuple[str, ...]
    owners: Ints
    """The candidate of each feature."""

    @classmethod
    def of(cls, features: Sequence[str], groups: FeatureGroups = None) -> Self:
        """From each feature's group name, or from each group's feature names or positions."""
        if isinstance(groups, Mapping):
            groups = _group_of_each(features, groups)
        labels = [str(label) for label in (features if groups is None else groups)]
        if len(labels) != len(features):
            raise InputError(
                f"feature_groups has {len(labels)} names for {len(features)} features."
            )
        numbers = {name: i for i, name in enumerate(dict.fromkeys(labels))}
        return cls(tuple(numbers), np.array([numbers[label] for label in labels]))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def members(self) -> list[Ints]:
        """The features of each candidate."""
        ends = np.bincount(self.owners).cumsum()
        return np.split(np.argsort(self.owners, kind="stable"), ends[:-1])

    def named(self, subset: Mask) -> tuple[str, ...]:
        return tuple(self.names[i] for i in np.flatnonzero(subset))

    def support(self, subset: Mask) -> Mask:
        """The features of a subset of candidates."""
        return subset[self.owners]

    def total(self, by_feature: Floats | Ints | Mask) -> Floats:
        """Add up a quantity over the features of each candidate."""
        return np.bincount(self.owners, by_feature).astype(float)

    def collapse(self, X: Floats) -> tuple[Floats, Ints, Mask]:
        """Turn each group of flags into one column of level codes, for learners without groups.

        Returns the columns, the candidate of each, and which of them hold codes.
        """
        columns, owners, coded = [], [], []
        for owner, features in enumerate(self.members):
            block = X[:, features]
            is_flags = len(features) > 1 and np.all((block == 0) | (block == 1))
            if is_flags:
                block = distinct_rows(block)[1][:, None].astype(X.dtype)
            columns.append(block)
            owners += [owner] * block.shape[1]
            coded += [is_flags] * block.shape[1]
        return np.hstack(columns), np.array(owners), np.array(coded)

    def highest(self, scores: Floats, owners: Ints) -> Floats:
        """The best score among the collapsed columns of each candidate."""
        return np.array([scores[owners == i].max() for i in range(len(self))])

    def budget(self, by_feature: Budget | None) -> Budget:
        """A budget with a tier for each candidate, from one with a tier for each feature."""
        if by_feature is None:
            return Budget(["free"] * len(self), {"free": 0})
        if len(by_feature.tiers) != len(self.owners):
            raise InputError(f"budget needs a tier for each of the {len(self.owners)} features.")
        tiers = [{by_feature.tiers[feature] for feature in features} for features in self.members]
        for name, own in zip(self.names, tiers, strict=True):
            if len(own) > 1 or not own <= set(by_feature.tier_costs):
                raise InputError(
                    f"budget must give {name!r} one of the tiers in its tier_costs, not "
                    f"{' and '.join(sorted(own))}."
                )
        budget = replace(by_feature, tiers=[tier for (tier,) in tiers])
        if not budget.affordable.any():
            cheapest = budget.own_costs.min()
            raise InputError(
                f"No feature is within the cost cap. Raise it to {cheapest:g} or more."
            )
        return budget


def _group_of_each(features: Sequence[str], groups: Mapping[str, Sequence[str | int]]) -> list[str]:
    positions: dict[str | int, int] = {i: i for i in range(len(features))}
    positions |= {name: i for i, name in enumerate(features)}
    labels = list(features)
    for group, members in groups.items():
        for member in members:
            if member not in positions:
                raise InputError(f"feature_groups[{group!r}] lists the unknown feature {member!r}.")
            labels[positions[member]] = group
    return labels
