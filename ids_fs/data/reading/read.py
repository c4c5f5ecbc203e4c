"""Files and DataFrames as tables of raw columns, each read whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from ids_fs.data import cells
from ids_fs.data.cells import nested
from ids_fs.data.reading import files, limits
from ids_fs.data.reading.files import Origin
from ids_fs.data.reading.names import match_names, numbered_columns
from ids_fs.data.reading.parsing.parse import parse_joined
from ids_fs.data.reading.parsing.parsed import Parsed
from ids_fs.data.reading.table import Table, without_empty
from ids_fs.data.reading.tabulation import as_table
from ids_fs.errors import InputError

Source = pd.DataFrame | list[Path]
AnyOrigin = TypeVar("AnyOrigin", Origin, Origin | None)
Parts = list[tuple[Origin | None, Parsed]]
"""What was parsed of each file, sheet or member of an archive."""


def read(source: Source, layouts: Sequence[Sequence[str]]) -> list[Table]:
    """The tables of a source that have rows, or else its first."""
    return as_tables(parse_source(source), layouts)


def parse_source(source: Source) -> Parts:
    """The raw columns of each table in a source."""
    try:
        return _parse(source)
    except MemoryError:
        raise InputError(
            "The data does not fit in this machine's memory: reading takes about five times the "
            "size of the text. Use a sample of it."
        ) from None


def as_tables(
    found: Parts, layouts: Sequence[Sequence[str]], *, every_row: bool = False
) -> list[Table]:
    """What was parsed, as tables. With `every_row`, a broken row is an error.

    A table without a header takes the first of `layouts` that has its width.
    """
    found, notes = without_other_sheets(found)
    with_rows = [(origin, parsed) for origin, parsed in found if len(parsed) or parsed.broken]
    # The later parts of a file that was split have no header.
    layouts = [*(parsed.header for _, parsed in found if parsed.header), *layouts]
    tables = [as_table(*entry, layouts, every_row) for entry in with_rows or found[:1]]
    tables[0].notes += notes
    return without_empty(tables)


def _parse(source: Source) -> Parts:
    if isinstance(source, pd.DataFrame):
        return [(None, _from_frame(source))]
    found: Parts = []
    rows = 0
    for path in source:
        for origin, data in files.contents(path):
            parts = parse_joined(origin.name, data)
            del data
            for parsed in parts:
                rows += len(parsed)
                limits.check_shape("The data" if found else origin.name, rows, len(parsed.columns))
                found.append((origin, parsed))
    return found


def _from_frame(frame: pd.DataFrame) -> Parsed:
    limits.check_shape("The DataFrame", *frame.shape)
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    if frame.columns.dtype.kind == "i" and pd.RangeIndex(frame.shape[1]).isin(frame.columns).all():
        frame = frame.sort_index(axis="columns")  # Such numbers are the columns' places.
    columns = [cells.to_arrow(column) for _, column in frame.items()]
    table = nested.flatten(pa.table(columns, [str(name) for name in frame.columns]))
    header = None if frame.columns.dtype.kind == "i" else table.column_names
    return Parsed("The DataFrame", header, table.columns)


def without_other_sheets(
    found: list[tuple[AnyOrigin, Parsed]],
) -> tuple[list[tuple[AnyOrigin, Parsed]], list[str]]:
    """Leave out a workbook's sheets of notes, which lack the columns of the largest table."""
    largest = max((parsed for _, parsed in found), key=lambda p: len(p) * len(p.columns))
    names = largest.header or numbered_columns(len(largest.columns))
    kept, notes = [], []
    for origin, parsed in found:
        shared = match_names(names, parsed.header or numbered_columns(len(parsed.columns)))
        if not (origin and origin.is_sheet) or 2 * len(shared) >= len(names):
            kept.append((origin, parsed))
        elif len(parsed):
            notes.append(f"Left out the sheet {parsed.name}, which has other columns.")
    return kept, notes
