"""A subsample of the training rows that keeps rare classes whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Fold, Ints
from ids_fs.errors import InputError


class Sample(NamedTuple):
    rows: Ints
    weights: Floats
    """For each class, how many rows one sampled row stands for."""
    n_all: int

    def folds(self, folds: Sequence[Fold]) -> list[Fold]:
        """Folds of all rows, as positions in the sample."""
        places = np.full(self.n_all, -1)
        places[self.rows] = np.arange(len(self.rows))
        mapped = [(places[fit], places[scored]) for fit, scored in folds]
        kept = [(fit[fit >= 0], scored[scored >= 0]) for fit, scored in mapped]
        if not kept or not all(len(fit) and len(scored) for fit, scored in kept):
            raise InputError("A search fold has no rows. Give more rows, or raise the row limit.")
        return kept


def subsample(y: Ints, max_rows: int | None, rng: np.random.Generator) -> Sample:
    """At most `max_rows` rows, but one of each class at least.

    Each class first gets an equal part of half the rows, or all that it has. The other rows
    follow the classes' shares.
    """
    counts = np.bincount(y)
    if max_rows is None or len(y) <= max_rows:
        return Sample(np.arange(len(y)), np.ones(len(counts)), len(y))
    floor = np.minimum(counts, max(1, max_rows // (2 * int(np.count_nonzero(counts)))))
    beyond = counts - floor
    quotas = floor + beyond * max(0, max_rows - floor.sum()) // max(1, beyond.sum())
    chosen = [
        rng.choice(np.flatnonzero(y == label), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    weights = np.maximum(counts, 1) / np.maximum(quotas, 1)
    return Sample(np.sort(np.concatenate(chosen)), weights, len(y))
