"""Files of any size as tables of a few megabytes each. Every row is kept, or the file refused."""

import logging
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import IO

import pyarrow as pa

from ids_fs.data.cells import nested
from ids_fs.data.reading import files, limits
from ids_fs.data.reading.files import Origin
from ids_fs.data.reading.parsing.json_lines import JSON
from ids_fs.data.reading.parsing.parse import (
    PARQUET,
    ZEEK_HEADER,
    at_zeek_headers,
    explained,
    parse,
)
from ids_fs.data.reading.parsing.parsed import Parsed
from ids_fs.data.reading.read import without_other_sheets
from ids_fs.data.reading.table import Table
from ids_fs.data.reading.tabulation import as_table
from ids_fs.errors import InputError
from ids_fs.progress import Progress, silent

logger = logging.getLogger(__name__)

PIECE_BYTES = 2**23
_PARQUET_CELLS = 2**21
_TRAILER_BYTES = 1000
"""No cut falls this near the end of a file, where a summary of several lines may stand."""
_MOST_QUOTED_LINES = 100
_LONGEST_ROW = 2**26


def read_pieces(
    paths: Sequence[Path], layouts: Sequence[Sequence[str]], progress: Progress = silent
) -> Iterator[Table]:
    """The pieces that have rows, or else the first. Positions count on through all the files."""
    layouts, start, empty = list(layouts), 0, None
    for origin, parsed in _parse_files(paths, progress):
        # The later parts of a file that was split have no header.
        if parsed.header and parsed.header not in layouts:
            layouts.insert(0, parsed.header)
        if not (len(parsed) or parsed.broken):
            empty = empty or (origin, parsed)
            continue
        table = as_table(origin, parsed, layouts, every_row=True)
        table.positions += start
        start += table.flows
        yield table
    if empty and not start:
        yield as_table(*empty, layouts, every_row=True)


def rows_end(text: bytes, before: int) -> int:
    """Where the last whole row ends that ends `before` a place; a quoted cell may hold lines."""
    newline = b"\n" if b"\n" in text else b"\r"
    last = end = text.rfind(newline, 0, before) + 1
    quotes = text.count(b'"', 0, end)
    for _ in range(_MOST_QUOTED_LINES):
        if quotes % 2 == 0:
            return end
        earlier = text.rfind(newline, 0, end - 1) + 1
        quotes, end = quotes - text.count(b'"', earlier, end), earlier
    return last


def _parse_files(paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Origin, Parsed]]:
    total = sum(path.stat().st_size for path in paths if path.is_file())
    done = pieces = 0
    for path in paths:
        with files.opened(path) as (whole, file):
            for entry in _parse_tables(files.unpack(whole, file)):
                yield entry
                pieces += 1
                if pieces > 1 and total:
                    progress("Classifying", min(100 * (done + file.tell()) // total, 100), 100)
            done += file.tell()


def _parse_tables(tables: Iterable[tuple[Origin, IO[bytes]]]) -> Iterator[tuple[Origin, Parsed]]:
    sheets: list[tuple[Origin, Parsed]] = []
    for origin, stream in tables:
        start = stream.read(100)
        stream.seek(0)
        if origin.is_sheet:
            sheets.append((origin, parse(origin.name, stream.read())))
        elif start.startswith(PARQUET):
            yield from zip(repeat(origin), _parse_parquet(origin.name, stream))
        else:
            yield from zip(
                repeat(origin), _parse_text(origin.name, _cut(origin.name, stream, start))
            )
    if sheets:
        kept, notes = without_other_sheets(sheets)
        for note in notes:
            logger.warning(note)
        yield from kept


def _parse_parquet(name: str, stream: IO[bytes]) -> Iterator[Parsed]:
    from pyarrow import parquet

    with explained(name):
        file = parquet.ParquetFile(stream, pre_buffer=False, buffer_size=2**16)
        limits.check_shape(name, 0, file.metadata.num_columns)
        batches = file.iter_batches(_PARQUET_CELLS // max(file.metadata.num_columns, 1))
        for table in map(pa.table, batches) if file.metadata.num_rows else [file.read()]:
            flat = nested.flatten(table)
            yield Parsed(name, flat.column_names, flat.columns)


def _parse_text(name: str, texts: Iterable[bytes]) -> Iterator[Parsed]:
    """Each piece in the layout, and under the names, of the one before it."""
    last = Parsed(name, None, [])
    for text in chain.from_iterable(map(at_zeek_headers, texts)):
        parsed = parse(name, text, None if text.startswith(ZEEK_HEADER) else last.layout)
        if parsed.layout and not parsed.header and last.header:
            parsed.header = last.header
            del parsed.columns[len(last.header) :]  # Each line may end in a separator.
        if parsed.omits_unset and parsed.header:
            unset = [key for key in last.header or () if key not in parsed.header]
            parsed.columns += [pa.nulls(len(parsed))] * len(unset)
            parsed.header += unset
        yield parsed
        last = parsed if parsed.columns else last


def _cut(name: str, stream: IO[bytes], start: bytes) -> Iterator[bytes]:
    """A text in pieces of whole rows."""
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        yield stream.read()  # In UTF-16, a newline's byte may be half of another character.
        return
    is_json = JSON.match(start.removeprefix(BOM_UTF8))
    text = stream.read(PIECE_BYTES)
    while more := stream.read(PIECE_BYTES):
        end = text.rfind(b"\n{") + 1 if is_json else rows_end(text, -_TRAILER_BYTES)
        if end:
            yield text[:end]
        text = text[end:] + more
        if len(text) > _LONGEST_ROW:
            raise InputError(f"{name} has a row of over {len(text) >> 20} MB. Mend or remove it.")
    yield text
