"""A study's table as people read it: methods against metrics, with the published figures."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ids_fs.jobs.compare.metrics import metric_name, metric_text
from ids_fs.jobs.compare.report.tables import SIGNIFICANT
from ids_fs.jobs.study.metrics import AGAINST_BASELINE, STABILITY, base_of
from ids_fs.rendering.tables import ReportTable, cell

IN_BRACKETS = "In brackets: the published figure, and ours minus it."
_HEADINGS = {"change": "{}, change", "p": "{}, p", "p_adjusted": "{}, Holm p"}


def _heading(metric: str) -> str:
    """A metric as people say it."""
    prefix, _, rest = metric.partition("/")
    if prefix in AGAINST_BASELINE:
        return _HEADINGS[prefix].format(metric_name(rest))
    if prefix == "front":
        learner, rows, score = rest.split("/")
        return f"{metric_name(score)} of the front: {learner}, {rows.replace('_', '-')} rows"
    return metric.capitalize() if metric in STABILITY else metric_name(metric)


def data_note(table: pd.DataFrame) -> str:
    """Says so if some published figures come from other data than ours."""
    foreign = table["published"].notna() & table["ours"].notna() & table["difference"].isna()
    if datasets := ", ".join(table.loc[foreign, "published_on"].unique()):
        return f"The published figures are for {datasets}, and are not reproduced here."
    return ""


def star_note(table: pd.DataFrame) -> str:
    """Says what a star means, if there is one."""
    return SIGNIFICANT if table["significant"].any() else ""


def grid(table: pd.DataFrame) -> tuple[str, list[str], dict[str, list[tuple[str, str]]]]:
    """The corner, the column heads, and each row's cells as our text and the paper's.

    Methods go down, unless that would make the table wider than it need be.
    """
    shown = table.groupby("metric")[["ours", "published"]].transform("count").any(axis=1)
    table = table.assign(Method=table["method"], Metric=table["metric"].map(_heading))[shown]
    down, across = "Method", "Metric"
    if table["metric"].nunique() > max(table["method"].nunique(), 5):
        down, across = across, down
    rows: dict[str, list[tuple[str, str]]] = {}
    records: list[Any] = table.to_dict("records")
    for row in records:
        rows.setdefault(row[down], []).append(_texts(row))
    return down, list(table[across].unique()), rows


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The grid as text, with the published figure and the difference in brackets."""
    corner, heads, rows = grid(table)
    cells = [
        [name, *(f"{ours} ({theirs})" if theirs else ours for ours, theirs in row)]
        for name, row in rows.items()
    ]
    return pd.DataFrame(cells, columns=[corner, *heads])


def for_export(table: pd.DataFrame) -> ReportTable:
    brackets = IN_BRACKETS if table["published"].notna().any() else ""
    return ReportTable(
        flat(table), table, " ".join(filter(None, [star_note(table), brackets, data_note(table)]))
    )


def _texts(row: Mapping[str, Any]) -> tuple[str, str]:
    metric = row["metric"]
    spread = _number(metric, row["std"])
    ours = _number(metric, row["ours"]) + (f" ± {spread}" if spread.strip("0.") else "")
    theirs = _number(metric, row["published"])
    if gap := _number(metric, row["difference"], signed=True):
        theirs += f", {gap}"
    # A summary that an earlier release stored has no such column.
    return ours + "*" * (row["significant"] is True), theirs


def _number(metric: str, value: float, *, signed: bool = False) -> str:
    if pd.isna(value):
        return ""
    if metric.startswith(("p/", "p_adjusted/")):
        text = "<0.001" if value < 0.001 and not signed else cell(value)
    else:
        text = metric_text(base_of(metric), value)
    plus = (signed or metric.startswith("change/")) and not text.startswith("-")
    return "+" + text if plus else text
