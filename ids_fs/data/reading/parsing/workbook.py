"""The sheets of an Excel workbook, as text that is then read like any other table."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa

from ids_fs.data.cells import decimals
from ids_fs.data.reading import limits
from ids_fs.errors import InputError


def sheets_as_csv(name: str, stream: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """The name and the cells of each visible sheet. Its numbers have decimal points."""
    from openpyxl import load_workbook

    try:
        # It warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = load_workbook(stream, read_only=True, data_only=True)
            sheets: list[Any] = [s for s in book.worksheets if s.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # Some programs state them wrongly.
            texts = [(sheet.title, _as_csv(name, sheet.values)) for sheet in sheets]
    except InputError:
        raise
    except (KeyError, ParseError, TypeError, ValueError) as error:
        raise InputError(f"{name} is a damaged workbook ({error}). Save it again.") from None
    yield from texts


def _as_csv(name: str, rows: Iterable[tuple[Any, ...]]) -> bytes:
    table, width = [], 0
    for row in rows:
        filled = max((i + 1 for i, cell in enumerate(row) if cell is not None), default=0)
        width = max(width, filled)
        table.append(row[:filled])
        limits.check_shape(name, len(table) - 1, width)
    while table and not table[-1]:
        table.pop()
    columns = _with_decimal_points(list(zip_longest(*table)))
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue().encode()


def _with_decimal_points(columns: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    """Numbers that were stored as text may have decimal commas, as the others never have."""
    texts = [
        pa.array([cell if isinstance(cell, str) else None for cell in column], pa.string())
        for column in columns
    ]
    if decimals.prevailing(map(decimals.mark_of, texts), ",") != ",":
        return columns
    respelled = (decimals.with_other_mark(column, ",").to_pylist() for column in texts)
    return [
        [text or cell for text, cell in zip(new, old, strict=True)]
        for new, old in zip(respelled, columns, strict=True)
    ]
