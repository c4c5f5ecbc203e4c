"""How one column, as the schema has read it, becomes features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ids_fs.arrays import Floats, Ints
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.schema.formats import ColumnFormat, Kind
from ids_fs.errors import InputError

LARGEST = 1e30
"""Numbers are clipped to this size, at which float32 can still add them up."""
BLANK_LEVEL = ""
"""The key of the level that blank cells belong to."""


@dataclass(frozen=True)
class Rule:
    column: str
    kind: Kind
    names: tuple[str, ...]
    fill: float = 0.0
    levels: tuple[str, ...] = ()
    offset: float = 0.0
    """Taken from each number, so that float32 can tell large ones apart."""
    none_not_blank: bool = False
    """Whether the training rows had no blank, but had `None`, which pandas reads as one."""

    def write(self, column: Any, form: ColumnFormat, out: Floats) -> None:
        """Fill `out`, which is zero and has one row for each feature."""
        if self.kind == "category":
            if self.none_not_blank and "none" in self.levels and not form.optional:
                _refuse_lost_none(self.column, column)
            positions = _level_positions(column, self.levels, form)
            rows = np.flatnonzero(positions >= 0)
            out[positions[rows], rows] = 1
        elif self.kind == "presence":
            out[0] = form.present(column)
        else:
            (column - self.offset if self.offset else column).clip(-LARGEST, LARGEST, out=out[0])
            np.copyto(out[0], self.fill, where=np.isnan(out[0]))


def _refuse_lost_none(name: str, column: Column) -> None:
    """Columns that were read here are categorical or Arrow's, and their blanks are real."""
    if not isinstance(column.dtype, pd.CategoricalDtype | pd.ArrowDtype) and column.isna().any():
        raise InputError(
            f"In the training data {name!r} has the value 'None' and no blank, so these blanks may "
            "be that value. In pandas, read the file with keep_default_na=False, and give a real "
            "blank as empty text."
        )


def _level_positions(column: Column, levels: tuple[str, ...], form: ColumnFormat) -> Ints:
    """Each cell's position among the levels, or -1."""
    codes, texts = cells.distinct(column)
    position = {level: i for i, level in enumerate(levels)}
    # Most cells are a level's key but for their letter case, and need no interpreting.
    needs_respelling = form.case_sensitive or form.base == 16 or form.decimal == ","
    keys = pc.utf8_lower(form.respell(texts) if needs_respelling else texts).to_pylist()
    if any(key not in position and key != "-" for key in keys):
        keys = cells.interpret(form.respell(texts))[0].to_pylist()
    found = [position.get(BLANK_LEVEL if key in (None, "-") else key, -1) for key in keys]
    positions: Ints = cells.spread(np.array(found, np.int8), codes, position.get(BLANK_LEVEL, -1))
    return positions
