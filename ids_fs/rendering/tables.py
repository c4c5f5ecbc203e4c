"""Tables for terminals, spreadsheets and notes, in which users' text stays text.

The escaping is our own, since pandas leaves characters such as `<`, `|` and `[` as they are.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|$&~]")


@dataclass(frozen=True, eq=False)
class ReportTable:
    shown: pd.DataFrame
    """As people read it."""
    exact: pd.DataFrame
    note: str = ""
    grouped: bool = False
    """Whether the first column of `shown` only sorts the rows into groups."""


def cell(value: Any, digits: int = 3) -> str:
    """A value as people read it: `0.954`, `211,043`, `yes`, `a, b`, or nothing if missing."""
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(cell(item, digits) for item in value)
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    return f"{value:z,.{digits}f}" if isinstance(value, Real) else str(value)


def numeric_columns(frame: pd.DataFrame) -> list[bool]:
    """Which columns hold numbers, and so align to the right."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def to_csv(frame: pd.DataFrame) -> str:
    """Full precision. Lists become JSON, and text that a spreadsheet would run gets a `'`."""
    safe = frame.apply(_csv_column).rename(columns=_csv_cell)
    # Only with this line ending is a lone carriage return in a cell quoted.
    return safe.to_csv(index=False, lineterminator="\r\n")


def csv_rows(table: pa.Table) -> bytes:
    """As `to_csv`, for many rows of numbers and text, and without the header."""
    safe = pa.table(list(map(_without_formulas, table.columns)), table.column_names)

    def written(quoting: str) -> bytes:
        out = pa.BufferOutputStream()
        csv.write_csv(safe, out, csv.WriteOptions(include_header=False, quoting_style=quoting))
        return bytes(out.getvalue())

    try:
        return written("none")
    except pa.ArrowInvalid:  # Arrow quotes all text or none of it.
        return written("needed")


def _without_formulas(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_string(column.type):
        return column
    is_formula = pc.and_not(
        pc.match_substring_regex(column, f"^({_FORMULA.pattern})"),
        pc.match_substring_regex(column, r"^-\d+(\.\d+)?$"),
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _csv_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column if column.dtype.kind in "biuf" else column.map(_csv_cell)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return json.dumps(list(value), ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_text(frame: pd.DataFrame) -> str:
    """Columns that align in a terminal."""
    lines = list(text_rows(frame))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in lines)


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def to_markdown(frame: pd.DataFrame) -> str:
    """A pipe table."""
    header, *body = (list(map(escape_markdown, row)) for row in text_rows(frame))
    rule = ["---:" if numeric else "---" for numeric in numeric_columns(frame)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def text_rows(frame: pd.DataFrame) -> Iterable[list[str]]:
    """The header and each row, with every cell on one line."""
    for row in (tuple(frame.columns), *frame.itertuples(index=False, name=None)):
        yield [" ".join(cell(value).split()) for value in row]
