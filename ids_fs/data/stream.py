"""Flows that arrive line by line, as from `tail -F`: Zeek's TSV, JSON lines or delimited text."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ids_fs.data.flows import conform
from ids_fs.data.reading.names import name_key
from ids_fs.data.reading.parsing.delimited import is_broken
from ids_fs.data.reading.parsing.layout import LINE, NUMBER_CELL, Layout, is_word, split_cells
from ids_fs.data.reading.parsing.parse import ZEEK_HEADER, as_utf8, parse
from ids_fs.data.reading.table import Table
from ids_fs.data.reading.tabulation import TOTAL, as_table
from ids_fs.data.schema.schema import Schema
from ids_fs.data.schema.vocabulary import vocabularies
from ids_fs.errors import InputError

NAME = "the input"
_CONN_LOG_ROW = re.compile(rb"\d+\.\d+\tC\w+\t([^\t]*\t){10}([TF-]\t){2}([^\t]*\t){6}[^\t]")
_CONN_LOG_COLUMNS = 21
"""Every conn.log starts with these, in the order of Zeek's vocabulary."""


@dataclass(frozen=True)
class Lines:
    """Lines that look like flows, and that share a layout. For JSON it is None."""

    texts: list[bytes]
    positions: list[int]
    layout: Layout | None

    def table(self) -> Table:
        parsed = parse(NAME, b"\n".join([*self.texts, b""]), self.layout)
        table = as_table(None, parsed, (), every_row=True)
        if len(table) != len(self.texts):
            raise InputError("It is not one flow; look for a stray quote.")
        table.positions = np.array(self.positions)
        return table

    def halves(self) -> list["Lines"]:
        parts = slice(len(self.texts) // 2), slice(len(self.texts) // 2, None)
        return [Lines(self.texts[part], self.positions[part], self.layout) for part in parts]


class LineSorter:
    """Tells headers, comments, flows and bad lines apart, and numbers the last two."""

    def __init__(
        self,
        schema: Schema,
        layouts: Sequence[Sequence[str]],
        on_bad_line: Callable[[bytes, str], None],
    ) -> None:
        self._schema, self._layouts, self._on_bad_line = schema, layouts, on_bad_line
        self._names = {name_key(n) for c, f in schema.columns.items() for n in (c, *f.aliases)}
        self._require_keys = lru_cache(1024)(
            lambda keys: schema.require(keys, "this line", all_named=False)
        )
        self._layout: Layout | None = None
        self._position = 0

    def sort(self, text: bytes) -> Iterator[Lines]:
        """The flows among some whole lines. A header that lacks a needed column is refused."""
        may_quote = b'"' in text and not text.startswith((b"{", b"#"))
        may_quote &= self._layout is None or self._layout.quote is not None
        group = Lines([], [], self._layout)
        for written in LINE.findall(text) if may_quote else text.splitlines():
            is_json = written.lstrip(b"\xef\xbb\xbf ").startswith(b"{")
            try:
                line = self._flow(written, is_json)
            except InputError as error:
                self._on_bad_line(written, str(error))
                # What stands above the first header, such as a title, is no row.
                self._position += bool(self._position or self._layout or is_json)
                continue
            if (layout := None if is_json else self._layout) is not group.layout:
                if group.texts:
                    yield group
                group = Lines([], [], layout)
                if layout and layout.header:
                    self._schema.require(layout.header, f"the header of {NAME}", all_named=True)
            if line is not None:
                group.texts.append(line)
                group.positions.append(self._position)
                self._position += 1
        if group.texts:
            yield group

    def _flow(self, line: bytes, is_json: bool) -> bytes | None:
        """A flow's line in UTF-8; None for a header, a comment or totals. A bad line raises."""
        if b"\0" in line:
            raise InputError("It is too long, or not text. Unpack a compressed file first.")
        line = line if line.isascii() else as_utf8(NAME, line)
        if is_json:
            self._check_json(line)
            return line
        if not line.strip() or self._takes_header(line):
            return None
        if self._layout is None:
            if line.startswith(b"#"):
                return None
            self._layout = self._layout_without_header(line)
        width = _width(line, self._layout)
        if width == self._layout.width:
            if not _holds_totals(line, self._layout):
                return line
            self._on_bad_line(line, "It is a row of totals.")  # As in a file, it gets no number.
            return None
        if is_broken(line.decode(), self._layout):
            raise InputError(f"It has {width} cell(s), and the header has {self._layout.width}.")
        return None

    def _check_json(self, line: bytes) -> None:
        try:
            keys = tuple(_keys(json.loads(line)))
        except (ValueError, RecursionError):
            raise InputError("It is not one whole JSON object.") from None
        self._require_keys(keys)

    def _takes_header(self, line: bytes) -> bool:
        """Whether a line names columns that the model or the last header knows."""
        if not line.startswith(ZEEK_HEADER):
            if NUMBER_CELL.search(line) or line.startswith(b"#types\t"):
                return False
            words = {name_key(word) for word in re.split(r"[\t;|,]", line.decode())}
            words |= {name_key(word) for word in line.decode().split()}
            if len(words & self._names) < min(2, len(self._schema.columns)):
                return False
        parsed = parse(NAME, line + b"\n")
        if parsed.layout is None or not parsed.header:
            return False
        header = [parsed.header[0].removeprefix("#"), *parsed.header[1:]]
        self._layout = replace(parsed.layout, header=header)
        self._names |= set(map(name_key, header)) - {""}
        return True

    def _layout_without_header(self, line: bytes) -> Layout:
        """`tail` starts in the middle of a file."""
        if _CONN_LOG_ROW.match(line):
            return _conn_log_layout(line)
        with suppress(InputError):
            parsed = parse(NAME, line + b"\n")
            if parsed.layout and not parsed.header:
                table = conform(
                    [as_table(None, parsed, self._layouts, every_row=True)], self._schema
                )
                self._schema.require(table.columns, NAME, all_named=True)
                unnamed = [""] * (parsed.layout.width - len(table.columns))
                return replace(parsed.layout, header=[*table.columns, *unnamed])
        raise InputError(
            "No header has named the columns that the model needs. Start at the header, as "
            "`tail -n +1 -F` does."
        )


def _conn_log_layout(line: bytes) -> Layout:
    [zeek] = (vocabulary for vocabulary in vocabularies() if vocabulary.name == "Zeek")
    names = list(zeek.columns[:_CONN_LOG_COLUMNS])
    more = line.split(b"\t")[_CONN_LOG_COLUMNS:]
    # Newer versions of Zeek follow those with the protocol's number.
    if more and more[0] in (b"1", b"6", b"17", b"58"):
        names.append("ip_proto")
    width = _CONN_LOG_COLUMNS + len(more)
    return Layout("\t", width, names + [""] * (width - len(names)), 0, quote=None, decimal=".")


def _width(line: bytes, layout: Layout) -> int:
    if layout.quote and b'"' in line:
        with suppress(csv.Error):
            return len(split_cells(line.decode(), layout.delimiter))
    spaces = line.count(b"   ") if layout.spaced else 0
    return line.count(layout.delimiter.encode()) + spaces + 1


def _holds_totals(line: bytes, layout: Layout) -> bool:
    """Judged by the line alone. A flow whose first cell happens to be `total` has other words."""
    first = line.partition(layout.delimiter.encode())[0]
    if not TOTAL.fullmatch(first.decode().strip('"')):
        return False
    with suppress(csv.Error):
        return not any(map(is_word, split_cells(line.decode(), layout.delimiter)[1:]))
    return False


def _keys(record: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _keys(value, f"{prefix}{key}.")
        else:
            yield prefix + key
