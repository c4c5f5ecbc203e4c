"""The best Gini cut of each feature at one node."""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.cells import Cells
from ids_fs.search.compiled import compiled, lowest_bit

CONSTANT = -1.0
"""The gain of a feature that has one value at a node."""


class Tally(NamedTuple):
    """One thread's working space. Counts and marks are all zero between uses."""

    counts: Ints
    marks: Ints
    """A bit for each cell in use."""
    marked_words: Ints
    """A bit for each word of `marks` in use, so that a small node costs little."""
    used_cells: Ints
    used_counts: Ints
    """With `used_cells`, the non-empty cells in order."""
    run_values: Floats
    run_labels: Ints
    run_counts: Ints
    """With `run_values` and `run_labels`, one feature's non-empty cells."""
    class_counts: Ints
    left_weights: Floats
    total_weights: Floats


def new_tally(cells: Cells, n_classes: int) -> Tally:
    n_cells = int(np.diff([0, *cells.dense_starts]).max()) + n_classes + 1
    return Tally(
        counts=np.zeros(n_cells, np.uint32),
        marks=np.zeros(n_cells // 64 + 1, np.uint64),
        marked_words=np.zeros(n_cells // 4096 + 1, np.uint64),
        used_cells=np.empty(n_cells, np.uint32),
        used_counts=np.empty(n_cells, np.uint32),
        run_values=np.empty(n_cells, np.float32),
        run_labels=np.empty(n_cells, np.uint16),
        run_counts=np.empty(n_cells, np.uint32),
        class_counts=np.empty(n_classes, np.int64),
        left_weights=np.empty(n_classes),
        total_weights=np.empty(n_classes),
    )


@compiled
def dense_cut(
    cells: Cells,
    feature: int,
    rows: Ints,
    copies: Ints,
    totals: Ints,
    weights: Floats,
    tally: Tally,
) -> tuple[float, float]:
    """The gain and threshold of a dense feature's best cut."""
    line = cells.dense_index[feature]
    cell_of, first = cells.dense_cells[line], cells.dense_starts[line]
    n_cells = cells.dense_starts[line + 1] - first
    if n_cells <= 2 * len(rows):
        for row in rows:
            tally.counts[cell_of[row]] += copies[row]
        n_used = _collect_all(tally, n_cells)
    else:
        for row in rows:
            _add_and_mark(tally, cell_of[row], copies[row])
        n_used = _collect_marked(tally, n_cells)
    values, labels = cells.cell_values[first:], cells.cell_labels[first:]
    for i in range(n_used):
        tally.run_values[i] = values[tally.used_cells[i]]
        tally.run_labels[i] = labels[tally.used_cells[i]]
    return _best_cut(tally, tally.used_counts[:n_used], totals, weights)


@compiled
def sparse_cuts(
    cells: Cells,
    rows: Ints,
    copies: Ints,
    totals: Ints,
    weights: Floats,
    tally: Tally,
    cuts: Floats,
) -> None:
    """Write the gain and threshold of every sparse feature to `cuts`, in one pass over the rows."""
    for row in rows:
        for entry in range(cells.row_starts[row], cells.row_starts[row + np.uint32(1)]):
            _add_and_mark(tally, cells.row_cells[entry], copies[row])
    n_used = _collect_marked(tally, cells.sparse_starts[-1])
    start = 0
    for line, feature in enumerate(cells.sparse_features):
        end = start
        while end < n_used and tally.used_cells[end] < cells.sparse_starts[line + 1]:
            end += 1
        cuts[feature, 0] = CONSTANT
        if end > start:
            length = _with_usual_value(cells, cells.usual_values[line], start, end, totals, tally)
            cuts[feature, 0], cuts[feature, 1] = _best_cut(
                tally, tally.run_counts[:length], totals, weights
            )
        start = end


@compiled
def _add_and_mark(tally: Tally, cell: int, count: int) -> None:
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    word = np.uint64(cell) >> six
    tally.counts[cell] += count
    tally.marks[word] |= one << (np.uint64(cell) & low)
    tally.marked_words[word >> six] |= one << (word & low)


@compiled
def _collect_all(tally: Tally, n_cells: int) -> int:
    n_used = np.uint64(0)
    for cell in range(n_cells):
        count = tally.counts[cell]
        tally.used_cells[n_used], tally.used_counts[n_used] = cell, count
        tally.counts[cell] = 0
        n_used += np.uint64(count > 0)
    return np.int64(n_used).item()


@compiled
def _collect_marked(tally: Tally, n_cells: int) -> int:
    one, six = np.uint64(1), np.uint64(6)
    n_used = np.uint64(0)
    for top in range(n_cells // 4096 + 1):
        words, tally.marked_words[top] = tally.marked_words[top], 0
        while words:
            word = (np.uint64(top) << six) + lowest_bit(words)
            words &= words - one
            marks, tally.marks[word] = tally.marks[word], 0
            while marks:
                cell = (word << six) + lowest_bit(marks)
                marks &= marks - one
                tally.used_cells[n_used], tally.used_counts[n_used] = cell, tally.counts[cell]
                tally.counts[cell] = 0
                n_used += one
    return np.int64(n_used).item()


@compiled
def _with_usual_value(
    cells: Cells, usual: float, start: int, end: int, totals: Ints, tally: Tally
) -> int:
    """Lay out a sparse feature's cells, with the rows that have none at the usual value."""
    remaining = tally.class_counts
    for label in range(len(totals)):
        remaining[label] = totals[label]
    below = start
    for i in range(start, end):
        remaining[cells.cell_labels[tally.used_cells[i]]] -= tally.used_counts[i]
        below += cells.cell_values[tally.used_cells[i]] < usual
    length = _copy_cells(cells, start, below, tally, 0)
    for label in range(len(totals)):
        tally.run_values[length], tally.run_labels[length] = usual, label
        tally.run_counts[length] = remaining[label]
        length += remaining[label] > 0
    return _copy_cells(cells, below, end, tally, length)


@compiled
def _copy_cells(cells: Cells, start: int, end: int, tally: Tally, length: int) -> int:
    for i in range(start, end):
        tally.run_values[length] = cells.cell_values[tally.used_cells[i]]
        tally.run_labels[length] = cells.cell_labels[tally.used_cells[i]]
        tally.run_counts[length] = tally.used_counts[i]
        length += 1
    return length


@compiled
def _best_cut(tally: Tally, counts: Ints, totals: Ints, weights: Floats) -> tuple[float, float]:
    """Maximise, over both sides, the sum of squared class weights divided by the side's weight."""
    values, left, total = tally.run_values, tally.left_weights, tally.total_weights
    if values[0] == values[len(counts) - 1]:
        return CONSTANT, 0.0
    left_weight = left_squares = right_weight = right_squares = 0.0
    for label in range(len(totals)):
        left[label], total[label] = 0.0, totals[label] * weights[label]
        right_weight += total[label]
        right_squares += total[label] ** 2
    best_gain, best = 0.0, 0
    for i in range(len(counts) - 1):
        label = tally.run_labels[i]
        weight = counts[i] * weights[label]
        step = 2 * left[label] + weight
        left[label] += weight
        left_squares += weight * step
        right_squares -= weight * (2 * total[label] - step)
        left_weight += weight
        right_weight -= weight
        gain = (left_squares * right_weight + right_squares * left_weight) / (
            left_weight * right_weight
        )
        if (gain > best_gain) & (values[i] != values[i + 1]):
            best_gain, best = gain, i
    return best_gain, np.float64(values[best]) / 2 + np.float64(values[best + 1]) / 2
