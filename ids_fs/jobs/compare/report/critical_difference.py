"""Demšar's critical-difference diagram: mean ranks on a line, with bars over those too close."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ids_fs.arrays import Floats
from ids_fs.jobs.compare.report.figures import MOST_METHODS, method_labels
from ids_fs.jobs.compare.report.verdict import p_value
from ids_fs.jobs.compare.result import Summary
from ids_fs.rendering import figures
from ids_fs.stats.significance import ALPHA

CAPTION = (
    "Mean ranks over the datasets, with the best on the left. Methods that a bar joins cannot be "
    "told apart: they lie within Nemenyi's critical difference (CD), or Friedman's test"
    " found nothing."
)
_MOST_PANELS = 4
_ROW_INCHES = 0.2
_ABOVE = 4.2
"""Rows above the line of ranks, for its ticks, the critical difference and the title."""


def ranks_figure(summary: Summary) -> Figure | None:
    tests: list[Any] = summary.tests.head(_MOST_PANELS).to_dict("records")
    if not tests or len(summary.methods) > MOST_METHODS:
        return None
    label_of = method_labels(summary.methods, summary.optimistic)
    labels = [label_of[name] for name in summary.methods]
    ranks = summary.wide("mean_rank").set_axis(labels)
    side = figures.room_for(f"{label} (00.00)" for label in labels) + 0.15
    width = max(figures.WIDTH, 2 * side + 2)
    panels = []
    for test in tests:
        own = ranks[test["metric"]].sort_values(kind="stable")
        bars = tied_spans(
            own.to_numpy(), test["critical_difference"] if test["p"] < ALPHA else np.inf
        )
        panels.append((test, own, bars, _ABOVE + len(bars) / 2 + (len(own) + 1) // 2 + 1))
    rows = sum(height for *_, height in panels)
    margins = figures.Margins(side, side, 0.05, 0.05)
    figure, axes = figures.new_figure(width, height=rows * _ROW_INCHES + 0.1, margins=margins)
    axes.set(xlim=(1, len(labels)), ylim=(rows, 0))
    axes.set_axis_off()
    top = 0.0
    for test, own, bars, height in panels:
        title = (
            f"{figures.shorten(summary.name(test['metric']), 50)} · Friedman p {p_value(test['p'])}"
        )
        axes.text(
            (1 + len(own)) / 2, top + 0.8, title, ha="center", va="center", weight="bold", size=9
        )
        _scale(axes, top + _ABOVE, len(own), test["critical_difference"])
        _methods(axes, top + _ABOVE, own, bars)
        top += height
    return figure


def tied_spans(ranks: Floats, critical_difference: float) -> list[tuple[float, float]]:
    """The longest runs of sorted ranks whose ends lie within the critical difference."""
    ends = np.searchsorted(ranks, ranks + critical_difference, side="right") - 1
    return [
        (ranks[start], ranks[end])
        for start, end in enumerate(ends)
        if end > start and (start == 0 or end > ends[start - 1])
    ]


def _scale(axes: Any, line: float, methods: int, critical_difference: float) -> None:
    ticks = np.arange(1, methods + 1, 1 + methods // 10)
    pen = {"color": figures.INK, "lw": 0.9, "clip_on": False}
    axes.hlines(line, 1, methods, **pen)
    axes.vlines(ticks, line - 0.25, line, **pen)
    for tick in ticks:
        axes.text(tick, line - 0.35, str(tick), ha="center", va="bottom", size=9)
    words = f"CD = {critical_difference:.2f}"
    if (end := 1 + critical_difference) <= methods:
        axes.plot([1, end], [line - 1.6] * 2, marker="|", **pen)
    else:
        words, end = f"{words}, more than any gap", methods
    axes.text(
        (1 + end) / 2, line - 1.7, words, ha="center", va="bottom", size=8, color=figures.MUTED
    )


def _methods(
    axes: Any, line: float, ranks: "pd.Series[float]", bars: list[tuple[float, float]]
) -> None:
    for number, bar in enumerate(bars, 1):
        pen = {"color": figures.BLUE, "lw": 3, "solid_capstyle": "round", "clip_on": False}
        axes.plot(bar, [line + number / 2] * 2, marker="o", ms=2, zorder=3, **pen)
    methods = len(ranks)
    for place, (label, rank) in enumerate(ranks.items()):
        left = place < methods / 2
        edge, row = (1, place) if left else (methods, methods - 1 - place)
        level = line + len(bars) / 2 + 1 + row
        axes.plot(
            [rank, rank, edge], [line, level, level], color=figures.MUTED, lw=0.8, clip_on=False
        )
        axes.annotate(
            f"{label} ({rank:.2f})",
            (edge, level),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            size=9,
        )
