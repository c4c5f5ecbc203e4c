"""What each cell of a required column comes to, as tables that both formats are written from.

A cell comes to one value: its number, its position among the levels, or 1 if it is present.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.data import cells
from ids_fs.data.encoding import FlowEncoder
from ids_fs.data.schema.formats import FALSE, TRUE, ColumnFormat
from ids_fs.errors import InputError

UNSEEN = -1
"""The position of a level that the detector does not know."""
NO_ANSWER = "?"
"""Stands for the class of a flow that an export cannot read. It is a blank, so no class's name."""
_SURROGATES = range(0xD800, 0xE000)
_LAST_FOLDED = 0x2FFFF


@dataclass(frozen=True)
class InputColumn:
    name: str
    form: ColumnFormat
    first_feature: int
    levels: tuple[str, ...] = ()
    fill: float = 0.0
    offset: float = 0.0
    blank: float = math.nan
    """The value of a blank cell."""
    other: float = math.nan
    """The value of a cell that is in neither table. A numeric column has none."""
    words: Mapping[str, float] = field(default_factory=dict)
    """Values by a cell's key, which is its tidied text in small letters."""
    numbers: Mapping[float, float] = field(default_factory=dict)
    """Values by a cell's number, in a column that is not numeric."""

    @property
    def is_numeric(self) -> bool:
        return self.form.kind == "numeric"

    @property
    def onnx_type(self) -> type:
        """A double where float32 would merge numbers that the detector tells apart."""
        if not self.is_numeric:
            return object
        return np.float64 if self.offset else np.float32

    @property
    def width(self) -> int:
        """How many features it gives."""
        return len(self.levels) or 1

    def spelled(self, key: str) -> str:
        """A cell with this key. Where letter case counts, a key marks small letters with `<`."""
        if not self.form.case_sensitive:
            return key
        return re.sub("<([a-z])|[a-z]", lambda found: found[1] or found[0].upper(), key)


def input_columns(encoder: FlowEncoder) -> list[InputColumn]:
    columns, first_feature = [], 0
    for rule in encoder.rules_:
        form = encoder.schema_.columns[rule.column]
        if form.kind == "time":
            raise InputError(
                f"An export cannot read dates, and the detector needs those in {rule.column!r}. "
                "Make the run again without keeping that column."
            )
        column = InputColumn(rule.column, form, first_feature, rule.levels, rule.fill, rule.offset)
        columns.append(_with_flag_words(_with_tables(column)))
        first_feature += column.width
    return columns


def _with_tables(column: InputColumn) -> InputColumn:
    if column.is_numeric:
        return replace(column, words=dict.fromkeys(("none", *column.form.blanks), math.nan))
    if column.form.kind == "presence":
        return replace(column, blank=0, other=1, numbers={0.0: 0})
    blank, words, numbers = UNSEEN, {}, {}
    level_numbers = cells.interpret(pa.array(column.levels, pa.string()))[1].tolist()
    for position, (level, number) in enumerate(zip(column.levels, level_numbers, strict=True)):
        if not level:
            blank = position
        elif math.isnan(number):
            words[level] = position
        else:
            numbers[number] = position
    return replace(column, blank=blank, other=UNSEEN, words=words, numbers=numbers)


def _with_flag_words(column: InputColumn) -> InputColumn:
    if not column.form.flag or column.form.base == 16:
        return column
    true, false = 1.0, 0.0
    if not column.is_numeric:
        true, false = (column.words.get(key, column.other) for key in "tf")
    words = dict.fromkeys(TRUE, true) | dict.fromkeys(FALSE, false)
    numbers = {} if column.is_numeric else {**column.numbers, 1.0: true, 0.0: false}
    return replace(column, words={**column.words, **words}, numbers=numbers)


def folds_into(keys: Iterable[str]) -> dict[str, str]:
    """The characters beyond ASCII that, in a cell's key, become ASCII or part of these keys."""
    alphabet = set("".join(keys))
    return {
        character: folded
        for character, folded in _folds().items()
        if all(part.isascii() or part in alphabet for part in folded)
    }


def combining_marks(keys: Iterable[str]) -> list[str]:
    """The marks with which a cell may spell one of these keys in parts, as `e` and an accent.

    Only Unicode's tables would tell which key such a cell has, so an export gives no answer.
    """
    alphabet = set("".join(keys))
    letters = alphabet | set(folds_into(alphabet))
    marks = {part for letter in letters for part in unicodedata.normalize("NFD", letter)[1:]}
    marks |= set(filter(unicodedata.combining, alphabet))
    holders = {character for character, folded in _folds().items() if marks & set(folded)}
    return sorted(marks | {holder for holder in holders if _folds()[holder][0] in alphabet | marks})


@cache
def _folds() -> dict[str, str]:
    """Asks the reader itself, so that an export follows the same Unicode tables."""
    characters = [chr(code) for code in range(128, _LAST_FOLDED) if code not in _SURROGATES]
    # The digits keep a space from being trimmed.
    keys = pc.utf8_lower(cells.tidy(pa.array([f"0{character}0" for character in characters])))
    pairs = zip(characters, keys.to_pylist(), strict=True)
    return {character: key[1:-1] for character, key in pairs if key[1:-1] != character}
