"""JSON with one flow a line, as Zeek and Suricata write it."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pyarrow as pa

from ids_fs.data import cells
from ids_fs.data.cells import nested
from ids_fs.data.reading import limits
from ids_fs.data.reading.parsing.parsed import BLOCK_BYTES, Parsed

JSON = re.compile(rb'\s*\{\s*"')
_JSON_BYTES = 2**20
"""Each key takes room in every row, so the keys are counted after each piece of this size."""
_MOST_LINES = 6000
"""A piece of more lines is cut to a quarter, since each line may bring a new key."""


def parse_json(name: str, data: bytes) -> Parsed:
    pieces = _json_pieces(data)
    tables: list[pa.Table] = []
    keys: set[str] = set()
    rows = 0
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        # A small first piece goes alone, which is enough to refuse most files of too many keys.
        while batch := list(islice(pieces, 4 * pa.cpu_count() if tables else 1)):
            for table in pool.map(lambda piece: _read_json(name, piece), batch):
                keys.update(table.column_names)
                rows += len(table)
                limits.check_shape(name, rows, len(keys))
                tables.append(table)
    whole = pa.concat_tables(tables, promote_options="permissive")
    # An object that is null throughout one piece is no column beside its own fields.
    parents = {key[: dot.start()] for key in keys for dot in re.finditer(r"\.", key)}
    whole = whole.drop_columns([k for k in keys & parents if whole[k].null_count == rows])
    return Parsed(name, whole.column_names, whole.columns, omits_unset=True)


def _json_pieces(data: bytes) -> Iterator[pa.Buffer]:
    start, size = 0, _JSON_BYTES // 16
    while start < len(data):
        if data.count(b"\n", start, start + size) > _MOST_LINES:
            size //= 4
        end = data.find(b"\n{", start + size) + 1 or len(data)
        yield pa.py_buffer(data)[start:end]
        start, size = end, _JSON_BYTES


def _read_json(name: str, piece: pa.Buffer) -> pa.Table:
    from pyarrow import json

    options = json.ReadOptions(use_threads=False, block_size=BLOCK_BYTES)
    table = nested.flatten(json.read_json(pa.BufferReader(piece), options))
    limits.check_shape(name, 0, table.num_columns)
    for position, column in enumerate(table.schema):
        # Arrow takes text for dates only where all of a piece's cells are.
        if pa.types.is_timestamp(column.type):
            table = table.set_column(position, column.name, cells.as_text(table[position]))
    return table
