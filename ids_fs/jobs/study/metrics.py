"""The metrics that a study file may name, and which of them are shown and tested."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from ids_fs.config.base import did_you_mean
from ids_fs.errors import InputError
from ids_fs.evaluation.protocols import COSTS
from ids_fs.jobs.compare.metrics import (
    DEFAULT_METRICS,
    HELD_OUT,
    OF_A_CLASS,
    ZERO_DAY,
    split_class,
)
from ids_fs.jobs.study.file import PlannedComparison, Study
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.stats.metrics import HEADLINE
from ids_fs.tracking.schema import DETECTION_PREFIX

STABILITY = ("nogueira", "jaccard")
TRAINING = tuple(f"train_cv/{metric}" for metric in HEADLINE)
AGAINST_BASELINE = {"change": "difference", "p": "p", "p_adjusted": "p_adjusted"}
"""Prefixes of a metric, and the columns of the comparison's tests that they stand for."""
_OF_A_RUN = (
    *HELD_OUT,
    *("unseen/share", *TRAINING, "redundancy", *COSTS),
    *("fit_seconds", "latency_us_per_flow", "latency_us_single_flow", "model_bytes"),
    *(f"search/{name}" for name in (*HEADLINE, "hypervolume", "evaluations", "pick_evaluations")),
)
_OF_A_FRONT = tuple(
    f"front/{learner}/{rows}/{metric}"
    for metric in HEADLINE
    for rows in ("inner", "held_out")
    for learner in ("tree", "classifier")
)
_TESTED_IF_SHOWN = (
    *DEFAULT_METRICS,
    *TRAINING,
    *("worst_class_recall_10", "detection_rate", "roc_auc", "pr_auc"),
)


def base_of(metric: str) -> str:
    """`macro_f1` for itself, and for `change/macro_f1`."""
    prefix, _, rest = metric.partition("/")
    return rest if prefix in AGAINST_BASELINE else metric


def check_metric(metric: str) -> None:
    base = base_of(metric)
    known = [*_OF_A_RUN, *STABILITY, *_OF_A_FRONT] if base == metric else list(_OF_A_RUN)
    if base not in known and not base.startswith(tuple(OF_A_CLASS)):
        hint = did_you_mean(base, known) or f" Choose recall/CLASS, {', '.join(known)}."
        raise InputError(f"There is no metric {metric!r}.{hint}")


def check_classes(metrics: Sequence[str], classes: Collection[str]) -> None:
    for metric in map(base_of, metrics):
        prefix, name = split_class(metric)
        # A binary task counts detections by the attacks' own names, which are not its classes.
        unknowable = prefix == DETECTION_PREFIX and len(classes) == 2
        if prefix and name not in classes and not unknowable:
            raise InputError(f"{metric} names no class. The data has {', '.join(sorted(classes))}.")


def metrics_of(
    study: Study, comparison: PlannedComparison, runs: Sequence[PlannedRun]
) -> list[str]:
    """Those that a comparison names; else the usual ones, and whatever is published."""
    if comparison.metrics:
        return list(dict.fromkeys(comparison.metrics))
    protocols = {run.config.protocol for run in runs}
    scores = [metric for metric in DEFAULT_METRICS if metric != ZERO_DAY or "zero_day" in protocols]
    entries = (entry for step in comparison.steps for entry in study.steps[step].published)
    published = (metric for entry in entries for metric in entry.figures)
    return list(
        dict.fromkeys([*(TRAINING if protocols == {"train"} else scores), "n_features", *published])
    )


def tested(metrics: Sequence[str]) -> list[str]:
    """Which metrics are worth a test against the baseline."""
    wanted = (m for m in metrics if m in _TESTED_IF_SHOWN or base_of(m) != m)
    return list(dict.fromkeys(map(base_of, wanted)))


def front_means(scores: pd.DataFrame) -> dict[str, float]:
    """The `front/...` metrics, from a run's front_scores.csv."""
    means: Any = scores.groupby(["learner", "rows"])[list(HEADLINE)].mean().stack()
    return {"/".join(("front", *name)): mean for name, mean in means.items()}
