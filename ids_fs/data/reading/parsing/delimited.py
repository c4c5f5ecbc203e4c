"""Delimited text: CSV and its like, Zeek's logs and ARFF."""

import re
from dataclasses import replace

import pyarrow as pa
from pyarrow import csv

from ids_fs.data.cells import Arrow
from ids_fs.data.reading import limits
from ids_fs.data.reading.parsing.layout import Layout, find_layout
from ids_fs.data.reading.parsing.parsed import BLOCK_BYTES, BrokenRow, Parsed

_NFDUMP_TRAILER = re.compile(rb"^Summary\s+flows,bytes,packets,.*\n.*", re.MULTILINE)


def parse_text(name: str, data: bytes, layout: Layout | None) -> Parsed:
    # Labelling tools append their fields to a Zeek log with spaces in place of tabs.
    spaced = layout.spaced if layout else re.search(rb"(?m)^#fields\t.*   ", data[:10_000])
    if spaced:
        data = data.replace(b"   ", b"\t")
    if _NFDUMP_TRAILER.search(data[-500:]):
        data = _NFDUMP_TRAILER.sub(b"", data)
    layout = layout or find_layout(name, data)
    limits.check_text(name, data, layout.width)
    parsed = Parsed(name, layout.header, [], layout.delimiter, layout.decimal)
    parsed.layout = replace(layout, start=0, spaced=bool(spaced))
    parsed.ends_mid_line = data[-1] not in b"\r\n"
    parsed.columns, misfits = _read_rows(data, layout)
    broken = [row for row in misfits if is_broken(row.text, layout)]
    if len(broken) == 1 and _is_last_line(broken[0].text, data):
        parsed.broken = [BrokenRow(broken[0].text, broken[0].actual_columns, len(parsed))]
    elif broken:
        # Only a single thread can tell where these rows are.
        _, misfits = _read_rows(data, layout, to_locate=True)
        parsed.broken = [
            BrokenRow(row.text, row.actual_columns, row.number - 1 - earlier)
            for earlier, row in enumerate(misfits)
            if is_broken(row.text, layout)
        ]
    return parsed


def _is_last_line(line: str, data: bytes) -> bool:
    return data.endswith(tuple(f"\n{line}{ending}".encode() for ending in ("", "\n", "\r\n")))


def is_broken(line: str, layout: Layout) -> bool:
    """Whether a line that does not fit the header is a row, and not filler or a comment."""
    return bool(line.strip(f' \t\x1a\0"{layout.delimiter}')) and not line.startswith(("#", "%"))


def _read_rows(
    data: bytes, layout: Layout, *, to_locate: bool = False
) -> tuple[list[Arrow], list[csv.InvalidRow]]:
    """The columns, and the lines that do not fit them."""
    misfits: list[csv.InvalidRow] = []

    def set_aside(row: csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    names = [str(position) for position in range(layout.width)]
    if layout.start == len(data):
        return [pa.array([], pa.string()) for _ in names], misfits
    table = csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[layout.start :]),
        csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=not to_locate),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char=layout.quote or False,
            newlines_in_values=bool(layout.quote and layout.quote.encode() in data),
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=names[:1] if to_locate else names,
            null_values=["", "-", "?"],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns), misfits
