"""Tunes a decision weight for each class on out-of-fold probabilities.

The detector answers with the class whose probability times weight is highest. Weights are judged
by their mean score over fixed random shifts of their logarithms. The shifts stand for what
refitting does to probabilities, so weights that leave many look-alike rows near a boundary lose.
"""

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.detector.copies import distinct_rows
from ids_fs.stats.metrics import macro_f1, steering_classes, worst_class_recall

MARGIN = 0.25
"""The standard deviation of the shifts."""
DRAWS = 16
STEP = 0.1
REACH = 5.0
"""Log weights are multiples of `STEP` within this distance of 0."""
SHRINKAGE = 1e-4
"""The score that a squared unit of log weight must earn."""
MAX_SWEEPS = 8

_GRID = np.linspace(-REACH, REACH, round(2 * REACH / STEP) + 1)


def tune_weights(probabilities: Floats, y: Ints, recall_weight: float, seed: int) -> Floats:
    """Weights that maximise macro-F1 + `recall_weight` x worst-class recall, with a margin.

    Tiny classes keep the weight 1, and count in macro-F1 only.
    """
    n_classes = probabilities.shape[1]
    steering = steering_classes(np.bincount(y, minlength=n_classes))
    evidence, y, counts = _condense(probabilities, y)
    shifts = np.random.default_rng(seed).normal(0, MARGIN, (DRAWS // 2, n_classes))
    shifts = np.concatenate([shifts, -shifts])
    log_weights = np.zeros(n_classes)
    for _ in range(MAX_SWEEPS):
        before = log_weights.copy()
        for code in np.flatnonzero(steering):
            offsets = shifts + np.where(np.arange(n_classes) == code, 0, log_weights)
            scores = sum(
                _objective(_confusions(evidence + offset, y, counts, code), steering, recall_weight)
                for offset in offsets
            )
            log_weights[code] = _GRID[np.argmax(scores / DRAWS - SHRINKAGE * _GRID**2)]
        if np.array_equal(before, log_weights):
            break
    return np.exp(log_weights)


def _condense(probabilities: Floats, y: Ints) -> tuple[Floats, Ints, Ints]:
    with np.errstate(divide="ignore"):
        evidence = np.log(probabilities / probabilities.max(axis=1, keepdims=True))
    evidence = np.where(evidence < -REACH * 1.5, -np.inf, (evidence / STEP).round() * STEP + 0.0)
    first, inverse = distinct_rows(evidence, y)
    return evidence[first], y[first], np.bincount(inverse)


def _confusions(evidence: Floats, y: Ints, counts: Ints, code: int) -> Floats:
    n_rows, n_classes = evidence.shape
    own = evidence[:, code].copy()
    evidence[:, code] = -np.inf
    rival = evidence.argmax(axis=1)
    switch = np.searchsorted(_GRID, evidence[np.arange(n_rows), rival] - own)
    cells = (switch * n_classes + y) * n_classes + rival
    switching = np.bincount(cells, counts, (len(_GRID) + 1) * n_classes**2)
    switched = switching.reshape(-1, n_classes, n_classes).cumsum(axis=0)
    confusions: Floats = switched[-1] - switched[:-1]
    confusions[:, :, code] += switched[:-1].sum(axis=2)
    return confusions


def _objective(confusions: Floats, steering: Mask, recall_weight: float) -> Floats:
    return macro_f1(confusions) + recall_weight * worst_class_recall(confusions, steering)
