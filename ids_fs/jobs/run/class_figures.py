"""Figures with a row or a column for each class."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm

from ids_fs.jobs.run.tables import importance_table, row_shares
from ids_fs.rendering import figures
from ids_fs.rendering.figures import BLUE, FAINT, INK, MUTED, ORANGE, WIDTH, Margins
from ids_fs.rendering.labels import short_labels
from ids_fs.rendering.page import count
from ids_fs.rendering.tables import cell

MAX_CLASSES_WITH_TEXT = 16
NOTABLE_IMPORTANCE = 0.05


def recall_figure(
    classes: pd.DataFrame, worst: str, labels: Mapping[str, str] | None = None
) -> bytes:
    """A bar with its interval for each row of `per_class`; grey where `too_few` is set."""
    labels = labels or short_labels(classes["class"])
    names = [labels[name] for name in classes["class"]]
    remarks = [
        f"{recall:.3f}   {count(support, 'row')}{', too few' if too_few else ''}"
        for recall, support, too_few in classes[["recall", "support", "too_few"]].to_numpy(object)
    ]
    margins = Margins(figures.room_for(names) + 0.25, figures.room_for(remarks) + 0.3, 0.15)
    figure, axes = figures.new_figure(height=0.9 + 0.25 * len(names), margins=margins)
    rows = np.arange(len(names))
    colours = np.select([classes["too_few"], classes["class"] == worst], [FAINT, ORANGE], BLUE)
    axes.barh(rows, classes["recall"], 0.62, color=colours, alpha=0.75)
    axes.hlines(rows, classes["recall_low"], classes["recall_high"], color=INK, linewidth=1.3)
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.4, -0.6), yticks=[])
    axes.set_xlabel("Held-out recall, with its 95% interval")
    # Plain text draws several times faster than ticks do.
    beside = {"transform": axes.get_yaxis_transform(), "va": "center", "size": 9}
    for row, (name, remark) in enumerate(zip(names, remarks, strict=True)):
        axes.text(-0.02, row, name, ha="right", color=INK, **beside)
        axes.text(1.03, row, remark, color=MUTED, **beside)
    return figures.png(figure)


def confusion_figure(confusion: pd.DataFrame, labels: Mapping[str, str] | None = None) -> bytes:
    """Cells are shaded by their share of the true class, on a scale that shows small errors."""
    counts = confusion.map(lambda rows: cell(rows) if rows else "")
    return _heatmap(row_shares(confusion), counts, labels, "True class", "Predicted class")


def importance_figure(importance: pd.DataFrame, labels: Mapping[str, str] | None = None) -> bytes:
    table = importance_table(importance).clip(lower=0)
    texts = table.map(lambda drop: f"{drop:.2f}" if drop >= NOTABLE_IMPORTANCE else "")
    return _heatmap(table, texts, labels, "Shuffled column", "Class, and the probability it loses")


def _heatmap(
    shares: pd.DataFrame,
    texts: pd.DataFrame,
    labels: Mapping[str, str] | None,
    down: str,
    across: str,
) -> bytes:
    labels = labels or short_labels([*shares.index, *shares.columns])
    rows, columns = ([labels[name] for name in names] for names in shares.axes)
    slant = 0.72 * figures.room_for(columns)
    margins = Margins(max(figures.room_for(rows), slant) + 0.55, 0.15, 0.1, slant + 0.55)
    frame = margins.left + margins.right
    cell_width = np.clip((WIDTH - frame) / len(columns), 0.18, 0.9)
    with_texts = len(columns) <= MAX_CLASSES_WITH_TEXT
    if with_texts:
        longest = max(texts.to_numpy().flat, key=len)
        cell_width = max(cell_width, figures.room_for([longest], 8) + 0.06)
    cell_height = 0.3 if with_texts else 0.17
    figure, axes = figures.new_figure(
        max(frame + cell_width * len(columns), 4),
        height=margins.top + margins.bottom + max(cell_height * len(rows), 0.6),
        margins=margins,
    )
    values = shares.to_numpy()
    axes.pcolormesh(
        values, cmap=figures.BLUES, norm=PowerNorm(0.5, 0, 1), edgecolor=figures.RULE, lw=0.4
    )
    axes.set_ylim(len(rows), 0)
    axes.set_axis_off()
    for row, name in enumerate(rows):
        axes.text(-0.08 / cell_width, row + 0.5, name, ha="right", va="center", size=9, color=INK)
    slanted = {"rotation": 45, "rotation_mode": "anchor", "ha": "right", "va": "center"}
    for column, name in enumerate(columns):
        axes.text(column + 0.5, len(rows) + 0.1 / cell_height, name, size=9, color=INK, **slanted)
    box = axes.get_position()
    highest = 1 - 0.65 / figure.get_figheight()  # A short grid must not push its label out.
    figure.supylabel(down, y=min((box.y0 + box.y1) / 2, highest), size=10, color=MUTED)
    figure.supxlabel(across, x=(box.x0 + box.x1) / 2, size=10, color=MUTED)
    for row, column in np.argwhere(texts.to_numpy() != "") if with_texts else ():
        colour = "white" if values[row, column] > 0.5 else INK
        text = texts.iat[row, column]
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour)
    return figures.png(figure)
