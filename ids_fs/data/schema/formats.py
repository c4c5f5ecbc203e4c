"""How the cells of one column are read. Stored models carry this module.

A format is plain data, and reads each cell without a look at any other. Reading a column that it
has already read changes nothing.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column, decimals
from ids_fs.data.schema import times
from ids_fs.data.schema.unreadable import Unreadable
from ids_fs.errors import InputError

Kind = Literal["numeric", "category", "presence", "time"]
"""How a column is encoded. `time` is for dates written as text, and only if the user keeps them."""

TRUE, FALSE = ("t", "true", "y", "yes", "1"), ("f", "false", "n", "no", "0")
_HEX = r"(?i)^\s*([0-9a-f]{1,16})\s*$"


@dataclass(frozen=True)
class ColumnFormat:
    kind: Kind = "numeric"
    aliases: tuple[str, ...] = ()
    """Other names of the column."""
    optional: bool = False
    """Whether flows may lack the column, as their exporter leaves out what is unset."""
    absent: Literal["missing", "zero"] = "missing"
    """What a blank number means."""
    blanks: tuple[str, ...] = ()
    """Words that stood for a missing number in training, beside the usual ones."""
    decimal: str = "."
    grouped: bool = False
    """Whether the numbers are whole, and written with points between the thousands."""
    base: int = 10
    flag: bool = False
    """Whether the cells are true or false, in any spelling."""
    case_sensitive: bool = False
    day_first: bool | None = None
    """The order in a date such as 01/02/2024. None leaves it to the dates at hand."""

    def blank_is_zero(self, missing: str) -> bool:
        """Whether this column's blanks mean zero, or all do by the dataset's rule, `missing`."""
        return "zero" in (self.absent, missing)

    def respell(self, texts: Arrow) -> Arrow:
        """Texts in the spelling that `cells.interpret` reads."""
        if self.base == 16:
            return pc.replace_substring_regex(texts, _HEX, r"0x\1")
        if self.flag:
            true, false = ("1", "0") if self.kind == "numeric" else ("T", "F")
            keys = cells.interpret(texts)[0]
            texts = pc.if_else(pc.is_in(keys, pa.array(TRUE)), true, texts)
            return pc.if_else(pc.is_in(keys, pa.array(FALSE)), false, texts)
        if self.case_sensitive:
            # A small `d` is written `<d`, which no later change of case can lose.
            marked = pc.replace_substring_regex(texts, "<?([a-z])", r"<\1")
            keys, numbers = cells.interpret(texts)
            return pc.if_else(np.asarray(keys.is_valid()) & np.isnan(numbers), marked, texts)
        return decimals.with_points(texts, self.decimal)

    def distinct(self, column: "Arrow | Column") -> tuple[Ints, Arrow]:
        """Each cell's position among the distinct cells, and those cells respelled."""
        codes, texts = cells.distinct(column)
        return codes, self.respell(texts)

    def clean(self, column: Arrow) -> Column:
        """The clean form of a raw column. Text among numbers is still there."""
        if (numbers := self.plain_numbers(column)) is not None:
            return pd.Series(numbers, copy=False)
        return cells.clean(*self.distinct(column), none_is_blank=self.kind == "numeric")

    def plain_numbers(self, column: Arrow) -> Floats | None:
        """A raw column's numbers, if it has nothing else and they need no respelling."""
        needs_respelling = self.base == 16 or self.decimal == "," or self.flag
        if needs_respelling and (cells.holds_text(column) or self.kind != "numeric"):
            return None
        return cells.plain_numbers(column)

    def present(self, column: "Arrow | Column") -> Mask:
        """Which cells hold something. Exporters write `0` for an absent text, too."""
        codes, texts = self.distinct(column)
        keys, numbers = cells.interpret(texts)
        present: Mask = cells.spread(np.asarray(keys.is_valid()) & (numbers != 0), codes, False)
        return present

    def numbers(self, name: str, column: "Arrow | Column") -> tuple[Floats, Unreadable | None]:
        """The numbers or the times, with NaN for the cells that are blank or cannot be read."""
        if isinstance(column, pd.Series) and cells.is_plain(column):
            return self._checked(name, cells.as_numbers(column), column.dtype.kind in "iu"), None
        raw = cells.to_arrow(column)
        if (numbers := self.plain_numbers(raw)) is not None:
            return self._checked(name, numbers, pa.types.is_integer(raw.type)), None
        if self.decimal == "," and isinstance(column, pd.Series) and column.dtype == object:
            # Beside text, a float has become text with a decimal point.
            is_float = np.array([isinstance(cell, float) for cell in column], bool)
            self._checked(name, np.asarray(column[is_float], np.float64), are_integers=False)
            raw = pc.if_else(is_float, pc.replace_substring(raw, ".", ","), raw)
        return self._read_texts(name, raw)

    def _read_texts(self, name: str, raw: Arrow) -> tuple[Floats, Unreadable | None]:
        codes, texts = cells.distinct(raw)
        keys, numbers = cells.interpret(self.respell(texts))
        if self.kind == "time":
            numbers = times.seconds_of(name, texts, self.day_first)
        filled = np.asarray(keys.is_valid())
        unread = filled & np.isnan(numbers)
        if unread.any():
            unread &= ~np.asarray(pc.is_in(keys, pa.array(["none", *self.blanks])))
        values: Floats = cells.spread(numbers, codes, np.nan)
        if not unread.any():
            return values, None
        counts = cells.count(codes, len(texts))[1:]
        example = texts[int(np.argmax(counts * unread))].as_py()
        return values, Unreadable(int(counts[unread].sum()), int(counts[filled].sum()), example)

    def check_hex(self, name: str, column: "Column | Arrow") -> None:
        """For flows that are known to be raw: pandas makes floats of `12` beside a blank."""
        if isinstance(column, pd.Series) and cells.is_plain(column):
            self._checked(name, cells.as_numbers(column), are_integers=True)

    def _checked(self, name: str, numbers: Floats, are_integers: bool) -> Floats:
        """Refuse numbers that another program has made of this column's text, and got wrong."""
        if self.base == 16 and are_integers and (numbers > 9).any():
            cause = "is hexadecimal, and a number such as 12 may stand for 12 or for 18"
        elif self.grouped and (numbers % 1 > 0).any():
            cause = "has whole numbers written as 2.500, but these cells have fractions"
        else:
            return numbers
        raise InputError(
            f"In the training data {name!r} {cause}. Give its cells as text, spelled as they were "
            "there: in pandas, read the file with dtype=str."
        )
