"""A comparison's page and files. A study's page is made of the same views."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from ids_fs.jobs.compare.report import critical_difference, figures, size_curve, tables, verdict
from ids_fs.jobs.compare.report import summary as summary_report
from ids_fs.jobs.compare.report.plane import plane_figure
from ids_fs.jobs.compare.result import Comparison, Section, Summary
from ids_fs.rendering.figures import pdf, png
from ids_fs.rendering.files import write_files, write_table
from ids_fs.rendering.page import render
from ids_fs.rendering.tables import ReportTable
from ids_fs.tracking import schema

_CONTENTS = "comparison.json"
FIGURES = {
    "plane": plane_figure,
    "sizes": size_curve.size_figure,
    "differences": figures.differences_figure,
    "boxplots": figures.boxplot_figure,
    "recalls": figures.recall_figure,
    "recall_changes": figures.change_figure,
    "frequency": figures.frequency_figure,
}
CAPTIONS = {"sizes": size_curve.CAPTION, "ranks": critical_difference.CAPTION}


@dataclass(frozen=True, eq=False)
class View:
    """What is shown of a section or a summary."""

    verdict: list[str]
    cautions: list[str]
    tables: dict[str, ReportTable]
    pictures: dict[str, bytes]
    """As PNG."""
    pdfs: dict[str, bytes]
    """The same figures, if they were asked for."""
    labels: dict[str, dict[str, str]]
    """For each figure, the label that it gives each name."""
    captions = CAPTIONS


@dataclass(frozen=True, eq=False)
class SectionView(View):
    """All that the macro `section` of `macros.html` shows."""

    section: Section
    design: list[str]
    rank_cautions: list[str]
    cropped: bool
    """Whether the figures leave out methods, classes or features."""


@dataclass(frozen=True, eq=False)
class SummaryView(View):
    """All that the macro `summary` of `macros.html` shows."""

    summary: Summary


def section_view(section: Section, *, with_pdf: bool) -> SectionView:
    pictures, pdfs = _drawn({name: draw(section) for name, draw in FIGURES.items()}, with_pdf)
    methods = figures.method_labels(section.group.methods, section.optimistic)
    classes = methods | figures.column_labels(section.recalls)
    return SectionView(
        section=section,
        verdict=verdict.verdict(section),
        design=verdict.design(section),
        cautions=verdict.cautions(section),
        rank_cautions=verdict.too_few(section.rank_tests),
        tables=tables.for_export(section),
        pictures=pictures,
        pdfs=pdfs,
        labels=dict.fromkeys(FIGURES, methods)
        | dict.fromkeys(("recalls", "recall_changes"), classes)
        | {"frequency": methods | figures.column_labels(section.frequency)}
        | {"sizes": size_curve.series_labels(section)},
        cropped=len(methods) > figures.MOST_METHODS
        or section.recalls.shape[1] > figures.MOST_CLASSES
        or section.frequency.any().sum() > figures.MOST_FEATURES,
    )


def summary_view(summary: Summary, also: Sequence[str] = (), *, with_pdf: bool) -> SummaryView:
    """Its table of means also shows the metrics in `also`."""
    pictures, pdfs = _drawn({"ranks": critical_difference.ranks_figure(summary)}, with_pdf)
    return SummaryView(
        summary=summary,
        verdict=summary_report.verdict(summary),
        cautions=summary_report.cautions(summary),
        tables=summary_report.tables(summary, also),
        pictures=pictures,
        pdfs=pdfs,
        labels={"ranks": figures.method_labels(summary.methods, summary.optimistic)},
    )


def _drawn(
    drawings: Mapping[str, Figure | None], with_pdf: bool
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    present = {name: figure for name, figure in drawings.items() if figure}
    pictures = {name: png(figure) for name, figure in present.items()}
    return pictures, {name: pdf(figure) for name, figure in present.items() if with_pdf}


def folders(sections: Sequence[View], summaries: Sequence[View]) -> dict[View, str]:
    """Where each view's files go. Several of a kind get a folder each."""
    return {
        view: f"{kind}-{number}/" if len(views) > 1 else ""
        for kind, views in {"summary": summaries, "section": sections}.items()
        for number, view in enumerate(views, 1)
    }


def write_view(view: View, folder: Path) -> None:
    """Write each table as CSV, Markdown and LaTeX, and each figure as PNG and maybe PDF."""
    write_files(folder, {f"{name}.png": picture for name, picture in view.pictures.items()})
    write_files(folder, {f"{name}.pdf": picture for name, picture in view.pdfs.items()})
    for name, table in view.tables.items():
        write_table(folder, name, table)


def write_comparison(comparison: Comparison, folder: Path, *, with_pdf: bool = False) -> None:
    """Write the page, the JSON, and the files of each section and summary."""
    views = [section_view(section, with_pdf=with_pdf) for section in comparison.sections]
    summaries = [summary_view(summary, with_pdf=with_pdf) for summary in comparison.summaries]
    places = folders(views, summaries)
    for view, place in places.items():
        write_view(view, folder / place)
    parts = {"views": views, "summaries": summaries, "skipped": comparison.skipped}
    page = render("compare/report/page.html", folders=places, with_pdf=with_pdf, **parts)
    write_files(folder, {schema.REPORT: page, "skipped.csv": comparison.skipped})
    files = sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())
    write_files(folder, {_CONTENTS: comparison.to_dict() | {"files": files}})


def remove_comparison(folder: Path) -> None:
    """Delete what an earlier comparison wrote to a folder, and nothing else."""
    try:
        files = [folder / name for name in json.loads((folder / _CONTENTS).read_bytes())["files"]]
    except (OSError, ValueError, LookupError, TypeError):
        return
    for file in files:
        if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
            file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
