"""A study's one page, its files, and its summary for the terminal."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ids_fs.config.base import flag
from ids_fs.data.dataset import DataSummary
from ids_fs.jobs.compare.report.page import (
    SectionView,
    SummaryView,
    View,
    folders,
    section_view,
    summary_view,
    write_view,
)
from ids_fs.jobs.compare.report.text import Wrap, summary_text
from ids_fs.jobs.compare.result import Comparison
from ids_fs.jobs.study.axes import as_text
from ids_fs.jobs.study.file import PlannedComparison, Study
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.jobs.study.report.figures import CAPTIONS, split_figure
from ids_fs.jobs.study.report.grid import IN_BRACKETS, elsewhere, flat, for_export, grid, marks
from ids_fs.platforms import command_line
from ids_fs.rendering.files import write_files, write_table
from ids_fs.rendering.page import count, render
from ids_fs.rendering.tables import to_text
from ids_fs.tracking import schema
from ids_fs.tracking.reader import RunRecord
from ids_fs.tracking.redaction import redact
from ids_fs.tracking.store import Store

FORMAT = 1
"""Of study.json."""
_MAX_KEY_LENGTH = 60


@dataclass(frozen=True)
class Invocation:
    file: str
    overrides: Mapping[str, Any]
    machine: str
    seconds: float

    @property
    def command(self) -> str:
        words = ["ids-fs", "study", self.file]
        for name, value in self.overrides.items():
            if isinstance(value, bool):
                words.append(flag(name if value else f"no_{name}"))
            else:
                words += [flag(name), as_text(value)]
        return redact(command_line(*words))


@dataclass(frozen=True, eq=False)
class StudyComparison:
    """One of a study's comparisons, as it came out."""

    planned: PlannedComparison
    result: Comparison
    table: pd.DataFrame
    """See `tables.beside_published`."""
    run_pictures: Mapping[str, tuple[str, bytes]]
    """By `STEP/PICTURE`: the run's name, and the image."""

    @property
    def metrics(self) -> list[str]:
        return list(self.table["metric"].unique())


@dataclass(frozen=True, eq=False)
class StudyReport:
    study: Study
    invocation: Invocation
    data: Sequence[DataSummary]
    stored: Mapping[PlannedRun, RunRecord]
    reused: Collection[str]
    failures: Mapping[str, str]
    """The reason, by the run's name."""
    comparisons: Sequence[StudyComparison]
    store: Store

    @cached_property
    def run_ids(self) -> list[str]:
        return list(dict.fromkeys(record.run_id for record in self.stored.values()))

    @property
    def counts(self) -> dict[str, float]:
        records = set(self.stored.values())
        return {
            "runs": len(records),
            "computed": len(records) - len(self.reused),
            "reused": len(self.reused),
            "failed": len(self.failures),
            "seconds": self.invocation.seconds,
            "core_seconds": sum(float(run.tags.get(schema.CORE_SECONDS_TAG, 0)) for run in records),
        }

    @property
    def tally(self) -> str:
        failed = f", {len(self.failures)} failed" if self.failures else ""
        computed = count(int(self.counts["computed"]), "run")
        return f"{computed} computed, {len(self.reused)} reused{failed}"


@dataclass(frozen=True, eq=False)
class _Picture:
    name: str
    file: str
    image: bytes
    caption: str
    labels: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class _Part:
    """A comparison, drawn."""

    comparison: StudyComparison
    key: str
    """Names its folder, and its place on the page."""
    views: Sequence[SectionView]
    summaries: Sequence[SummaryView]

    @property
    def folders(self) -> dict[View, str]:
        places = folders(self.views, self.summaries)
        return {view: f"{self.key}/{place}" for view, place in places.items()}

    def pictures(self) -> Iterator[_Picture]:
        """Each figure that there is."""
        for view, folder in self.folders.items():
            several = len(self.views) > 1
            title = f"{view.section.title}. " if several and isinstance(view, SectionView) else ""
            for name, image in view.pictures.items():
                caption = title + CAPTIONS[name]
                yield _Picture(name, f"{folder}{name}.png", image, caption, view.labels[name])
        for name, (run, image) in self.comparison.run_pictures.items():
            caption = f"{CAPTIONS[split_figure(name)[1]]} ({run})."
            yield _Picture(name, f"{self.key}/{_key(name)}.png", image, caption, {})

    def shown_first(self) -> list[_Picture]:
        """A summary shows its own figure, which stands in for those of each dataset."""
        figures = self.comparison.planned.figures
        usual = () if self.summaries else ("plane", "sizes")
        return [
            picture
            for figure in (usual if figures is None else figures)
            for picture in self.pictures()
            if picture.name == figure != "ranks"
        ]


def write_study(report: StudyReport, folder: Path, with_pdf: bool) -> None:
    """Write the page and study.json, and a folder of tables and figures for each comparison."""
    parts = list(_parts(report, with_pdf))
    for part in parts:
        for view, place in part.folders.items():
            write_view(view, folder / place)
        write_table(folder / part.key, "table", for_export(part.comparison.table))
        write_files(folder, {picture.file: picture.image for picture in part.pictures()})
    helpers = {"grid": grid, "elsewhere": elsewhere, "marks": marks, "redact": redact}
    page = render(
        "study/report/page.html", report=report, parts=parts, with_pdf=with_pdf, **helpers
    )
    write_files(folder, {schema.REPORT: page, schema.STUDY_SUMMARY: _summary(report, parts)})


def as_lines(report: StudyReport, wrap: Wrap) -> str:
    blocks = []
    for comparison in report.comparisons:
        table = flat(comparison.table)
        lines = [
            comparison.planned.title,
            to_text(table) if len(table) else "No runs.",
        ]
        blocks.append(
            "\n".join(filter(None, [*lines, marks(comparison.table), elsewhere(comparison.table)]))
        )
        blocks += [
            summary_text(own, wrap, comparison.metrics) for own in comparison.result.summaries
        ]
    if any(comparison.table["published"].notna().any() for comparison in report.comparisons):
        blocks.append(IN_BRACKETS)
    synthetic = " on synthetic data" if any(data.synthetic for data in report.data) else ""
    return "\n\n".join([*blocks, f"Study {report.study.name}{synthetic}: {report.tally}."])


def _parts(report: StudyReport, with_pdf: bool) -> Iterator[_Part]:
    taken = {"aux", "con", "nul", "prn"}  # Windows has no folders of these names.
    for number, comparison in enumerate(report.comparisons, 1):
        key = _key(comparison.planned.title)
        while not key or key in taken:
            key = f"{key}-{number}".lstrip("-")
        taken.add(key)
        views = [section_view(section, with_pdf=with_pdf) for section in comparison.result.sections]
        summaries = [
            summary_view(own, comparison.metrics, with_pdf=with_pdf)
            for own in comparison.result.summaries
        ]
        yield _Part(comparison, key, views, summaries)


def _key(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:_MAX_KEY_LENGTH].strip("-")


def _summary(report: StudyReport, parts: Sequence[_Part]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "name": report.study.name,
        "data": ", ".join(data.name for data in report.data),
        "command": report.invocation.command,
        "machine": report.invocation.machine,
        **report.counts,
        "run_ids": {run.name: record.run_id for run, record in report.stored.items()},
        "failures": {name: redact(reason) for name, reason in report.failures.items()},
        "comparisons": [
            {
                "key": part.key,
                "title": part.comparison.planned.title,
                "table": json.loads(part.comparison.table.to_json(orient="records")),
                **part.comparison.result.summary_records(),
                "figures": {own.name: own.file for own in reversed(list(part.pictures()))},
            }
            for part in parts
        ],
    }
