"""A section's figures that have a row for each method."""

from collections.abc import Callable, Collection, Iterable, Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ids_fs.jobs.compare.metrics import direction, margin_of
from ids_fs.jobs.compare.report.tables import headline_metrics
from ids_fs.jobs.compare.result import Section, marked
from ids_fs.rendering import figures
from ids_fs.rendering.labels import short_labels

WIDTH = 7.8
MOST_METHODS = 30
MOST_CLASSES = 15
MOST_FEATURES = 36

_ROW_INCHES = 0.26
MOST_PANELS = 3
_LOSS_TO_GAIN = LinearSegmentedColormap.from_list("change", [figures.ORANGE, "white", figures.BLUE])
_SIGNS = {"higher": 1, "lower": -1}
_GAIN_COLORS = {1: figures.BLUE, 0: figures.MUTED, -1: figures.ORANGE}


def method_labels(names: Iterable[str], optimistic: Collection[str]) -> dict[str, str]:
    labels = short_labels(names, 34)
    return {name: marked(label, name in optimistic) for name, label in labels.items()}


def column_labels(table: pd.DataFrame) -> dict[str, str]:
    """Of the classes or features in a heatmap."""
    return short_labels(table.columns, 22)


def differences_figure(section: Section) -> Figure | None:
    """Each difference from the baseline with its interval, over the band of the margin."""
    tests = section.tests[section.tests["test"] != "wilcoxon"]
    if tests.empty:
        return None
    names = tests["a"].unique().tolist()[:MOST_METHODS]
    metrics = tests["metric"].unique().tolist()[:MOST_PANELS]
    figure, panels = _rows_figure(section, names, len(metrics), bottom=0.85)
    for axes, metric in zip(panels, metrics, strict=True):
        rows = tests[tests["metric"] == metric].set_index("a").reindex(names)
        colors = [_GAIN_COLORS[_SIGNS.get(way, 0) * direction(metric)] for way in rows["outcome"]]
        margin = margin_of(metric, section.margin)
        axes.axvspan(-margin, margin, color=figures.FAINT, alpha=0.3, lw=0)
        axes.axvline(0, color=figures.INK, lw=0.8)
        axes.hlines(range(len(names)), rows["ci_low"], rows["ci_high"], colors, lw=1.8)
        axes.scatter(rows["difference"], range(len(names)), 24, colors, zorder=3)
        axes.set_xlabel(fill(f"{axis_label(section, metric)}, difference", 21))
    return figure


def boxplot_figure(section: Section) -> Figure | None:
    """The spread over folds, splits or seeds; None if every method has a single score."""
    metrics = (list(section.metrics) or headline_metrics(section))[:MOST_PANELS]
    scores = section.scores[section.scores["metric"].isin(metrics)]
    if not scores.duplicated(["method", "metric"]).any():
        return None
    names = list(section.group.methods)[:MOST_METHODS]
    figure, panels = _rows_figure(section, names, len(metrics), bottom=0.85)
    for axes, metric in zip(panels, metrics, strict=True):
        own = scores[scores["metric"] == metric]
        values = [own.loc[own["method"] == name, "value"].to_numpy() for name in names]
        axes.boxplot(
            values,
            positions=range(len(names)),
            orientation="horizontal",
            widths=0.6,
            manage_ticks=False,
            showfliers=False,
            showcaps=False,
            boxprops={"color": figures.MUTED},
            whiskerprops={"color": figures.MUTED},
            medianprops={"color": figures.ORANGE, "lw": 1.6},
        )
        rows = np.repeat(np.arange(len(names)), [len(row) for row in values])
        axes.scatter(np.concatenate(values), rows, 9, figures.BLUE, alpha=0.6, lw=0, zorder=3)
        axes.set_xlabel(fill(axis_label(section, metric), 21))
    return figure


def recall_figure(section: Section) -> Figure | None:
    table = _hardest_classes(section, section.recalls)
    if table.empty:
        return None
    # Darker is worse, so that the eye goes to the classes that are missed.
    colors = LinearSegmentedColormap.from_list("misses", [figures.ORANGE, "white"])
    norm = Normalize(min(np.nanmin(table), 0.9), 1)
    return _heatmap(
        section, table, column_labels(section.recalls), colors, norm, _numbers(table, "z")
    )


def change_figure(section: Section) -> Figure | None:
    table = _hardest_classes(section, section.recall_changes)
    if table.empty:
        return None
    # One collapsed class must not wash out every other change.
    reach = np.clip(np.nanmax(np.abs(table)), 0.05, 0.25)
    return _heatmap(
        section,
        table,
        column_labels(section.recalls),
        _LOSS_TO_GAIN,
        Normalize(-reach, reach),
        _numbers(table, "+z"),
    )


def frequency_figure(section: Section) -> Figure | None:
    totals = section.frequency.sum().sort_values(ascending=False, kind="stable")
    table = section.frequency[totals[totals > 0].index[:MOST_FEATURES]]
    if table.empty:
        return None
    return _heatmap(
        section,
        table,
        column_labels(section.frequency),
        figures.BLUES,
        Normalize(0, 1),
        lambda v: f"{100 * v:.0f}" if v else "",
    )


def axis_label(section: Section, metric: str) -> str:
    return figures.shorten(
        section.name(metric).replace("in training (optimistic)", "(optimistic)"), 32
    )


def _hardest_classes(section: Section, table: pd.DataFrame) -> pd.DataFrame:
    lowest = section.recalls.min().nsmallest(MOST_CLASSES).index
    return table[section.recalls[lowest].iloc[0].sort_values(kind="stable").index]


def _numbers(table: pd.DataFrame, sign: str) -> Callable[[float], str]:
    digits = 3 if table.shape[1] <= 10 else 2
    return lambda value: f"{value:{sign}.{digits}f}"


def _rows_figure(
    section: Section, names: Sequence[str], panels: int, bottom: float = 0.55, left: float = 0
) -> tuple[Figure, Any]:
    every = method_labels(section.group.methods, section.optimistic)
    labels = [every[name] for name in names]
    margins = figures.Margins(max(figures.room_for(labels) + 0.2, left), 0.2, 0.1, bottom, 0.3)
    height = _ROW_INCHES * max(len(names), 1.5) + margins.top + margins.bottom
    figure, grid = figures.new_figure(
        WIDTH, height=height, columns=panels, margins=margins, squeeze=False
    )
    for position, axes in enumerate(grid[0]):
        axes.set_yticks(range(len(names)), [""] * len(names) if position else labels)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(6 - panels, steps=[1, 2, 5]))
    return figure, grid[0]


def _heatmap(
    section: Section,
    table: pd.DataFrame,
    labels: dict[str, str],
    colors: Colormap,
    norm: Normalize,
    text: Callable[[float], str],
) -> Figure:
    table = table.head(MOST_METHODS)
    columns = [labels[name] for name in table.columns]
    narrow = len(columns) > MOST_CLASSES
    bottom = (1 if narrow else 0.75) * figures.room_for(columns) + 0.25
    left = 0 if narrow else 0.75 * figures.room_for(columns[:2])  # A slanted label reaches left.
    figure, (axes,) = _rows_figure(section, table.index.tolist(), 1, bottom, left)
    values = table.to_numpy(float)
    edges = [np.arange(size + 1) - 0.5 for size in values.shape[::-1]]
    axes.pcolormesh(*edges, values, cmap=colors, norm=norm, edgecolors="white", lw=1)
    slant = {"rotation": 90 if narrow else 45, "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), columns, ha="right", va="center", **slant)
    axes.tick_params(length=0, pad=5)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    dark = np.asarray(colors(norm(values)))[..., :3].mean(-1) < 0.45
    cell_points = 72 * WIDTH * axes.get_position().width / len(columns)
    size = 6 if narrow else min(8, cell_points / 3.4)
    for row, column in np.argwhere(~np.isnan(values)):
        style = {"color": "white" if dark[row, column] else figures.INK, "size": size}
        axes.text(column, row, text(values[row, column]), ha="center", va="center", **style)
    return figure
