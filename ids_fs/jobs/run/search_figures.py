"""Figures of what a wrapper's search saw."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ids_fs.jobs.run.tables import SCORES
from ids_fs.rendering import figures
from ids_fs.rendering.figures import BLUE, FAINT, GREEN, INK, MUTED, ORANGE, Margins
from ids_fs.rendering.page import count

ZOOM = pd.Series({"macro_f1": 0.02, "worst_class_recall": 0.1})
"""How far below the pick a subset may score and still be in view."""

_PICK: dict[str, Any] = {"marker": "o", "fc": "none", "ec": ORANGE, "lw": 2.2}
_MARGINS = Margins(top=0.65, between=0.7)


def front_figure(
    front: pd.DataFrame, archive: pd.DataFrame, all_features: Mapping[str, float], unit: str
) -> bytes:
    """The front around the pick and, where sizes differ, the whole front by size."""
    pick = front[front["picked"]]
    reference = pd.DataFrame([all_features])
    by_size = front["n_features"].nunique() > 1
    figure, panels = figures.new_figure(
        height=3.7,
        columns=1 + by_size,
        margins=_MARGINS,
        squeeze=False,
        width_ratios=[3, 2][: 1 + by_size],
    )
    plane = panels[0, 0]
    _plot(plane, archive, "Other subsets", s=7, color=FAINT, alpha=0.6, lw=0)
    _plot(plane, front, "Front", s=34, color=BLUE, ec="white", lw=0.6)
    _plot(plane, pick, f"Pick: {count(pick['n_features'].iloc[0], unit)}", s=150, **_PICK)
    _plot(plane, reference, f"All {unit}s", marker="*", s=170, color=INK, ec="white", lw=0.6)
    shown = _near(front, pick) if by_size else front
    _zoom(plane, pd.concat([shown, reference]), "Training scores" + ", near the pick" * by_size)
    _legend(figure, plane)
    if by_size:
        _plot_sizes(panels[0, 1], front, unit)
    return figures.png(figure)


def _plot_sizes(axes: Axes, front: pd.DataFrame, unit: str) -> None:
    pick = front[front["picked"]]
    best = front.groupby("n_features")[list(SCORES)].max().cummax()
    for (score, label), colour in zip(SCORES.items(), (BLUE, GREEN), strict=True):
        axes.plot(best[score], color=colour, marker=".", label=label)
        axes.scatter(pick["n_features"], pick[score], s=90, zorder=3, **_PICK)
    axes.set(xlabel=f"{unit.capitalize()}s", ylim=(-0.04, 1.04))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.legend(loc="lower right", fontsize=8, edgecolor="none", handlelength=1.2, framealpha=1)
    _title(axes, "Best training score by size")


def convergence_figure(history: pd.DataFrame) -> bytes:
    """The best training scores so far, by generation."""
    curves = SCORES | {"hypervolume": "Hypervolume"}
    figure, panels = figures.new_figure(
        height=2.3, columns=3, margins=Margins(left=0.75, right=0.15, between=0.7)
    )
    for axes, (score, label) in zip(panels, curves.items(), strict=True):
        marker = "o" if len(history) == 1 else ""
        axes.step(history["generation"], history[score], where="post", marker=marker)
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        _title(axes, label)
    panels[1].set_xlabel("Generation (best training score so far)")
    return figures.png(figure)


def front_scores_figure(scores: pd.DataFrame) -> bytes:
    """Each subset of the front as the search saw it, joined to how it does in the end."""
    searched = scores.query("learner == 'tree' and rows == 'inner'")
    final = scores.query("learner == 'classifier' and rows == 'held_out'")
    pairs = searched.merge(final, on="features", suffixes=("", "_final"))
    figure, axes = figures.new_figure(height=3.7, margins=_MARGINS)
    ends = (pairs[[score, f"{score}_final"]].to_numpy().T for score in SCORES)
    axes.plot(*ends, color=FAINT, lw=0.7, zorder=1)
    _plot(axes, searched, "Search tree, training folds", s=34, color=BLUE, ec="white", lw=0.6)
    _plot(axes, final, "Classifier, held-out rows", marker="s", s=30, color=GREEN, ec="white")
    ends_of_pick = pd.concat([searched, final]).query("picked")
    _plot(axes, ends_of_pick, "Pick", s=150, **_PICK)
    near = _near(searched, searched[searched["picked"]])
    shown = pd.concat([near, final[final["features"].isin(near["features"])]])
    _zoom(axes, shown, "From training folds to held-out rows, near the pick")
    _legend(figure, axes)
    return figures.png(figure)


def _near(subsets: pd.DataFrame, pick: pd.DataFrame) -> pd.DataFrame:
    floor = pick[list(SCORES)].iloc[0] - ZOOM
    return subsets[(subsets[list(SCORES)] >= floor).all(axis=1)]


def _plot(axes: Axes, subsets: pd.DataFrame, label: str, **style: Any) -> None:
    axes.scatter(subsets["macro_f1"], subsets["worst_class_recall"], label=label, **style)


def _zoom(axes: Axes, shown: pd.DataFrame, title: str) -> None:
    low, high = shown[list(SCORES)].min(), shown[list(SCORES)].max()
    padding = (0.12 * (high - low)).clip(lower=ZOOM / 10)
    xlim, ylim = zip(low - padding, high + padding, strict=True)
    axes.set(xlim=xlim, ylim=ylim)
    for axis, label in zip((axes.xaxis, axes.yaxis), SCORES.values(), strict=True):
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*axis.get_view_interval())
        start, end = axis.get_view_interval()
        axis.set_ticks([tick for tick in ticks if max(start, 0) <= round(tick, 9) <= min(end, 1)])
        axis.set_label_text(label)
    _title(axes, title)


def _title(axes: Axes, title: str) -> None:
    # With a given height, matplotlib does not measure every label to find one.
    axes.text(0, 1.03, title, transform=axes.transAxes, size=9.5, color=INK, va="bottom")


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="upper center",
        ncols=4,
        frameon=False,
        fontsize=9,
        labelcolor=MUTED,
        handletextpad=0.3,
    )
