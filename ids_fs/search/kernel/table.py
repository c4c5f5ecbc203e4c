"""Rows prepared once for every tree of a search, each feature in the form that suits it.

A *cell* is one (value, class) pair of one feature, and cells are numbered in order of value.
Adding a node's rows into their cells therefore sorts them, and merges equal ones.

A *unit* is what has one best cut at a node: a continuous or a dense feature, or all the sparse
features of one candidate. Units are numbered in that order.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Ints
from ids_fs.copies import distinct_rows
from ids_fs.errors import InputError
from ids_fs.search.kernel.entries import COPY_BITS, MOST_ROWS

MOST_DENSE_CELLS = 64 * 64
"""The cells that one word can mark, with a bit for every 64. A feature with more is continuous."""
SPARSE_ENTRIES_PER_ROW = 4
"""The sparsest features are tallied together, as long as that costs no more than four dense."""
ORDERING_FEATURES = 48
"""How many features decide the order of the rows within a class."""


class ContinuousFeatures(NamedTuple):
    features: Ints
    entries: Ints
    """Each feature's rows in order of value, as entries without their copies."""


class DenseFeatures(NamedTuple):
    features: Ints
    starts: Ints
    """Each feature's first cell."""
    values: Floats
    labels: Ints
    """With `values`, what each cell stands for."""
    cells: Ints
    """Features x rows, counted from the feature's first cell."""


class SparseFeatures(NamedTuple):
    features: Ints
    units: Ints
    usual_values: Floats
    """The most common value of each feature, which has no cells."""
    lines: Ints
    """Each cell's position in `features`."""
    values: Floats
    labels: Ints
    row_starts: Ints
    cells: Ints
    """Those of all features, row after row."""


class FeatureTable(NamedTuple):
    values: Floats
    """Features x distinct rows."""
    labels: Ints
    """In rising order."""
    units: Ints
    """The unit of each feature."""
    continuous: ContinuousFeatures
    dense: DenseFeatures
    sparse: SparseFeatures


def prepare(X: Floats, y: Ints, owners: Ints, n_threads: int = 1) -> tuple[FeatureTable, Ints]:
    """The table of the distinct rows, and the number that each row of `X` has in it.

    `X` must be finite, and `owners` gives each feature's candidate.
    """
    positions, numbers = distinct_rows(X, y)
    if len(positions) > MOST_ROWS:
        raise InputError(f"A search takes {MOST_ROWS:,} distinct rows at most. Set a row limit.")
    # A value that most rows share is the median of any fair sample.
    sample = X[positions[:: 1 + len(positions) // 1000]]
    usual = np.quantile(sample, 0.5, axis=0, method="lower")
    unusual = (usual != X).T.take(positions, axis=1)
    sparse = _sparsest(np.count_nonzero(unusual, axis=1), len(positions))
    halves = _halves(X, sample, usual).take(positions, axis=1)
    # Where neighbours have as many sparse cells, the processor foresees the loop over them.
    order = np.lexsort((*halves[::-1], unusual[sparse].sum(axis=0), y[positions]))
    positions, numbers = positions[order], np.argsort(order)[numbers]
    values, labels = np.asarray(X.T, np.float32).take(positions, 1), y[positions].astype(np.uint16)
    values += 0  # Turns -0.0 into 0.0.

    others = np.setdiff1d(np.arange(len(values)), sparse)
    with ThreadPoolExecutor(n_threads) as pool:
        flags = pool.map(partial(_is_continuous, labels), (values[f] for f in others))
        is_continuous = np.fromiter(flags, bool)
        continuous, dense = others[is_continuous], others[~is_continuous]
        entries = np.empty((len(continuous), len(labels)), np.uint64)
        list(pool.map(_sort_into, entries, (values[feature] for feature in continuous)))
    units = np.empty(len(values), np.int64)
    units[np.concatenate([continuous, dense])] = np.arange(len(others))
    units[sparse] = len(others) + np.unique(owners[sparse], return_inverse=True)[1]
    table = FeatureTable(
        values=values,
        labels=labels,
        units=units,
        continuous=ContinuousFeatures(continuous, entries),
        dense=_dense(values, labels, dense),
        sparse=_sparse(values, labels, sparse, units[sparse], usual[sparse].astype(np.float32)),
    )
    return table, numbers


def _halves(X: Floats, sample: Floats, medians: Floats) -> Ints:
    """Bytes x rows that say, for the features that divide rows most evenly, which half a row is in.

    In the order of these, the rows of a node lie close together in memory.
    """
    above = np.count_nonzero(sample > medians, axis=0)
    features = np.argsort(-above, kind="stable")[:ORDERING_FEATURES]
    return np.packbits(X.T[features] > medians[features, None], axis=0)


def _sparsest(n_unusual: Ints, n_rows: int) -> Ints:
    order = np.argsort(n_unusual, kind="stable")
    fits = np.cumsum(n_unusual[order]) <= SPARSE_ENTRIES_PER_ROW * n_rows
    return np.sort(order[fits & (n_unusual[order] < n_rows / 3)])


def _is_continuous(labels: Ints, values: Floats) -> bool:
    """The first rows often settle it."""
    cells = labels.astype(np.int64) << 32 | values.view(np.uint32)
    parts = cells[: 2 * MOST_DENSE_CELLS], cells
    return any(len(pd.unique(part)) > MOST_DENSE_CELLS for part in parts)


def _sort_into(entries: Ints, values: Floats) -> None:
    """Equal values go by row, and so by class: the entries of a cell stay together."""
    bits = values.view(np.int32).astype(np.int64)
    in_order = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    rows = np.sort(in_order << 32 | np.arange(len(values))) & 0xFFFFFFFF
    entries[:] = bits[rows] << 32 | rows << COPY_BITS


def _dense(values: Floats, labels: Ints, features: Ints) -> DenseFeatures:
    cells, starts, cell_values, cell_labels = _number(
        [(values[feature], labels) for feature in features]
    )
    return DenseFeatures(
        features,
        starts,
        cell_values,
        cell_labels,
        np.array(cells, np.uint16).reshape(-1, len(labels)),
    )


def _sparse(
    values: Floats, labels: Ints, features: Ints, units: Ints, usual: Floats
) -> SparseFeatures:
    rows_of = [np.flatnonzero(values[f] != value) for f, value in zip(features, usual, strict=True)]
    cells, starts, cell_values, cell_labels = _number(
        [(values[f, rows], labels[rows]) for f, rows in zip(features, rows_of, strict=True)]
    )
    rows = _joined(rows_of, np.intp)
    lines = np.repeat(np.arange(len(features), dtype=np.uint32), np.diff(starts))
    row_starts = np.r_[0, np.bincount(rows, minlength=len(labels)).cumsum()].astype(np.uint32)
    all_cells = _joined(list(map(np.add, cells, starts)), np.uint32)
    by_row = all_cells[np.argsort(rows, kind="stable")]
    return SparseFeatures(
        features, units, usual, lines, cell_values, cell_labels, row_starts, by_row
    )


def _number(features: Sequence[tuple[Floats, Ints]]) -> tuple[list[Ints], Ints, Floats, Ints]:
    """The cells of each feature's entries, its first cell, and each cell's value and label."""
    cells: list[Ints] = []
    cell_values, cell_labels = [], []
    for values, labels in features:
        distinct, ranks = np.unique(values, return_inverse=True)
        pairs, own = np.unique(ranks << 16 | labels, return_inverse=True)
        cells.append(own)
        cell_values.append(distinct[pairs >> 16])
        cell_labels.append(pairs & 0xFFFF)
    starts = np.cumsum([0, *map(len, cell_values)])
    return cells, starts, _joined(cell_values, np.float32), _joined(cell_labels, np.uint16)


def _joined(parts: Sequence[Floats | Ints], dtype: type) -> Any:
    return np.concatenate([np.empty(0, dtype), *parts]).astype(dtype)
