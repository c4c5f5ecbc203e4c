"""Every method on the plane of macro-F1 and worst-class recall, over the wrappers' fronts."""

from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ids_fs.arrays import Floats
from ids_fs.jobs.compare.report.figures import WIDTH, method_labels
from ids_fs.jobs.compare.report.tables import headline_metrics
from ids_fs.jobs.compare.result import Section
from ids_fs.rendering import figures

_SHAPES = "osD^vPX"
_MOST_IN_LEGEND = 30
_FAR = 5
"""A method is far behind at this many times the median distance from the best."""


def plane_figure(section: Section) -> Figure:
    points = section.wide()[headline_metrics(section)]
    styles = marker_styles(points.index.tolist())
    corners = {name: _staircase(front) for name, front in section.fronts.items()}
    views = _views(points, corners)
    named = list(styles)[:_MOST_IN_LEGEND]
    legend_height = legend_inches(len(named))
    margins = figures.Margins(top=0.3, bottom=0.6 + legend_height)
    figure, panels = figures.new_figure(
        WIDTH,
        height=4.2 + legend_height,
        columns=len(views),
        margins=margins,
        squeeze=False,
        width_ratios=[1, 2.2][: len(views)],
    )
    for axes, view in zip(panels[0], views, strict=True):
        for name, corner in corners.items():
            line = {"color": styles[name]["color"], "ls": "--", "lw": 1.1, "marker": ".", "ms": 5}
            axes.plot(*corner.T, drawstyle="steps-pre", alpha=0.8, **line)
        for name, (x, y) in zip(points.index, points.to_numpy(), strict=True):
            axes.plot(x, y, **styles[name])
        _frame(axes, view, training=section.group.protocol == "train")
    if len(views) > 1:
        panels[0, 1].set_title("Close-up", loc="left", size=9, color=figures.MUTED)
    figure.legend(
        [Line2D([], [], **styles[name]) for name in named],
        _legend_entries(section, named),
        loc="lower center",
        ncols=2,
        frameon=False,
        fontsize=9,
    )
    return figure


def legend_inches(entries: int) -> float:
    """The height of a legend in two columns."""
    return 0.21 * ceil(entries / 2) + 0.1


def marker_styles(names: list[str]) -> dict[str, dict[str, Any]]:
    shared = {"ls": "", "mec": "white", "mew": 0.6, "alpha": 0.9}
    looks = zip(names[1:], cycle(figures.PALETTE[:8]), cycle(_SHAPES))
    baseline = shared | {"color": figures.INK, "marker": "*", "ms": 15, "zorder": 3}
    return {names[0]: baseline} | {
        name: shared | {"color": color, "marker": shape, "ms": 8, "zorder": 4}
        for name, color, shape in looks
    }


def _staircase(front: pd.DataFrame) -> Floats:
    """The subsets that no other beats on both axes, by rising macro-F1."""
    axes = ["macro_f1", "worst_class_recall"]
    ranked = front[axes].sort_values(axes, ascending=False)
    recall = ranked["worst_class_recall"]
    return ranked[recall > recall.cummax().shift(fill_value=-1)].to_numpy()[::-1]


def _views(points: pd.DataFrame, corners: dict[str, Floats]) -> list[Floats]:
    """What each panel must hold: everything; then, if a few lie far behind, all the others."""

    def held(shown: pd.DataFrame) -> Floats:
        return np.vstack([shown, *(corners[name] for name in shown.index if name in corners)])

    behind = points.max() - points
    crowd = points[(behind <= _FAR * behind.median()).all(axis=1)]
    whole, close = held(points), held(crowd if len(crowd) > 2 else points)
    squeezed = (np.ptp(close, axis=0) < np.ptp(whole, axis=0) / 3).any()
    return [whole, close] if squeezed else [whole]


def _frame(axes: Any, view: Floats, *, training: bool) -> None:
    room = np.maximum(0.1 * np.ptp(view, axis=0), 0.004)
    low, high = view.min(0) - room, view.max(0) + room
    suffix = " in training (optimistic)" if training else ""
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set(xlabel="Macro-F1" + suffix, ylabel="Worst-class recall" + suffix)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5]))


def _legend_entries(section: Section, names: list[str]) -> list[str]:
    labels, volumes = method_labels(section.group.methods, section.optimistic), section.hypervolumes
    return [
        labels[name] + (f", hypervolume {volumes[name]:.3f}" if name in volumes else "")
        for name in names
    ]
