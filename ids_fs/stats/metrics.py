"""Scores of confusion matrices: true classes down, predicted classes across.

Every score takes counts of shape `(..., C, C)`, is vectorised over the leading axes, and is never
NaN. Averages and minima run over the classes that have true rows.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Literal

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask

MOST_LOOK_ALIKES = 0.5
"""With a larger share of test rows like a training row, a score mostly measures memory."""
MIN_CLASS_ROWS = 20
"""The recall of a class with fewer rows is too noisy to steer by."""

HEADLINE = ("macro_f1", "worst_class_recall")

Counts = Floats | Ints
MetricFunction = Callable[[Counts], Floats]
"""Turns confusion matrices into one number each."""


def confusion(true: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Count the rows for each pair of class codes."""
    cells = np.asarray(true, dtype=np.intp) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes * n_classes).reshape(n_classes, n_classes)


def steering_classes(class_rows: Counts) -> Mask:
    """The classes that an objective may use: those with enough rows, unless under two have."""
    enough = class_rows >= MIN_CLASS_ROWS
    return enough if enough.sum() >= 2 else class_rows > 0


def recalls(confusion: Counts) -> Floats:
    """Each class's recall; 0 without true rows."""
    return _ratio(_hits(confusion), confusion.sum(-1))


def precisions(confusion: Counts) -> Floats:
    """Each class's precision; 0 if it is never predicted."""
    return _ratio(_hits(confusion), confusion.sum(-2))


def f1_scores(confusion: Counts) -> Floats:
    """Each class's F1; 0 without true or predicted rows."""
    return _ratio(2 * _hits(confusion), confusion.sum(-1) + confusion.sum(-2))


def macro_f1(confusion: Counts, classes: Mask | None = None) -> Floats:
    """The mean F1, over `classes` only if given."""
    return _average(f1_scores(confusion), _judged(confusion, classes))


def worst_class_recall(confusion: Counts, classes: Mask | None = None) -> Floats:
    """The lowest recall, among `classes` only if given."""
    judged = _judged(confusion, classes)
    worst: Floats = np.where(judged, recalls(confusion), 1.0).min(-1) * judged.any(-1)
    return worst


def accuracy(confusion: Counts) -> Floats:
    return _average(recalls(confusion), confusion.sum(-1))


def balanced_accuracy(confusion: Counts) -> Floats:
    return _average(recalls(confusion), _judged(confusion))


def weighted_f1(confusion: Counts) -> Floats:
    return _average(f1_scores(confusion), confusion.sum(-1))


def macro_precision(confusion: Counts) -> Floats:
    return _average(precisions(confusion), _judged(confusion))


def mcc(confusion: Counts) -> Floats:
    """Matthews' correlation; 0 if all rows are of one class, or are given one."""
    counts = confusion.astype(np.float64)
    true, predicted = counts.sum(-1), counts.sum(-2)
    total = true.sum(-1)
    covariance = _hits(counts).sum(-1) * total - (true * predicted).sum(-1)
    spread = (total**2 - (true**2).sum(-1)) * (total**2 - (predicted**2).sum(-1))
    return _ratio(covariance, np.sqrt(np.maximum(spread, 0)))


def false_alarm_rate(confusion: Counts, benign: Mask) -> Floats:
    """The share of benign rows that are called an attack."""
    return _alerting_share(confusion[..., benign, :], benign)


def detection_rate(confusion: Counts, benign: Mask) -> Floats:
    """The share of attacks that raise an alert, under any name."""
    return _alerting_share(confusion[..., ~benign, :], benign)


def worst_class_recall_10(confusion: Counts) -> Floats:
    """The lowest recall among the classes with ten or more rows, or among all if there is none."""
    enough = confusion.sum(-1) >= 10
    return worst_class_recall(confusion, enough | ~enough.any(-1, keepdims=True))


@dataclass(frozen=True)
class Metric:
    label: str
    function: Callable[..., Floats]
    share_of: Literal["benign", "attacks"] | None = None
    """The rows that it needs. If it is set, the function also takes the benign classes' mask."""


METRICS = {
    "macro_f1": Metric("Macro-F1", macro_f1),
    "worst_class_recall": Metric("Worst-class recall", worst_class_recall),
    "worst_class_recall_10": Metric("Worst recall, 10+ test rows", worst_class_recall_10),
    "accuracy": Metric("Accuracy", accuracy),
    "balanced_accuracy": Metric("Balanced accuracy", balanced_accuracy),
    "weighted_f1": Metric("Weighted F1", weighted_f1),
    "macro_precision": Metric("Macro precision", macro_precision),
    "mcc": Metric("Matthews correlation", mcc),
    "false_alarm_rate": Metric("False alarms", false_alarm_rate, "benign"),
    "detection_rate": Metric("Attacks detected", detection_rate, "attacks"),
}
"""The held-out scores that a run logs, a comparison tests and a study may name."""


def metric_functions(
    classes: Sequence[str], benign: Collection[str], tested: Collection[str]
) -> dict[str, MetricFunction]:
    """Each score that is defined when the `tested` classes have rows, `recall/<class>` included."""

    def recall_of(code: int) -> MetricFunction:
        return lambda confusion: recalls(confusion)[..., code]

    is_benign = np.array([name in benign for name in classes])
    kinds = {"benign" if name in benign else "attacks" for name in tested}
    functions: dict[str, MetricFunction] = {}
    for key, metric in METRICS.items():
        if metric.share_of is None:
            functions[key] = metric.function
        elif benign and metric.share_of in kinds:
            functions[key] = partial(metric.function, benign=is_benign)
    return functions | {f"recall/{c}": recall_of(i) for i, c in enumerate(classes) if c in tested}


def wilson_interval(share: Floats, n_rows: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of a share of independent rows, whose number need not be whole."""
    z_squared = NormalDist().inv_cdf(0.975) ** 2
    centre = (n_rows * share + z_squared / 2) / (n_rows + z_squared)
    reach = np.sqrt(z_squared * (n_rows * share * (1 - share) + z_squared / 4))
    reach /= n_rows + z_squared
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def _alerting_share(rows: Counts, benign: Mask) -> Floats:
    return _ratio(rows[..., ~benign].sum((-2, -1)), rows.sum((-2, -1)))


def _hits(confusion: Counts) -> Counts:
    hits: Counts = confusion.diagonal(axis1=-2, axis2=-1)
    return hits


def _judged(confusion: Counts, classes: Mask | None = None) -> Mask:
    present: Mask = confusion.sum(-1) > 0
    return present if classes is None else present & classes


def _average(scores: Floats, weights: Counts | Mask) -> Floats:
    return _ratio((scores * weights).sum(-1), weights.sum(-1))


def _ratio(part: Counts, whole: Counts) -> Floats:
    # Wherever a whole is 0, so is its part.
    ratio: Floats = part / np.where(whole > 0, whole, 1)
    return ratio
