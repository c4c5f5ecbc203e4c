"""Puts the flows of a separate test file under the training flows, read by their schema."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.schema import Schema
from ids_fs.data.splits.records import row_ids


def join_columns(
    columns: Mapping[str, Column], test: Table, schema: Schema, features: Collection[str]
) -> dict[str, Column]:
    """Each training column followed by the test file's, which may lack those not in use."""
    where = f"the test file {test.name}"
    needed = schema.restrict(features)
    needed.require(test.columns, where, all_named=bool(test.separator))
    found = schema.find(test.columns)
    blank = cells.to_arrow(pd.Series(np.full(len(test), np.nan)))
    raw = {name: test.columns[found[name]] if name in found else blank for name in columns}
    numbers, notes = needed.read_numbers(raw, where)
    test.notes += notes

    def clean(name: str) -> Column:
        # Stray text and dates stay a part of the record, as they do in the training rows.
        if name in numbers and not cells.is_text(columns[name]):
            return pd.Series(numbers[name], copy=False)
        return schema.columns[name].clean(raw[name])

    return {name: cells.stack([column, clean(name)]) for name, column in columns.items()}


def count_shared(record: Collection[Column], rows: int, first_test_row: int) -> int:
    """How many test rows equal a training row in all of these columns."""
    ids = row_ids(record, rows)
    # Rows are numbered in the order in which they first occur.
    return int((ids[first_test_row:] <= ids[:first_test_row].max()).sum())
