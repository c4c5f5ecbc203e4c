"""A run's `report.html`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.evaluation.result import HeldOut, RunResult
from ids_fs.jobs.run.alerts import alert_tables
from ids_fs.jobs.run.auto import contender_tables, price_of_subset, winner
from ids_fs.jobs.run.tables import SCORES, importance_table, row_shares
from ids_fs.jobs.run.verdict import (
    false_alarms,
    next_step,
    ranked_classes,
    unit_name,
    verdict,
    worst_class,
)
from ids_fs.references import short_name
from ids_fs.rendering.labels import short_labels
from ids_fs.rendering.page import file_size, percent, render
from ids_fs.stats.metrics import METRICS, MIN_CLASS_ROWS
from ids_fs.tracking.names import method_name

_LEARNERS = {"tree": "Search tree", "classifier": "Classifier"}
_ROWS = {"inner": "training folds", "held_out": "held-out rows"}
_OTHER_SCORES = {
    **{key: m.label for key, m in METRICS.items() if key not in (*SCORES, "false_alarm_rate")},
    "unseen/share": "Share of rows without a look-alike",
    "unseen/macro_f1": "Macro-F1 on those rows",
}
_COSTS = {
    "latency_us_per_flow": ("Latency in a batch", "{:,.2f} µs a flow"),
    "latency_us_single_flow": ("Latency of a single flow", "{:,.0f} µs"),
    "acquisition_cost": ("Acquisition cost", "{:g}"),
    "selection_seconds": ("Time to select", "{:,.1f} s"),
    "fit_seconds": ("Time to fit", "{:,.1f} s"),
}


def run_page(result: RunResult, pictures: Mapping[str, bytes]) -> str:
    held_out = _held_out_parts(result, result.held_out) if result.held_out else {}
    return render(
        "run/page.html",
        result=result,
        title=method_name(result.config),
        classifier=short_name(result.config.classifier),
        verdict=verdict(result),
        next_step=next_step(result),
        unit=unit_name(result),
        pictures=pictures,
        labels=figure_labels(result),
        importance=None if result.importance is None else importance_table(result.importance),
        headline=_headline(result),
        choices=_choices(result),
        costs=_costs(result),
        auto=_auto_parts(result),
        **held_out,
    )


def figure_labels(result: RunResult) -> dict[str, str]:
    """One set of labels for all of a run's figures."""
    return short_labels([*result.data.classes, *result.subset.columns])


def class_parts(held_out: HeldOut, metrics: Mapping[str, float]) -> dict[str, Any]:
    """What `classes.html`, `alerts.html` and `mistakes.html` show."""
    classes = ranked_classes(held_out)
    return {
        "classes": classes.to_dict("records"),
        "worst": worst_class(classes)["class"],
        "scarce": classes["too_few"].any(),
        "min_rows": MIN_CLASS_ROWS,
        "confused": list(held_out.confusion.index),
        "mix_ups": _mix_ups(held_out.confusion),
        **alert_tables(metrics, held_out),
    }


def _held_out_parts(result: RunResult, held_out: HeldOut) -> dict[str, Any]:
    metrics, scored = result.metrics, set(held_out.per_class["class"])
    folds = held_out.folds[["fold", "n_train", "n_test", *SCORES]]
    names = {"fold": "Fold", "n_train": "Training rows", "n_test": "Test rows"}
    return {
        **class_parts(held_out, metrics),
        "untested": [name for name in result.data.classes if name not in scored],
        "scores": {label: metrics[key] for key, label in _OTHER_SCORES.items() if key in metrics},
        "folds": folds.rename(columns=names | SCORES),
        "shift": None if held_out.front_scores is None else _shift(held_out.front_scores),
    }


def _auto_parts(result: RunResult) -> dict[str, Any] | None:
    if (tried := result.subset.contenders) is None:
        return None
    words = {"winner": winner(tried), "price": price_of_subset(tried, unit_name(result))}
    return {**words, **contender_tables(tried, unit_name(result))}


def _headline(result: RunResult) -> dict[str, Any]:
    metrics, subset = result.metrics, result.subset
    if result.held_out is None:
        tiles: dict[str, Any] = {
            f"{label} (training)": metrics[f"train_cv/{score}"] for score, label in SCORES.items()
        }
    else:
        tiles = {label: metrics[score] for score, label in SCORES.items()}
    if "false_alarm_rate" in metrics:
        tiles[METRICS["false_alarm_rate"].label] = false_alarms(metrics["false_alarm_rate"])
    size = f"{len(subset.features):,} of {len(subset.candidates):,}"
    return tiles | {f"{unit_name(result).capitalize()}s": size}


def _choices(result: RunResult) -> pd.DataFrame:
    """How many outer folds chose each name."""
    folds = Counter(name for subset in result.fold_subsets for name in subset.features)
    return pd.DataFrame(folds.most_common(), columns=["name", "folds"])


def _costs(result: RunResult) -> dict[str, str]:
    metrics = result.metrics
    costs = {label: form.format(metrics[k]) for k, (label, form) in _COSTS.items() if k in metrics}
    if "model_bytes" in metrics:
        costs["Model size"] = file_size(metrics["model_bytes"])
    return costs


def _mix_ups(confusion: pd.DataFrame, limit: int = 3) -> list[str]:
    """The largest errors, as shares of classes that have enough rows."""
    shares = row_shares(confusion[confusion.sum(axis=1) >= MIN_CLASS_ROWS])
    errors = shares.where(shares.index.to_numpy()[:, None] != shares.columns.to_numpy(), 0)
    cells = errors.to_numpy()
    largest = np.unravel_index(np.argsort(-cells, axis=None, kind="stable")[:limit], cells.shape)
    return [
        f"{percent(cells[true, given])} of {errors.index[true]} taken for {errors.columns[given]}"
        for true, given in zip(*largest, strict=True)
        if cells[true, given] > 0
    ]


def _shift(front_scores: pd.DataFrame) -> dict[str, Any]:
    """Mean scores of the front for each learner and set of rows, and what each swap changes."""
    means = front_scores.groupby(["rows", "learner"])[list(SCORES)].mean()
    means = means.loc[[(rows, learner) for rows in _ROWS for learner in _LEARNERS]]
    searched, swapped, _, final = means.to_numpy()
    labels = [f"{learner}, {rows}" for rows in _ROWS.values() for learner in _LEARNERS.values()]
    table = means.rename(columns=SCORES).set_axis(labels).reset_index(names="Scored with")
    return {"table": table, "by_learner": swapped - searched, "by_rows": final - swapped}
