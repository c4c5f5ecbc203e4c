"""Where a text table starts, what parts its cells, and what its columns are called."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from ids_fs.errors import InputError

_DELIMITERS = "\t;|, "
_LINE = re.compile(rb"[^\r\n]+")
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"[+-]?\d[\d.,]*([eE][+-]?\d+)?")
_ATTRIBUTE = re.compile(r"@attribute\s+(?:'([^']*)'|\"([^\"]*)\"|(\S+))", re.IGNORECASE)
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Layout:
    delimiter: str
    width: int
    header: list[str] | None
    start: int
    """The offset of the first row."""
    quote: str | None = '"'


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    end: int


def find_layout(name: str, data: bytes) -> Layout:
    """The layout of UTF-8 text: a Zeek log, an ARFF file, or delimited rows under any title."""
    found = islice(_LINE.finditer(data), 3000)
    lines = (_Line(match[0].decode(), *match.span()) for match in found if match[0].strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    for line in sample:
        if line.text.startswith("#fields\t"):
            header = line.text.split("\t")[1:]
            return Layout("\t", len(header), header, line.end, quote=None)
        if line.text.lower().startswith("@relation"):
            return _arff_layout([*sample, *lines])
    rows = [line for line in sample if not line.text.startswith("#")]
    delimiter, width = _find_delimiter(name, rows)
    return _find_header(name, sample, delimiter, width)


def _arff_layout(lines: list[_Line]) -> Layout:
    header = ["".join(m.groups("")) for line in lines if (m := _ATTRIBUTE.match(line.text))]
    start = max(line.end for line in lines if line.text.startswith("@"))
    return Layout(",", len(header), header, start, quote="'")


def _width(line: _Line, delimiter: str) -> int:
    return _QUOTED.sub("", line.text).count(delimiter) + 1


def _find_delimiter(name: str, lines: list[_Line]) -> tuple[str, int]:
    """The delimiter that cuts the most lines into the same number of cells, and that number."""
    votes = []
    for delimiter in _DELIMITERS:
        widths = Counter(_width(line, delimiter) for line in lines)
        del widths[1]
        if widths and 2 * widths.total() >= len(lines) and (delimiter != " " or not votes):
            width = max(widths, key=lambda width: (widths[width], width))
            votes.append((widths[width] * (width - 1) ** 0.5, delimiter, width))
    if not votes:
        raise InputError(
            f"{name} is not a table: no comma, semicolon, tab or bar parts its lines into "
            "columns. Save it as CSV, with the flows' features beside their labels."
        )
    return max(votes, key=lambda vote: vote[0])[1:]


def _cells(line: _Line, delimiter: str) -> list[str]:
    # The csv module refuses very long cells, and no name is that long.
    text = _QUOTED.sub(lambda cell: cell[0] if len(cell[0]) < 1000 else "text", line.text)
    if '"' not in text:
        return [cell.strip() for cell in text.split(delimiter)]
    row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _is_header(cells: list[str]) -> bool:
    """Whether cells are names. Numbers that count up are, as pandas writes them."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    counting = any(numbers == [str(i + first) for i in range(len(numbers))] for first in (0, 1))
    return len(numbers) <= len(cells) // 20 or (counting and len(numbers) > 2)


def _find_header(name: str, lines: list[_Line], delimiter: str, width: int) -> Layout:
    """The header is the fullest line of names above the first row with numbers."""
    above: list[tuple[_Line, list[str]]] = []
    for line in lines:
        cells = _cells(line, delimiter)
        fits = len(cells) == width and not line.text.startswith("#")
        if not _is_header(cells) and fits and (above or 2 * _filled(cells) > width):
            return _layout_under(name, above, delimiter, line, cells)
        if _is_header(cells) and 2 * _filled(cells) >= max(width, 3):
            above.append((line, cells))
    # Rows without a single number cannot be told from names: the first line is the header.
    if not above:
        return Layout(delimiter, width, None, 0)
    line, cells = next((entry for entry in above if len(entry[1]) == width), above[0])
    return Layout(delimiter, len(cells), cells, line.end)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _layout_under(
    name: str, above: list[tuple[_Line, list[str]]], delimiter: str, first: _Line, row: list[str]
) -> Layout:
    width = len(row)
    if not above:
        return Layout(delimiter, width, None, first.start)
    line, header = max(above, key=lambda entry: (len(entry[1]) == width, len(set(entry[1]) - {""})))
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
    return Layout(delimiter, width, header, line.end)
