"""A study in plain text: its tables for the terminal, and its verdicts for MLflow."""

from ids_fs.jobs.compare.report.text import Wrap, summary_text, verdict_lines
from ids_fs.jobs.study.report.grid import IN_BRACKETS, data_note, flat, star_note
from ids_fs.jobs.study.result import StudyReport
from ids_fs.rendering.tables import to_text


def as_lines(report: StudyReport, wrap: Wrap) -> str:
    blocks = []
    for comparison in report.comparisons:
        table = flat(comparison.table)
        lines = [
            comparison.planned.title,
            to_text(table) if len(table) else "No runs.",
            star_note(comparison.table),
            data_note(comparison.table),
        ]
        blocks.append("\n".join(filter(None, lines)))
        blocks += [
            summary_text(own, wrap, comparison.metrics) for own in comparison.result.summaries
        ]
    if any(comparison.table["published"].notna().any() for comparison in report.comparisons):
        blocks.append(IN_BRACKETS)
    synthetic = " on synthetic data" if report.synthetic else ""
    return "\n\n".join([*blocks, f"Study {report.study.name}{synthetic}: {report.tally}."])


def description_lines(report: StudyReport) -> list[str]:
    lines = []
    for comparison in report.comparisons:
        first, *others = verdict_lines(comparison.result) or ["Nothing could be compared."]
        lines += [f"{comparison.planned.title}. {first}", *others]
    # MLflow shows only the first lines, which a failure deserves more than a verdict.
    lines.insert(0 if report.failures else len(lines), f"{report.tally}.")
    return lines
