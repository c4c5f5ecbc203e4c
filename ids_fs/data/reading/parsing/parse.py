"""Tell a file's format from its bytes, and hand it to that format's parser."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import pyarrow as pa
from charset_normalizer import from_bytes

from ids_fs.data.cells import nested
from ids_fs.data.reading import limits
from ids_fs.data.reading.parsing.delimited import parse_text
from ids_fs.data.reading.parsing.json_lines import JSON, parse_json
from ids_fs.data.reading.parsing.layout import Layout
from ids_fs.data.reading.parsing.parsed import BLOCK_BYTES, Parsed
from ids_fs.errors import InputError

PARQUET = b"PAR1"
ZEEK_HEADER = b"#fields\t"
_MIXED_TYPES = re.compile(r"Column\(/(.*)\) changed from|Field (.*) has incompatible types")
_JSON_UNDER_COMMENT = re.compile(
    rb'\s*(?:(?:#|//|```)[^\n]*\n\s*){1,100}(?:\[\s*\{|\{\s*"[^\n]*\}\s*$)', re.MULTILINE
)
_ENCODINGS = ["utf_8", "cp1252", "utf_16"]


def parse(name: str, data: bytes, layout: Layout | None = None) -> Parsed:
    """Parse Parquet, JSON lines, or delimited text. An empty file has no columns.

    With a `layout`, the data is further rows of a text whose start was parsed before.
    """
    with explained(name):
        if layout is None and data.startswith(PARQUET):
            return _parse_parquet(name, data)
        data = as_utf8(name, data)
        if not re.search(rb"\S", data):
            return Parsed(name, [], [])
        if layout is None and JSON.match(data):
            return parse_json(name, data)
        if layout is None and re.match(rb'\s*\[\s*\{\s*"', data):
            raise InputError(
                f"{name} is a JSON array. Write one flow a line instead, as `jq -c '.[]'` does."
            )
        if layout is None and _JSON_UNDER_COMMENT.match(data):
            raise InputError(
                f"{name} is JSON under a comment or a code fence. Remove those lines, so that "
                "each line is one flow."
            )
        return parse_text(name, data, layout)


def parse_joined(name: str, data: bytes) -> list[Parsed]:
    """As `parse`, but Zeek logs that were joined, and whose columns differ, are parsed apart."""
    first = -1 if data.startswith(PARQUET) else data.find(ZEEK_HEADER, 0, 10_000)
    is_joined = first >= 0 and data.find(ZEEK_HEADER, first + 1) >= 0
    if not is_joined or len(set(re.findall(ZEEK_HEADER + rb"[^\r\n]*", data))) == 1:
        return [parse(name, data)]
    logs = enumerate(at_zeek_headers(data), 1)
    return [parse(f"log {number} of {name}", log) for number, log in logs]


def at_zeek_headers(text: bytes) -> list[bytes]:
    """A text cut before each Zeek header, since joined logs need not have the same columns."""
    starts = [0]
    while start := text.find(b"\n" + ZEEK_HEADER, starts[-1]) + 1:
        starts.append(start)
    first, *later = (text[start:end] for start, end in pairwise([*starts, len(text)]))
    has_rows = not later or re.search(rb"(?m)^[^#\s]", first.removeprefix(BOM_UTF8))
    return [first, *later] if has_rows else later


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn Arrow's complaints about a file into an `InputError`."""
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, MemoryError):
            raise
        if "straddl" in str(error):
            raise InputError(
                f"{name} has a row of over {BLOCK_BYTES >> 20} MB, or a quote that is never "
                "closed. Mend it, or remove the column with the long cells."
            ) from None
        if mixed := _MIXED_TYPES.search(str(error)):
            key = (mixed[1] or mixed[2]).replace("/", ".")
            raise InputError(
                f"The key {key!r} of {name} has values of several types, such as numbers and "
                "text. Give it one type, and write null for a blank."
            ) from None
        cause = str(error).partition("\n")[0][:120].rstrip(".")
        raise InputError(f"{name} is cut short or damaged ({cause}). Export it again.") from None


def as_utf8(name: str, data: bytes) -> bytes:
    # The library judges prose, and on a table's cells it can prefer mojibake to valid UTF-8.
    # Shown only the first bytes, it takes the first encoding that decodes the whole file.
    text = from_bytes(
        data,
        steps=1,
        chunk_size=8,
        threshold=1,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if text is not None:
        data = data.removeprefix(BOM_UTF8) if text.encoding == "utf_8" else str(text).encode()
    if text is None or data.count(0, 0, 200) > 2:
        raise InputError(
            f"{name} is cut short, or is neither Parquet nor text in UTF-8, Windows-1252 or "
            "UTF-16 with a byte-order mark. Export its flows as CSV in UTF-8."
        )
    return data


def _parse_parquet(name: str, data: bytes) -> Parsed:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(data))
    limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    table = nested.flatten(file.read())
    return Parsed(name, table.column_names, table.columns)
