"""Rows prepared once for every tree of a search.

A *cell* is one (value, class) pair of one feature, and a feature's cells are numbered in order of
value. Adding a node's rows into their cells therefore sorts them, and merges equal ones.
"""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints

SPARSE_ENTRIES_PER_ROW = 4
"""The sparsest features are tallied together, as long as that costs no more than four dense."""


class Cells(NamedTuple):
    values: Floats
    """Features x distinct rows."""
    labels: Ints
    row_keys: Ints
    """Random numbers, whose sum names a set of rows."""
    cell_values: Floats
    """The cells of the sparse features come first, then those of each dense feature."""
    cell_labels: Ints
    dense_index: Ints
    """Each feature's line in `dense_cells`, or -1 for a sparse feature."""
    dense_cells: Ints
    """The cell of each row, counted from the feature's first cell."""
    dense_starts: Ints
    sparse_features: Ints
    sparse_starts: Ints
    usual_values: Floats
    """The most common value of each sparse feature, which has no cells."""
    row_starts: Ints
    row_cells: Ints
    """The cells of all sparse features, row after row."""


def build_cells(X: Floats, y: Ints) -> Cells:
    """Prepare distinct rows for the kernel."""
    values = np.ascontiguousarray(X.T, dtype=np.float32)
    n_features, n_rows = values.shape
    # A value that most rows share is the median of any fair sample.
    usual = np.quantile(values[:, :: 1 + n_rows // 1000], 0.5, axis=1, method="lower")
    unusual = values != usual[:, None]
    sparse = _sparsest(np.count_nonzero(unusual, axis=1), n_rows)
    dense = np.setdiff1d(np.arange(n_features), sparse)

    rows_of = [np.flatnonzero(unusual[feature]) for feature in sparse]
    numbered = [_number(values[f, rows], y[rows]) for f, rows in zip(sparse, rows_of, strict=True)]
    numbered += [_number(values[feature], y) for feature in dense]
    cells, cell_values, cell_labels = zip(*numbered, strict=True)
    starts = np.cumsum([0, *map(len, cell_values)])

    nothing = np.empty(0, np.intp)
    entry_rows = np.concatenate([nothing, *rows_of])
    entry_cells = np.concatenate([nothing, *(cells[i] + starts[i] for i in range(len(sparse)))])
    dense_index = np.full(n_features, -1)
    dense_index[dense] = np.arange(len(dense))
    return Cells(
        values=values,
        labels=y.astype(np.uint16),
        row_keys=np.random.default_rng(0).integers(2**64, size=len(y), dtype=np.uint64),
        cell_values=np.concatenate(cell_values),
        cell_labels=np.concatenate(cell_labels).astype(np.uint16),
        dense_index=dense_index,
        dense_cells=np.array(cells[len(sparse) :], np.uint32).reshape(len(dense), n_rows),
        dense_starts=starts[len(sparse) :],
        sparse_features=sparse,
        sparse_starts=starts[: len(sparse) + 1],
        usual_values=usual[sparse],
        row_starts=np.cumsum([0, *np.bincount(entry_rows, minlength=n_rows)]).astype(np.uint32),
        row_cells=entry_cells[np.argsort(entry_rows, kind="stable")].astype(np.uint32),
    )


def _sparsest(n_unusual: Ints, n_rows: int) -> Ints:
    order = np.argsort(n_unusual, kind="stable")
    fits = np.cumsum(n_unusual[order]) <= SPARSE_ENTRIES_PER_ROW * n_rows
    return np.sort(order[fits & (n_unusual[order] < n_rows / 3)])


def _number(values: Floats, labels: Ints) -> tuple[Ints, Floats, Ints]:
    """Each entry's cell, and each cell's value and label."""
    distinct, ranks = np.unique(values, return_inverse=True)
    span = int(labels.max(initial=0)) + 1
    pairs, cells = np.unique(ranks * span + labels, return_inverse=True)
    return cells.astype(np.uint32), distinct[pairs // span], pairs % span
