"""Clean columns: float64 with NaN for blanks, or categorical with one spelling for each value."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.data.cells.arrow import (
    Arrow,
    Column,
    count,
    distinct,
    finite,
    plain_numbers,
    spread,
    stack_texts,
    to_arrow,
)
from ids_fs.data.cells.meaning import interpret, tidy


def clean(codes: Ints, texts: Arrow, *, none_is_blank: bool = False) -> Column:
    """The clean form of a column, given as `distinct` gives it."""
    keys, numbers = interpret(texts)
    is_number = ~np.isnan(numbers)
    words = pc.drop_null(keys.filter(pa.array(~is_number)))
    if not len(words) or (none_is_blank and pc.all(pc.equal(words, "none")).as_py()):
        return pd.Series(spread(numbers, codes, np.nan), copy=False)
    spellings = pc.if_else(pa.array(is_number), keys, tidy(texts))
    return merge_spellings(codes, keys, spellings)


def stack(parts: list[Column]) -> Column:
    """Clean columns one under the other."""
    if not any(map(is_text, parts)):
        return pd.concat(parts, ignore_index=True)
    return clean(*distinct(stack_texts([to_arrow(part) for part in parts])))


def as_numbers(column: Column) -> Floats:
    """A clean column's numbers, with NaN for blanks, infinities and text."""
    if is_plain(column):
        return finite(column.to_numpy(np.float64))
    if not is_text(column) and (numbers := plain_numbers(to_arrow(column))) is not None:
        return numbers
    codes, texts = distinct(column)
    numbers = spread(interpret(texts)[1], codes, np.nan)
    return np.asarray(numbers)


def is_plain(column: Column) -> bool:
    """Whether a column is a NumPy array of numbers."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub"


def is_blank(column: Column) -> Mask:
    """Which cells of a clean column are missing."""
    return np.asarray(column.array.isna())


def raw_blanks(column: Arrow) -> Mask:
    """Which cells of a raw column are missing."""
    if (numbers := plain_numbers(column)) is not None:
        return np.isnan(numbers)
    return is_blank(clean(*distinct(column)))


def comparable(column: Column) -> "Floats | Ints":
    """A clean column as numbers that are equal where its cells are."""
    values = column.array
    return values.codes if isinstance(values, pd.Categorical) else np.asarray(values)


def is_text(column: Column) -> bool:
    """Whether a clean column holds any text."""
    return isinstance(column.dtype, pd.CategoricalDtype)


def merge_spellings(codes: Ints, keys: Arrow, spellings: Arrow) -> Column:
    """Give the cells that share a key their commonest spelling."""
    groups, shared = distinct(keys)
    commonest_first = np.flatnonzero(groups >= 0)
    if len(commonest_first) > len(shared):
        counts = count(codes, len(keys))[1:][commonest_first]
        commonest_first = commonest_first[np.argsort(-counts, kind="stable")]
    _, first = np.unique(groups[commonest_first], return_index=True)
    levels = pd.Index(spellings.take(commonest_first[first]), dtype="str")
    return pd.Series(pd.Categorical.from_codes(spread(groups, codes, -1), levels, validate=False))
