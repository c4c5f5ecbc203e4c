"""Raw columns as Arrow arrays: their types, their distinct cells, and their plain numbers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.arrays import Floats, Ints, Mask

Arrow = Any
"""A pyarrow array, which has no type annotations."""
Column: TypeAlias = "pd.Series[Any]"
_DIGITS = re.compile(r"\s*[+-]?\.?\d[\d.]*([eE][+-]?\d+)?\s*")


def to_arrow(column: "Arrow | Column | pd.Index[Any]") -> Arrow:
    """A column as an Arrow array, as text if it mixes types."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        return column
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return pa.array(column.astype("str"), from_pandas=True)


def compact(cells: Arrow) -> Arrow:
    """A raw column of words with each distinct cell held once, which speeds up all later work."""
    if not is_string(cells):
        return cells
    first = cells[:1000].drop_null()[:16].to_pylist()
    return cells if first and all(map(_DIGITS.fullmatch, first)) else _encode(cells)


def stack_texts(parts: list[Arrow]) -> Arrow:
    """Arrow columns of any types one under the other, as text."""
    return pa.chunked_array([c for part in parts for c in chunks(as_text(part))], pa.string())


def chunks(cells: Arrow) -> list[Arrow]:
    return list(cells.chunks) if isinstance(cells, pa.ChunkedArray) else [cells]


def is_string(cells: Arrow) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def text_bytes(cells: Arrow) -> Iterator[bytes]:
    """A raw column's text run together, for a quick search. A slice also gives its parent's."""
    for part in chunks(cells) if holds_text(cells) else ():
        encoded = pa.types.is_dictionary(part.type)
        if (characters := (part.dictionary if encoded else part).buffers()[2]) is not None:
            yield characters.to_pybytes()


def holds_text(cells: Arrow) -> bool:
    """Whether a raw column's cells are still text, and not numbers, dates or lists."""
    if pa.types.is_dictionary(cells.type):
        return cells.type.value_type in (pa.string(), pa.large_string())
    return is_string(cells)


def distinct(cells: "Arrow | Column") -> tuple[Ints, Arrow]:
    """Each cell's position among the distinct cells (-1 for null), and those cells as text."""
    if isinstance(cells, pd.Series):
        values = cells.array
        if isinstance(values, pd.Categorical) and len(values.categories) <= len(values):
            return values.codes, as_text(_whole(to_arrow(values.categories)))
        cells = to_arrow(cells)
    if pa.types.is_null(cells.type):
        cells = as_text(cells)
    encoded = pa.types.is_dictionary(cells.type)
    cells = _whole(cells) if encoded else _encode(cells)
    codes, values = cells.indices.fill_null(-1).to_numpy(), cells.dictionary
    # The dictionary of a slice still holds the cells of the other rows.
    if encoded and (len(values) > len(codes) or not _uses_all(codes, len(values))):
        return distinct(cells.dictionary_decode())
    return codes, as_text(values)


def spread(values: Any, codes: Ints, blank: float) -> Any:
    """Give each row the value of its distinct cell."""
    return np.append(values, np.array(blank, values.dtype)).take(codes)


def count(codes: Ints, size: int) -> Ints:
    """How often null occurs, and then each distinct cell."""
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=size + 1)


def matches(texts: Arrow, pattern: str) -> Mask:
    """Which texts hold a match of an RE2 pattern."""
    found = pc.match_substring_regex(texts, pattern).fill_null(False)
    return np.asarray(found, dtype=bool)


def as_text(cells: Arrow) -> Arrow:
    """Any Arrow column as text."""
    return _flat(cells).cast(pa.string())


def _flat(cells: Arrow) -> Arrow:
    kind = cells.type
    if (
        pa.types.is_nested(kind)
        or pa.types.is_binary(kind)
        or isinstance(kind, pa.BaseExtensionType)
    ):
        return pa.array([str(cell) if cell else None for cell in cells.to_pylist()], pa.string())
    return cells


def _uses_all(codes: Ints, size: int) -> bool:
    # The first rows are often enough to tell.
    return any(count(part, size)[1:].all() for part in (codes[:1000], codes))


def _encode(cells: Arrow) -> Arrow:
    return _whole(pc.dictionary_encode(_flat(cells)))


def _whole(cells: Arrow) -> Arrow:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def finite(numbers: Floats) -> Floats:
    """Numbers with NaN in place of infinities."""
    infinite = np.isinf(numbers)
    return np.where(infinite, np.nan, numbers) if infinite.any() else numbers


def plain_numbers(cells: Arrow) -> Floats | None:
    """A raw column's numbers if Arrow can convert it by itself, which is quick; else None."""
    if pa.types.is_duration(cells.type):
        cells = pc.divide(cells.cast(pa.duration("ns")).cast(pa.int64()), 1e9)
    if pa.types.is_dictionary(cells.type):
        return None if holds_text(cells) else plain_numbers(_whole(cells).dictionary_decode())
    if pa.types.is_integer(cells.type):
        return np.asarray(cells).astype(np.float64, copy=False)
    numbers = _cast(cells)
    if numbers is None and is_string(cells) and _cast(_unpadded(cells[:64])) is not None:
        return _cast(_unpadded(cells))
    return numbers


def _unpadded(texts: Arrow) -> Arrow:
    return pc.ascii_trim_whitespace(texts)


def _cast(cells: Arrow) -> Floats | None:
    with suppress(pa.ArrowException):
        if len(cells) > 64:
            cells[:64].cast(pa.float64(), safe=False)  # A long cast that fails is slow.
        return finite(np.asarray(cells.cast(pa.float64(), safe=False)))
    return None
