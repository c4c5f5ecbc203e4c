"""Where a text table starts, what parts its cells, and what its columns are called."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, islice, tee

from ids_fs.data.cells import BLANKS
from ids_fs.data.labels.recognition import has_label_name
from ids_fs.data.reading.names import name_key
from ids_fs.errors import InputError

_DELIMITERS = "\t;|, "
LINE = re.compile(rb'(?:[^\r\n"]+|"[^"]{0,500}"(?![^,;|\t\r\n"])|")+')
"""A line, which may go on inside a quoted cell."""
NUMBER_CELL = re.compile(rb'(?:^|[\t;|, ])"?-?\d[\d.]*"?(?:[\t;|,]|$)')
"""A cell of a line that is a number, whatever the delimiter. Flows have one; headers do not."""
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"[+-]?\d[\d.,]*([eE][+-]?\d+)?|0[xX][\da-fA-F]+")
_ATTRIBUTE = re.compile(r"@attribute\s+(?:'([^']*)'|\"([^\"]*)\"|(\S+))", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[]?(%|#|[kmg]?i?(b|bit|byte)s?|[mnu\N{GREEK SMALL LETTER MU}]?(s|sec|second)s?|min|h|"
    r"[kmg]?[bp]ps|pkts?|packets?|count|n|unit|class|text|str|string|bool|(u?int|float)\d*|double|"
    r"octets?|(milli|micro|nano)seconds?|flows?|name|number|integer|real|numeric|continuous|"
    r"nominal|symbolic|categor(y|ical)|boolean|binary|object)"
    r"(/s)?[)\]]?"
)
_SAMPLE_LINES = 100
_LATER_ROWS = 12


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    header: list[str] | None
    start: int
    """The offset of the first row."""
    quote: str | None = '"'
    decimal: str | None = None
    """The decimal mark, if the format fixes it."""
    spaced: bool = False
    """Whether three spaces part cells too."""


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    end: int


def find_layout(name: str, data: bytes) -> Layout:
    """The layout of UTF-8 text: a Zeek log, an ARFF file, or delimited rows under any title."""
    found = islice(LINE.finditer(data), 3000)
    lines = (_Line(match[0].decode(), *match.span()) for match in found if match[0].strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    for line in sample:
        if line.text.startswith("#fields\t"):
            header = line.text.split("\t")[1:]
            return Layout("\t", len(header), header, line.end, quote=None, decimal=".")
        if line.text.lower().startswith("@relation"):
            return _arff_layout([*sample, *lines])
    rows = [line for line in sample if not line.text.startswith("#")]
    delimiter, width = _find_delimiter(rows)
    return _find_header(name, sample, delimiter, width)


def _arff_layout(lines: list[_Line]) -> Layout:
    header = ["".join(m.groups("")) for line in lines if (m := _ATTRIBUTE.match(line.text))]
    start = max(line.end for line in lines if line.text.startswith("@"))
    return Layout(",", len(header), header, start, quote="'", decimal=".")


def _find_delimiter(lines: list[_Line]) -> tuple[str, int]:
    """The delimiter that cuts the most lines into the same number of cells, and that number."""
    unquoted = [_QUOTED.sub("", line.text) for line in lines]
    votes: list[tuple[float, str, int]] = []
    for delimiter in _DELIMITERS:
        widths = Counter(text.count(delimiter) + 1 for text in unquoted)
        del widths[1]
        if widths and 2 * widths.total() >= len(lines) and (delimiter != " " or not votes):
            width = max(widths, key=lambda width: (widths[width], width))
            votes.append((widths[width] * (width - 1) ** 0.5, delimiter, width))
    return max(votes, key=lambda vote: vote[0], default=(0, ",", 1))[1:]


def split_cells(line: str, delimiter: str) -> list[str]:
    # The csv module refuses very long cells, and no name is that long.
    text = _QUOTED.sub(lambda cell: cell[0] if len(cell[0]) < 1000 else "text", line)
    if '"' not in text:
        return [cell.strip() for cell in text.split(delimiter)]
    row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _is_header(cells: list[str]) -> bool:
    """Whether cells are names. Numbers that count up are, as pandas writes them."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    counting = any(numbers == [str(i + first) for i in range(len(numbers))] for first in (0, 1))
    return len(numbers) <= len(cells) // 20 or (counting and len(numbers) > 2)


def _names_numbers(cells: list[str], row: list[str]) -> bool:
    """Whether words stand over half of a row's numbers, though some names are numbers too."""
    pairs = zip(cells, row, strict=False)
    over = [cell for cell, below in pairs if cell and _NUMBER.fullmatch(below)]
    return 2 * sum(map(is_word, over)) >= len(over) > 0


def is_word(cell: str) -> bool:
    return not _NUMBER.fullmatch(cell) and cell.casefold() not in BLANKS


def _is_heading(cells: list[str], later: list[list[str]]) -> bool:
    """Whether a line is a title or a header, and not a row like the later ones."""
    pairs = (pair for row in later for pair in zip(cells, row, strict=False))
    recurring = {cell for cell, below in pairs if cell == below and is_word(cell)}
    labels = {cell for cell in cells if cell.casefold() in ("label", "class", "target")}
    if recurring:
        # A column may also hold its own name as a value, as `service` does.
        return _is_header(cells) and bool(labels - recurring)
    return _is_header(cells) or bool(labels) or any(_names_numbers(cells, r) for r in later[-1:])


def _find_header(name: str, lines: list[_Line], delimiter: str, width: int) -> Layout:
    """The header is the fullest line of names above the first row with numbers."""
    every = ((line, split_cells(line.text, delimiter)) for line in lines)
    # Titles and empty rows fill few cells.
    least = max(width / 2, min(width, 2))
    split, again = tee(dropwhile(lambda entry: _filled(entry[1]) < least, every))
    tail = [(line, split_cells(line.text, delimiter)) for line in lines[-_LATER_ROWS:]]
    rows = [(line, cells) for line, cells in tail if not _is_header(cells)]
    above: list[tuple[_Line, list[str]]] = []
    for line, cells in split:
        if _is_heading(cells, [row for other, row in rows if other.start > line.start]):
            above.append((line, cells))
        elif len(cells) == width and not line.text.startswith("#"):
            if above:
                return _layout_under(name, above, delimiter, cells)
            return Layout(delimiter, width, None, next(again)[0].start)
    # Rows without a single number cannot be told from names: the first line is the header.
    full = (entry for entry in again if len(entry[1]) == width)
    line, cells = next(full, (lines[0], split_cells(lines[0].text, delimiter)))
    return Layout(delimiter, len(cells), cells, line.end)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _are_units(cells: list[str]) -> bool:
    """Whether a line gives the columns' units or types, such as `B`, `(ms)` or `float`."""
    units = sum(bool(_UNIT.fullmatch(cell.casefold())) for cell in cells)
    return 2 * units > sum(map(is_word, cells))


def _likeliest_header(
    name: str, above: list[tuple[_Line, list[str]]], width: int
) -> tuple[_Line, list[str]]:
    def merit(entry: tuple[_Line, list[str]]) -> tuple[bool, bool, int]:
        names = set(filter(is_word, entry[1]))
        labelled = any(map(has_label_name, names))
        # Of two lines that name a label, the one with more names need not be the header.
        full = labelled and 2 * len(names) > width
        return len(entry[1]) == width, full, width if full else len(names)

    if len(above) == 1:
        return above[0]
    best, rival, *_ = sorted(above, key=merit, reverse=True)
    if merit(best) == merit(rival) and name_key(best[0].text) != name_key(rival[0].text):
        raise InputError(
            f"Two lines of {name} could be its header: {best[0].text[:60]!r} and "
            f"{rival[0].text[:60]!r}. Remove the one that is not."
        )
    return best


def _layout_under(
    name: str, above: list[tuple[_Line, list[str]]], delimiter: str, row: list[str]
) -> Layout:
    width = len(row)
    units = None
    if len(above) > 1 and _filled(above[-2][1]) >= width - 1 and _are_units(above[-1][1]):
        *above, (units, _) = above
    line, header = _likeliest_header(name, above, width)
    header[0] = header[0].removeprefix("#").strip() or header[0]
    while len(header) > width and not header[-1]:
        header.pop()
    if len(header) < width and not any(row[len(header) :]):
        header += [""] * (width - len(header))
    elif len(header) == width - 1 and row[0].isdigit() and line.text.startswith('"'):
        header.insert(0, "")  # R gives its row names no heading.
    if len(header) != width:
        raise InputError(
            f"The header of {name} names {len(header)} columns, but its rows have {width} cells. "
            "Correct the header, and quote cells that hold the separator."
        )
    return Layout(delimiter, width, header, (units or line).end)
