"""The encoder as ONNX nodes. ONNX cannot tidy text, so a pattern matches each word's spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from onnx.numpy_helper import from_array

from ids_fs.data.cells import BLANKS, FULL_WIDTH
from ids_fs.data.encoding import LARGEST
from ids_fs.jobs.deploy.export.columns import InputColumn, combining_marks, folds_into
from ids_fs.jobs.deploy.export.onnx_graph import Graph

_UNREADABLE = -2.0
"""Below the value of any cell of a text column."""
_HEX = "[0-9a-fA-F]{1,16}"
_EXPONENT = r"([eE][+-]?\d{1,2})?"
_OUT_OF_RANGE = r".*[eE].?\d{3}.*|.{200,}"
_ZERO = r"[^1-9]*0[^1-9]*([eE].*)?"


def add_encoder(graph: Graph, columns: Sequence[InputColumn]) -> tuple[str, str | None]:
    """The features; and, if any column is text, which flows have a cell that cannot be read."""
    features, texts = [], []
    for column in columns:
        if column.is_numeric:
            features.append(_numeric_feature(graph, column))
            continue
        texts.append(_values(graph, column))
        positions = np.arange(len(column.levels), dtype=float) if column.levels else 1.0
        features.append(graph.cast(graph.op("Equal", texts[-1], positions), np.float32))
    unreadable = None
    if texts:
        lowest = graph.op("Reshape", graph.op("Min", *texts), [-1])
        unreadable = graph.op("Equal", lowest, _UNREADABLE)
    return graph.op("Concat", *features, axis=1), unreadable


def _numeric_feature(graph: Graph, column: InputColumn) -> str:
    number, dtype = column.name, column.onnx_type
    is_finite = graph.op("Less", graph.op("Abs", number), dtype(np.inf))
    if column.offset:
        number = graph.op("Sub", number, column.offset)
    clipped = graph.op("Clip", number, dtype(-LARGEST), dtype(LARGEST))
    filled = graph.op("Where", is_finite, clipped, dtype(column.fill))
    return graph.cast(filled, np.float32) if column.offset else filled


def _values(graph: Graph, column: InputColumn) -> str:
    """Each cell's value. The patterns see each distinct text once, and a later one wins."""
    texts, _, places = graph.ops("Unique", 3, column.name)
    patterns = _Patterns([*BLANKS, *column.words])

    def matches(pattern: str) -> str:
        return graph.op("RegexFullMatch", texts, pattern=f"(?s){pattern}")

    # A number in a spelling that Cast cannot read gets no answer, if its value could matter.
    matters = _OUT_OF_RANGE
    if column.numbers:
        matters += "|" + (f".*{_HEX}.*" if column.levels else _ZERO)
    unsure = graph.op("And", matches(patterns.any_number(column)), matches(matters))
    unsure = graph.op("Or", unsure, matches(patterns.full_width_number()))
    if column.levels:
        marks = _one_of(combining_marks(column.words))
        unsure = graph.op("Or", unsure, matches(f".*{marks}.*"))
    values = graph.op("Where", unsure, _UNREADABLE, float(column.other))

    if column.numbers:
        is_plain = matches(_plain_number(column))
        plain = graph.op("Where", is_plain, texts, graph.constant("0"))
        if column.form.base == 16:
            plain = graph.op("StringConcat", graph.constant("0x"), plain)
        found = graph.op(
            "LabelEncoder",
            graph.cast(plain, np.float64),
            domain="ai.onnx.ml",
            **_lookup(column.numbers, column.other),
        )
        values = graph.op("Where", is_plain, found, values)

    spellings = defaultdict(list)
    for key, value in column.words.items():
        spellings[value].append(patterns.word(key, column.form.case_sensitive))
    for key, number in (("true", 1), ("false", 0)):
        if number in column.numbers:
            spellings[column.numbers[number]].append(patterns.word(key))
    blanks = (column.blank, list(map(patterns.word, BLANKS)))
    for value, choices in (*spellings.items(), blanks):
        values = graph.op("Where", matches(patterns.padded(choices)), float(value), values)
    return graph.op("Reshape", graph.op("Gather", values, places), [-1, 1])


def _lookup(values: Mapping[float, float], default: float) -> dict[str, object]:
    arrays = {"keys": list(values), "values": list(values.values()), "default": [default]}
    return {f"{name}_tensor": from_array(np.array(array, float)) for name, array in arrays.items()}


def _plain_number(column: InputColumn) -> str:
    """What ONNX's Cast reads as the detector does, and never finds out of range."""
    if column.form.base == 16:
        return _HEX
    decimal = rf"(\d{{1,40}}\.?\d{{0,40}}|\.\d{{1,40}}){_EXPONENT}"
    if column.form.decimal == ",":
        decimal = r"\d{1,40}"
    return f" *([+-]?{decimal}|0[xX]{_HEX}) *"


class _Patterns:
    """Regular expressions, in RE2's syntax, for the cells that have one of some keys."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._folds = folds_into(keys)
        self._space = _one_of([*map(chr, range(33)), *self._spellings(" ")])

    def padded(self, choices: Iterable[str]) -> str:
        return f"{self._space}*({'|'.join(choices)}){self._space}*"

    def word(self, key: str, by_case: bool = False) -> str:
        """With `by_case`, the key has a `<` before each letter that was small."""
        parts = re.findall("<+[a-z]|." if by_case else ".", key, re.DOTALL)
        return "".join(self._part(part, by_case) for part in parts)

    def any_number(self, column: InputColumn) -> str:
        """Every number that the detector reads, such as `1,5`, `1 500` or `2 k`, and a few more."""
        sign, space = f"(\\+|{self._part('-')})?", f"{self._space}+"
        unit = rf"([eE]{sign}\d+|({space})?%|{space}({'|'.join(map(self._part, 'kmg'))}))?"

        def whole(separator: str) -> str:
            return rf"(\d*|\d{{1,3}}(([{separator}'\x{{2019}}]|{space})\d{{3}})+)"

        with_comma = r"(,\d+)?" if column.form.decimal == "," else r",\d+"
        decimal = rf"{sign}({whole(',')}(\.\d*)?|{whole('.')}{with_comma}){unit}"
        prefix = "(0[xX])?" if column.form.base == 16 else "0[xX]"
        return self.padded([decimal, prefix + _HEX])

    def full_width_number(self) -> str:
        """Any text that may be a number once its full-width characters are plain ones."""
        plain = r"(?i:[\da-fxkmg.,%+'\x{2019}])"
        others = f"({FULL_WIDTH}|{plain}|{self._space}|{self._part('-')})*"
        return others + FULL_WIDTH + others

    def _part(self, part: str, by_case: bool = False) -> str:
        if part == " ":
            return f"{self._space}+"
        marks, character = part[:-1], part[-1]
        other_spellings = self._spellings(character)
        if len(marks) == 1:  # The detector takes a `<` before a small letter for its own.
            return f"(<?{character}|<{_one_of(other_spellings)})"
        as_it_is = not (by_case and "a" <= character <= "z") or marks
        return marks + _one_of(other_spellings + [character] * bool(as_it_is))

    def _spellings(self, character: str) -> list[str]:
        capital = [character.upper()] if "a" <= character <= "z" else []
        return capital + [each for each, folded in self._folds.items() if folded == character]


def _one_of(characters: Iterable[str]) -> str:
    listed = "".join(c if c.isascii() and c.isalnum() else rf"\x{{{ord(c):x}}}" for c in characters)
    return f"[{listed}]"
