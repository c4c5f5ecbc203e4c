"""Names for a table's columns, and the rows that are names instead of flows."""

import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.arrays import Ints, Mask
from ids_fs.data import cells
from ids_fs.data.cells import Arrow
from ids_fs.data.reading.names import name_key
from ids_fs.data.reading.parsing.layout import NUMBER_CELL
from ids_fs.data.schema.kinds import Values
from ids_fs.data.schema.profile import Profile
from ids_fs.errors import InputError

_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalpha())
_IN_NUMBERS = b"0123456789.,+-eE "
_SEARCHED_COLUMNS = 3


def header_among_rows(columns: list[Arrow]) -> list[str] | None:
    """The header of a file that was sorted or shuffled with it: names in all numeric columns."""
    numeric = (column for column in columns if cells.is_string(column) and _starts_numeric(column))
    rows, checked = np.arange(len(columns[0])), 0
    for column in numeric:
        if not any(part.translate(None, _NOT_LETTERS) for part in cells.text_bytes(column)):
            return None
        rows = rows[cells.matches(column.take(rows) if checked else column, r"^\W*[A-Za-z]")]
        checked += 1
        if not len(rows):
            return None
    if checked < 2:
        return None
    names = [str(column[int(rows[0])].as_py() or "") for column in columns]
    return names if len(set(cells.keys_of(names)) - {None}) >= max(len(names) - 1, 2) else None


def repeats_header(header: list[str], columns: list[Arrow]) -> Mask:
    """The rows in which two named columns both hold their own names."""
    named = [(name, column) for name, column in zip(header, columns, strict=True) if name]
    repeats = np.full(len(columns[0]), bool(named))
    for name, column in named[:-3:-1]:
        if not repeats.any() or not _may_spell(name_key(name), column):
            return np.zeros_like(repeats)
        texts = cells.as_text(column if repeats.all() else column.filter(repeats))
        spelled = r"(?i)^[\W_]*" + r"[\W_]*".join(rf"\x{{{ord(c):x}}}" for c in name_key(name))
        repeats[repeats] = cells.matches(texts, spelled + r"\W*$")
    return repeats


def refuse_other_header(name: str, header: list[str], columns: list[Arrow]) -> None:
    """Refuse a row that has most of the header's names, but not each in its own place."""
    rows = _may_be_headers(header, columns)
    if not len(rows):
        return
    own = _keys(pa.array(header, pa.string()))
    shared, differs = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    for key, column in zip(own, columns, strict=True):
        keys = _keys(column.take(rows))
        shared += np.asarray(pc.is_in(keys, own, skip_nulls=True))
        differs |= np.asarray(pc.not_equal(keys, key).fill_null(False))
    if len(others := rows[differs & (shared >= _least_shared(header))]):
        line = ", ".join(column[int(others[0])].as_py() or "" for column in columns)
        raise _header_changes(name, line)


def refuse_broken_header(name: str, header: list[str], broken: Iterable[str]) -> None:
    """Refuse such a row among the lines that have another number of cells."""
    own = set(map(name_key, header)) - {""}
    for line in (line for line in broken if not NUMBER_CELL.search(line.encode())):
        names = re.split(r"[\t;|,]", line)
        if len(own.intersection(map(name_key, names))) >= _least_shared(header):
            raise _header_changes(name, ", ".join(names))


def _least_shared(header: list[str]) -> float:
    """How many of a header's names make another line a header too."""
    return max(2, len(header) / 2)


def _header_changes(name: str, line: str) -> InputError:
    return InputError(
        f"The header of {name} changes at the line {line[:200]!r}, so the later rows have "
        "other columns, or another order. Give the files that were joined into it one by "
        "one, or in a folder."
    )


def _may_be_headers(header: list[str], columns: list[Arrow]) -> Ints:
    """The rows with a name in one of a few columns. One of numbers alone ends the search."""
    named = [column for name, column in zip(header, columns, strict=True) if name]
    none = np.zeros(0, np.intp)
    if len(columns[0]) < 2 or not all(map(cells.is_string, named)):
        return none
    for column in islice(filter(_starts_numeric, named), _SEARCHED_COLUMNS):
        if not any(part.translate(None, _IN_NUMBERS) for part in cells.text_bytes(column)):
            return none
    own, found = _keys(pa.array(header, pa.string())), np.zeros(len(columns[0]), bool)
    for codes, texts in map(cells.distinct, named[:_SEARCHED_COLUMNS]):
        is_name = np.asarray(pc.is_in(_keys(texts), own, skip_nulls=True))
        found |= cells.spread(is_name, codes, False)
    return np.flatnonzero(found)


def _keys(texts: Arrow) -> Arrow:
    """Much as `name_key`, for a whole column. A text without letters or digits gives null."""
    keys = pc.replace_substring_regex(pc.utf8_lower(cells.as_text(texts)), r"[^\pL\pN]+", "")
    return pc.if_else(pc.equal(keys, ""), None, keys)


def known_header(columns: list[Arrow], profiles: Iterable[Profile]) -> list[str] | None:
    """The names of a profile that has numbers and words where these columns have them."""
    for profile in profiles:
        for names in profile.headers():
            if len(names) == len(columns) and _has_shape(columns, profile, names):
                return names
    return None


def _may_spell(key: str, column: Arrow) -> bool:
    """A quick look at the bytes, which spares most columns the search of each cell."""
    letters = key.encode().translate(None, _NOT_LETTERS)
    parts = (part.translate(None, _NOT_LETTERS).lower() for part in cells.text_bytes(column))
    return any(letters in part for part in parts)


def _has_shape(columns: list[Arrow], profile: Profile, names: list[str]) -> bool:
    roles = profile.roles_of(names)
    words = [
        roles.get(name)
        for name, column in zip(names, columns, strict=True)
        if not pa.types.is_primitive(column.type)
        and cells.plain_numbers(column[:200]) is None
        and not Values.of(column[:200]).are_numbers()
    ]
    return words.count("category") > 1 and "numeric" not in words


def _starts_numeric(column: Arrow) -> bool:
    first = column[:100].drop_null()
    return len(first) > 2 and bool(cells.matches(first, r"^\s*[+-]?[\d.,]+\s*$").mean() > 0.6)
