"""The sheets of an Excel workbook, as text that is then read like any other table."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from ids_fs.data.reading import limits
from ids_fs.errors import InputError


def sheets_as_csv(name: str, stream: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """The name and the cells of each visible sheet."""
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
    text = io.StringIO()
    csv.writer(text).writerows([*row, *[None] * (width - len(row))] for row in table)
    return text.getvalue().encode()
