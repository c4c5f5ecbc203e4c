"""Dense and sparse features, whose cells are filled anew at each node."""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel import lanes
from ids_fs.search.kernel.compiled import inlined
from ids_fs.search.kernel.entries import are_scattered, copies_of, prefetch_rows, row_of
from ids_fs.search.kernel.gini import Scan
from ids_fs.search.kernel.table import MOST_DENSE_CELLS, DenseFeatures, SparseFeatures

WORD_CELLS = 64
"""Cells are looked through by the word, with a bit for each."""
BANKS = 4
"""Adding to one count again and again is slow, so a large node takes turns among several."""
LARGE_NODE_ROWS = 64
"""Below this size, neither banks nor prefetching repay their cost."""


class Tally(NamedTuple):
    """One thread's working space. Counts and marks are all zero between uses."""

    counts: Ints
    marks: Ints
    """Whether each word of cells is in use, so that a small node costs little."""
    used_cells: Ints
    class_counts: Ints


def new_tally(n_sparse_cells: int, n_classes: int) -> Tally:
    n_cells = max(n_sparse_cells + WORD_CELLS, BANKS * MOST_DENSE_CELLS)
    return Tally(
        counts=np.zeros(n_cells, np.uint32),
        marks=np.zeros(n_cells // WORD_CELLS + WORD_CELLS, np.uint8),
        used_cells=np.empty(n_cells, np.uint32),
        class_counts=np.empty(n_classes, np.int64),
    )


@inlined
def tally_dense(dense: DenseFeatures, line: int, entries: Ints, tally: Tally, scan: Scan) -> int:
    """Lay out a dense feature's cells in the scan, and give its length."""
    cell_of, first = dense.cells[line], dense.starts[line]
    n_cells = dense.starts[line + 1] - first
    words = np.uint64(0)  # A bit for each word of cells that may be in use.
    if len(entries) >= LARGE_NODE_ROWS:
        prefetch_rows(cell_of, entries)
    if len(entries) >= LARGE_NODE_ROWS + n_cells // BANKS:
        rest = len(entries) % BANKS
        _add_in_banks(cell_of, n_cells, entries[rest:], tally.counts)
        entries = entries[:rest]
        words = ~np.uint64(0) >> np.uint64(63 - (n_cells - 1) // WORD_CELLS)
    for entry in entries:
        cell = cell_of[row_of(entry)]
        tally.counts[cell] += copies_of(entry)
        words |= np.uint64(1) << np.uint64(cell) // np.uint64(WORD_CELLS)
    used = tally.used_cells[: _list_counted(tally, 0, words, 0)]
    return _move(used, dense.values[first:], dense.labels[first:], tally, scan, 0)


@inlined
def _add_in_banks(cell_of: Ints, n_cells: int, entries: Ints, counts: Ints) -> None:
    for start in range(0, len(entries), BANKS):
        for bank in range(BANKS):
            entry = entries[np.uint64(start + bank)]
            counts[np.uint64(bank * n_cells + cell_of[row_of(entry)])] += copies_of(entry)
    for bank in range(1, BANKS):
        own = counts[bank * n_cells :]
        for cell in range(n_cells):
            counts[cell] += own[cell]
            own[cell] = 0


@inlined
def tally_sparse(sparse: SparseFeatures, entries: Ints, tally: Tally) -> int:
    """Fill the cells of all sparse features in one pass, and give the number of those in use."""
    if are_scattered(entries, len(sparse.row_starts)):
        for entry in entries:
            lanes.prefetch(sparse.cells, sparse.row_starts[row_of(entry)])
    for entry in entries:
        row, count = row_of(entry), copies_of(entry)
        place, end = np.uint64(sparse.row_starts[row]), sparse.row_starts[row + np.uint64(1)]
        while place < end:
            cell = sparse.cells[place]
            place += np.uint64(1)
            tally.counts[cell] += count
            tally.marks[np.uint64(cell) // np.uint64(WORD_CELLS)] = 1
    n_used = 0
    for first in range(0, len(sparse.values) // WORD_CELLS + 1, WORD_CELLS):
        n_used = _list_counted(tally, first, _nonzero_bits(tally.marks, first), n_used)
        tally.marks[first : first + WORD_CELLS].fill(0)
    return n_used


@inlined
def with_usual_value(
    sparse: SparseFeatures, line: int, cells: Ints, totals: Ints, tally: Tally, scan: Scan
) -> int:
    """Lay out a sparse feature's cells, with the rows that have none at the usual value."""
    usual, remaining, n_below = sparse.usual_values[line], tally.class_counts, 0
    for label in range(len(totals)):
        remaining[label] = totals[label]
    for cell in cells:
        remaining[sparse.labels[cell]] -= tally.counts[cell]
        n_below += sparse.values[cell] < usual
    length = _move(cells[:n_below], sparse.values, sparse.labels, tally, scan, 0)
    for label in range(len(totals)):
        scan.values[length], scan.labels[length] = usual, label
        scan.counts[length] = remaining[label]
        length += remaining[label] > 0
    return _move(cells[n_below:], sparse.values, sparse.labels, tally, scan, length)


@inlined
def _move(cells: Ints, values: Floats, labels: Ints, tally: Tally, scan: Scan, length: int) -> int:
    """Empty cells onto the end of the scan, and give its new length."""
    for i, cell in enumerate(cells):
        end = np.uint64(length + i)
        scan.values[end], scan.labels[end] = values[cell], labels[cell]
        scan.counts[end], tally.counts[cell] = tally.counts[cell], 0
    return length + len(cells)


@inlined
def _list_counted(tally: Tally, first_word: int, words: np.uint64, n_used: int) -> int:
    """Add the cells in use within these words to `used_cells`, and give their new number."""
    one = np.uint64(1)
    while words:
        first = (first_word + np.int64(lanes.lowest_bit(words)).item()) * WORD_CELLS
        words &= words - one
        cells = _nonzero_bits(tally.counts, first)
        while cells:
            tally.used_cells[np.uint64(n_used)] = np.uint64(first) + lanes.lowest_bit(cells)
            cells &= cells - one
            n_used += 1
    return n_used


@inlined
def _nonzero_bits(array: Ints, start: int) -> np.uint64:
    word = np.uint64(0)
    for offset in range(0, WORD_CELLS, lanes.N_LANES):
        word |= lanes.bits(lanes.load(array, start + offset) != 0) << np.uint64(offset)
    return word
