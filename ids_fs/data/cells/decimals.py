"""Decimal commas and thousands separators.

Most numbers can be read in only one way: `0,5`, `1.234,5`, `1,234.5`. A number such as `2.500` or
`2,500` needs the decimal mark, which is learned from the training files and then stays fixed.
"""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ids_fs.data import cells
from ids_fs.data.cells import Arrow

CUSTOMARY = {",": ".", ";": ","}
"""The decimal mark that usually goes with a separator."""
OTHER = {".": ",", ",": "."}
_SPACES = r" '\x{a0}\x{202f}\x{2019}"
_EITHER = r"^\s*[+\x{2212}-]?[1-9]\d{0,2}[.,]\d{3}\s*$"
_FOUR_PARTS = r"^\d+(\.\d+){3}$"


def _number(decimal: str) -> str:
    whole = rf"(\d*|[1-9]\d{{0,2}}([{OTHER[decimal]}{_SPACES}]\d{{3}})+)"
    return rf"^\s*[+\x{{2212}}-]?{whole}([{decimal}]\d+)?([eE][+-]?\d+| ?%| [kKmMgG])?\s*$"


_NUMBER = {mark: _number(mark) for mark in OTHER}


def with_points(texts: Arrow, decimal: str) -> Arrow:
    """Texts with their numbers spelled as `1234.5`. The mark decides those that need it."""
    if decimal == "." and not may_hold(",", texts):
        return texts
    own = cells.matches(texts, _NUMBER[decimal])
    other = ~own & cells.matches(texts, _NUMBER[OTHER[decimal]]) & cells.matches(texts, ",")
    for chosen, mark in ((own, decimal), (other, OTHER[decimal])):
        if chosen.any():
            plain = pc.replace_substring(pc.replace_substring(texts, OTHER[mark], ""), ",", ".")
            texts = pc.if_else(chosen, plain, texts)
    return texts


def with_other_mark(column: Arrow, decimal: str) -> Arrow:
    """A raw column of a file with this decimal mark, as a file with the other one spells it."""
    if not cells.holds_text(column):
        return column
    codes, texts = cells.distinct(column)
    if holds_addresses(texts):
        return column
    swapped = texts
    for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
        swapped = pc.replace_substring(swapped, old, new)
    texts = pc.if_else(cells.matches(texts, _NUMBER[decimal]), swapped, texts)
    return texts.take(pa.array(codes, mask=codes < 0))


def holds_addresses(texts: Arrow) -> bool:
    """Whether `192.168.100.200` is an address here. Among numbers, some have fewer points."""
    addresses = cells.matches(texts, _FOUR_PARTS)
    if not addresses.any():
        return False
    numbers = cells.matches(texts, _NUMBER[","]) & cells.matches(texts, "[.,]") & ~addresses
    return bool(addresses.sum() >= numbers.sum())


def may_hold(mark: str, column: Arrow) -> bool:
    """Whether a raw column may hold a character. It is quick, as it looks only at the bytes."""
    return any(mark.encode() in part for part in cells.text_bytes(column))


def has_commas(columns: Iterable[Arrow]) -> bool:
    """Whether any number is written with a comma."""
    suspects = (column for column in columns if may_hold(",", column))
    return any(len(_numbers_with(",", cells.distinct(column)[1])) for column in suspects)


def mark_of(column: Arrow) -> str | None:
    """The decimal mark of most of a column's numbers that leave no doubt."""
    lead = 0
    for texts in (_numbers_with(",", column), _numbers_with(".", column[:20_000])):
        if len(texts):
            telling = texts.filter(~cells.matches(texts, f"{_EITHER}|{_FOUR_PARTS}"))[:1000]
            lead += int(cells.matches(telling, _NUMBER[","]).sum())
            lead -= int(cells.matches(telling, _NUMBER["."]).sum())
    return None if lead == 0 else "," if lead > 0 else "."


def prevailing(marks: Iterable[str | None], separator: str = "") -> str | None:
    """The decimal mark of a table whose columns show these.

    Both may show, as versions have points and lists have commas. Then the separator decides.
    """
    shown = [mark for mark in marks if mark]
    if len(set(shown)) > 1 and separator in CUSTOMARY:
        return CUSTOMARY[separator]
    return max(sorted(shown, reverse=True), key=shown.count, default=None)


def doubtful_number(columns: Iterable[Arrow], marks: str = ".,") -> str | None:
    """A number whose value depends on the decimal mark, if there is one."""
    for column in filter(cells.holds_text, columns):
        texts = cells.as_text(column)
        found = texts.filter(cells.matches(texts, _EITHER.replace("[.,]", f"[{marks}]")))
        if len(found):
            return str(found[0].as_py()).strip()
    return None


def _numbers_with(mark: str, column: Arrow) -> Arrow:
    if not may_hold(mark, column):
        return pa.array([], pa.string())
    texts = cells.as_text(column)
    found = texts.filter(pc.match_substring(texts, mark))
    return found.filter(cells.matches(found, "|".join(_NUMBER.values())))
