"""Tunes a decision weight for each class on out-of-fold probabilities.

The detector answers with the class whose probability times weight is highest. Weights are judged
by their mean score over fixed shifts of their logarithms. The shifts stand for what
refitting does to probabilities, so weights that leave many look-alike rows near a boundary lose.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import hadamard

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.copies import distinct_rows
from ids_fs.detector.decision.switches import count_switches
from ids_fs.search.sampling import subsample
from ids_fs.stats.metrics import Counts, false_alarm_rate, macro_f1, recalls, worst_class_recall

MARGIN, WIDE_MARGIN = 0.25, 1.0
"""How far the shifts move the log odds of any two classes, each way."""
STEP = 0.1
REACH = 7.0
"""Log weights are multiples of `STEP` within this distance of 0."""
SHRINKAGE = 1e-4
"""The score that a squared unit of log weight must earn."""
MAX_SWEEPS = 8
MAX_ROWS = 40_000

_GRID = np.arange(-round(REACH / STEP), round(REACH / STEP) + 1) * STEP


class _Rows(NamedTuple):
    log_odds: Floats
    """Of each class against the row's likeliest."""
    y: Ints
    counts: Floats


@dataclass(frozen=True, eq=False)
class DecisionObjective:
    """Macro-F1, plus a reward for worst-class recall, less a penalty on false alarms."""

    recall_weight: float
    false_alarm_weight: float
    benign: Mask
    steering: Mask
    """The classes that are large enough to count as the worst."""
    softness: float = 0.0
    """Above 0, recalls within about this of the lowest count too: on new rows any may be worst."""

    def __call__(self, confusions: Counts) -> Floats:
        value: Floats = (
            macro_f1(confusions)
            + self.recall_weight * self._worst(confusions)
            - self.false_alarm_weight * false_alarm_rate(confusions, self.benign)
        )
        return value

    def _worst(self, confusions: Counts) -> Floats:
        if not self.softness or not self.steering.any():
            return worst_class_recall(confusions, self.steering)
        terms = np.exp(-recalls(confusions)[..., self.steering] / self.softness)
        soft_minimum: Floats = -self.softness * np.log(terms.sum(-1))
        return soft_minimum


def tune_weights(probabilities: Floats, y: Ints, objective: DecisionObjective, seed: int) -> Floats:
    """Weights that maximise the objective, with a margin.

    Tiny classes keep the weight 1, and count in macro-F1 only.
    """
    rows = _condense(probabilities, y, np.random.default_rng(seed))
    return np.exp(_ascend(rows, objective, MARGIN, np.zeros(probabilities.shape[1])))


def anneal_weights(
    probabilities: Floats, y: Ints, objective: DecisionObjective, seed: int
) -> Floats:
    """Like `tune_weights`, with a wider margin, and from a start that favours all low recalls.

    Where several classes share look-alike rows, no single weight can raise the lowest recall.
    """
    rows = _condense(probabilities, y, np.random.default_rng(seed))
    log_weights: Floats = np.zeros(probabilities.shape[1])
    eager = replace(objective, recall_weight=3 * objective.recall_weight, softness=0.1)
    for stage in (eager, replace(objective, softness=0.03)):
        log_weights = _ascend(rows, stage, WIDE_MARGIN, log_weights)
    return np.exp(log_weights)


def _ascend(rows: _Rows, objective: DecisionObjective, margin: float, start: Floats) -> Floats:
    """Coordinate ascent on the log weights."""
    log_weights, n_classes = start.copy(), len(start)
    # Any two of these columns agree in half of the shifts, and differ each way in a quarter.
    shifts = hadamard(2 ** n_classes.bit_length())[:, 1 : n_classes + 1] * margin / 2
    for _ in range(MAX_SWEEPS):
        before = log_weights.copy()
        for code in np.flatnonzero(objective.steering).tolist():
            offsets = shifts + np.where(np.arange(n_classes) == code, 0, log_weights)
            scores = objective(_confusions(rows, offsets, code))
            log_weights[code] = _GRID[np.argmax(np.mean(scores, axis=0) - SHRINKAGE * _GRID**2)]
        if np.array_equal(before, log_weights):
            break
    return log_weights


def _condense(probabilities: Floats, y: Ints, rng: np.random.Generator) -> _Rows:
    """Round the log probabilities, so that most rows become copies of one another."""
    # A floor errs on the safe side: weights that far apart seem to flip every row at once.
    odds = np.maximum(probabilities / probabilities.max(axis=1, keepdims=True), np.exp(-REACH))
    steps = np.rint(np.log(odds) / STEP).astype(np.int16)
    first, inverse = distinct_rows(steps, y)
    counts: Counts = np.bincount(inverse)
    if len(first) > MAX_ROWS:
        sample = subsample(y, MAX_ROWS, rng)
        weights = sample.weights[y[sample.rows]]
        counts = np.bincount(inverse[sample.rows], weights, len(first))
    kept = first[counts > 0]
    return _Rows(steps[kept] * STEP, y[kept].astype(np.int64), counts[counts > 0].astype(float))


def _confusions(rows: _Rows, offsets: Floats, code: int) -> Floats:
    """For each shift, the confusion matrix at every log weight of one class, from a single pass.

    As that weight rises, each row switches just once: from its best other class to this one.
    """
    n_shifts, n_classes = offsets.shape
    switching = np.zeros((n_shifts, len(_GRID) + 1, n_classes, n_classes))
    count_switches(*rows, np.ascontiguousarray(offsets), code, _GRID, switching)
    switched = switching.cumsum(axis=1)
    confusions: Floats = switched[:, -1:] - switched[:, :-1]
    confusions[..., code] += switched[:, :-1].sum(axis=-1)
    return confusions
