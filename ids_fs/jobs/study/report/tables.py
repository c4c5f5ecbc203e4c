"""A study's own table for each comparison: our figures beside the published ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.jobs.compare.metrics import by_class_name
from ids_fs.jobs.compare.report.tables import significant
from ids_fs.jobs.compare.result import Section, marked
from ids_fs.jobs.study.axes import with_variables
from ids_fs.jobs.study.file import Study
from ids_fs.jobs.study.metrics import AGAINST_BASELINE, STABILITY
from ids_fs.jobs.study.plan import PlannedRun

COLUMNS = (
    "method",
    "metric",
    "ours",
    "std",
    "published",
    "published_on",
    "difference",
    "significant",
)


@dataclass(frozen=True, eq=False)
class MethodRuns:
    """The runs of a comparison that differ only in their seeds."""

    name: str
    runs: Sequence[PlannedRun]
    run_ids: Sequence[str]
    """Of those that did not fail."""
    metrics: pd.DataFrame
    """A row for each of those, with recalls under their classes' own names."""
    optimistic: bool

    @property
    def label(self) -> str:
        return marked(self.name, self.optimistic)


def beside_published(
    study: Study, methods: Sequence[MethodRuns], metrics: Sequence[str], sections: Sequence[Section]
) -> pd.DataFrame:
    """A row for each method and metric. Figures from other data are given no difference."""
    rows = []
    for method in methods:
        ours, starred = _ours(method, sections)
        data, published = _published(study, method.runs[0])
        same_data = data == method.runs[0].config.data
        for metric in metrics:
            mean, std = ours.get(metric, (np.nan, np.nan))
            theirs = published.get(metric, np.nan)
            on = data if metric in published else None
            difference = mean - theirs if same_data else np.nan
            rows.append(
                (method.label, metric, mean, std, theirs, on, difference, metric in starred)
            )
    return pd.DataFrame(rows, columns=COLUMNS)


def _ours(
    method: MethodRuns, sections: Sequence[Section]
) -> tuple[dict[str, tuple[float, float]], set[str]]:
    """Each metric's mean and spread, and the metrics that differ significantly from the baseline.

    The spread is over folds where the comparison has read them, and otherwise over runs.
    """
    found = {str(name): (runs.mean(), runs.std()) for name, runs in method.metrics.items()}
    starred = set()
    for section in sections:
        for name, runs in section.group.methods.items():
            if {run.run_id for run in runs} == set(method.run_ids):
                found |= _in_section(section, name)
                starred |= {
                    by_class_name(key, section.classes)
                    for a, key in significant(section)
                    if a == name
                }
    return found, starred


def _in_section(section: Section, name: str) -> dict[str, tuple[float, float]]:
    def rows(table: pd.DataFrame, column: str = "method") -> list[Any]:
        return table[table[column] == name].to_dict("records")

    def metric_of(row: Mapping[str, Any]) -> str:
        return by_class_name(row["metric"], section.classes)

    found = {metric_of(row): (row["mean"], row["std"]) for row in rows(section.means)}
    for row in rows(section.stability):
        found |= {metric: (row[metric], np.nan) for metric in STABILITY}
    for row in rows(section.tests, "a"):
        for prefix, column in AGAINST_BASELINE.items():
            found[f"{prefix}/{metric_of(row)}"] = row[column], np.nan
    return found


def _published(study: Study, run: PlannedRun) -> tuple[str, Mapping[str, float]]:
    """The figures for a run's data if there are any, and else those for the file's own."""
    default = study.data_of(run.step, run.point)
    by_data: dict[str, dict[str, float]] = {}
    for entry in study.steps[run.step].published:
        when = dict(entry.when)
        data = str(with_variables(when.pop("data", default)))
        if run.has(when):
            by_data.setdefault(data, {}).update(entry.figures)
    data = run.config.data if run.config.data in by_data else default
    return data, by_data.get(data, {})
