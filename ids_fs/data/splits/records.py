"""Which rows are the same: by meaning, not by spelling."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ids_fs.arrays import Floats, Ints
from ids_fs.copies import Hashes, hash_rows, number_rows
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.cells.threads import map_columns
from ids_fs.data.dataset import Dataset

_COLUMN_GROUPS = 2
"""Each is hashed in a thread of its own."""


def row_ids(columns: Iterable[Column], rows: int) -> Ints:
    """Number the distinct rows of clean columns, in the order in which they first occur."""
    columns = list(columns)

    def hashed(group: list[Column]) -> Hashes:
        return hash_rows((bits(column, np.float64) for column in group), rows)

    groups = [columns[start::_COLUMN_GROUPS] for start in range(_COLUMN_GROUPS)]
    return number_rows(map_columns(hashed, groups, rows), rows)


def look_alikes(dataset: Dataset) -> Ints:
    """An id that rows share when they are equal in all candidate features."""

    def as_feature(name: str) -> Column:
        column, form = dataset.X[name], dataset.schema.columns[name]
        if form.kind == "presence":
            return pd.Series(form.present(column))
        blank_is_zero = form.kind == "numeric" and form.blank_is_zero(dataset.missing)
        return column.fillna(0) if blank_is_zero else column

    return row_ids(map(as_feature, dataset.summary.kinds), len(dataset.X))


def join_blocks(one: Ints, other: Ints) -> Ints:
    """The smallest blocks that part neither numbering."""
    offset = int(one.max()) + 1
    size = offset + int(other.max()) + 1
    links = sparse.coo_array((np.ones(len(one), bool), (one, other + offset)), shape=(size, size))
    components: Ints = connected_components(links, directed=False)[1]
    return pd.factorize(components[one])[0]


def bits(column: Column, precision: type[np.float32 | np.float64]) -> Hashes:
    """A clean column as unsigned numbers that are equal where its cells are."""
    with np.errstate(over="ignore"):
        # Adding zero turns -0.0 into 0.0, and NaN too has several bit patterns.
        numbers: Floats = np.add(cells.comparable(column), 0, dtype=precision)
    numbers[np.isnan(numbers)] = np.nan
    return numbers.view(f"u{numbers.itemsize}").astype(np.uint64, copy=False)
