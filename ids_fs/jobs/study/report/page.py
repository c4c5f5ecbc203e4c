"""A study's page, and the files beside it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ids_fs.jobs.compare.report.page import (
    SectionView,
    SummaryView,
    View,
    folders,
    section_view,
    summary_view,
    write_view,
)
from ids_fs.jobs.study.report.figures import CAPTIONS, split_figure
from ids_fs.jobs.study.report.grid import data_note, for_export, grid, star_note
from ids_fs.jobs.study.result import StudyComparison, StudyReport
from ids_fs.rendering.files import write_files, write_table
from ids_fs.rendering.page import render
from ids_fs.tracking import schema
from ids_fs.tracking.redaction import redact

FORMAT = 1
"""Of study.json."""
_MAX_KEY_LENGTH = 60


@dataclass(frozen=True, eq=False)
class _Picture:
    name: str
    file: str
    image: bytes
    caption: str
    labels: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class _DrawnComparison:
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
    helpers = {"grid": grid, "data_note": data_note, "star_note": star_note, "redact": redact}
    page = render(
        "study/report/page.html", report=report, parts=parts, with_pdf=with_pdf, **helpers
    )
    write_files(folder, {schema.REPORT: page, schema.STUDY_SUMMARY: _summary(report, parts)})


def _parts(report: StudyReport, with_pdf: bool) -> Iterator[_DrawnComparison]:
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
        yield _DrawnComparison(comparison, key, views, summaries)


def _key(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:_MAX_KEY_LENGTH].strip("-")


def _summary(report: StudyReport, parts: Sequence[_DrawnComparison]) -> dict[str, Any]:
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
