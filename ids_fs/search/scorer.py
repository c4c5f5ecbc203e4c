"""The scorer that all wrappers share: one cache, and one count of evaluations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.search.learners import confusions, estimator_learners, kernel_learners
from ids_fs.stats import metrics

TIE_BREAK = 1e-6
"""Too little to outweigh a real difference in worst-class recall."""


@dataclass(frozen=True, eq=False)
class Score:
    subset: Mask
    by_fold: Floats
    """Folds x (macro-F1, worst-class recall)."""
    macro_f1: float
    worst_class_recall: float
    worst_then_next: float
    """Worst-class recall, with ties broken by the next-lowest recalls."""

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.subset))

    @property
    def objectives(self) -> dict[str, float]:
        return {"macro_f1": self.macro_f1, "worst_class_recall": self.worst_class_recall}


class SubsetScorer:
    """Scores subsets of candidates by the mean over folds, and each subset only once.

    `owners` gives the candidate of each column of `X`. `row_weights` says, for
    each class, how many rows one of its rows represents. Without an `estimator`, the tree kernel
    learns. Tiny classes are left out of the scores, unless `every_class` is set.
    """

    def __init__(
        self,
        X: Floats,
        y: Ints,
        folds: Sequence[Fold],
        owners: Ints,
        *,
        row_weights: Floats | None = None,
        balanced: bool = False,
        every_class: bool = False,
        max_depth: int | None = None,
        estimator: Any = None,
        n_threads: int = 1,
    ) -> None:
        counts = np.bincount(y)
        self.n_candidates = int(owners.max()) + 1
        self._owners, self._n_threads = owners, n_threads
        self._row_weights = np.ones(len(counts)) if row_weights is None else row_weights
        class_rows = counts * self._row_weights
        self._steering = class_rows > 0 if every_class else metrics.steering_classes(class_rows)
        self._scores: dict[bytes, Score] = {}
        weights = [
            _balanced(y[fit], len(counts)) if balanced else self._row_weights for fit, _ in folds
        ]
        self._learners = (
            kernel_learners(X, y, owners, folds, weights, max_depth, n_threads)
            if estimator is None
            else estimator_learners(estimator, X, y, folds, weights, n_threads)
        )

    @property
    def archive(self) -> list[Score]:
        """Every distinct subset so far, in the order of scoring."""
        return list(self._scores.values())

    def score(self, subsets: Sequence[Mask] | Mask) -> list[Score]:
        new = {key: s.copy() for s in subsets if (key := s.tobytes()) not in self._scores}
        self._scores.update(zip(new, self.measure(list(new.values())), strict=True))
        return [self._scores[subset.tobytes()] for subset in subsets]

    def measure(self, subsets: Sequence[Mask]) -> list[Score]:
        """Score subsets that are not part of the search, leaving the archive as it is."""
        if not subsets:
            return []
        features = [np.flatnonzero(subset[self._owners]) for subset in subsets]
        counts = confusions(self._learners, features, self._n_threads) * self._row_weights[:, None]
        macro_f1 = metrics.macro_f1(counts, self._steering)
        worst = metrics.worst_class_recall(counts, self._steering)
        by_fold = np.stack([macro_f1, worst], axis=-1)
        lowest = np.sort(metrics.recalls(counts.sum(1))[:, self._steering])
        next_lowest = (lowest * 0.1 ** np.arange(lowest.shape[1])).sum(1)
        return [
            Score(subset, folds, f1, recall, recall + TIE_BREAK * tie)
            for subset, folds, (f1, recall), tie in zip(
                subsets, by_fold, by_fold.mean(1).tolist(), next_lowest.tolist(), strict=True
            )
        ]


def _balanced(y: Ints, n_classes: int) -> Floats:
    weights, present = np.ones(n_classes), np.flatnonzero(np.bincount(y))
    weights[present] = compute_class_weight("balanced", classes=present, y=y)
    return weights
