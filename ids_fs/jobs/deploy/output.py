"""Writes answers as they come, as CSV that is safe to open or as Parquet."""

import os
import stat
from collections.abc import Callable, Iterable
from functools import partial
from glob import iglob
from itertools import chain, islice
from pathlib import Path
from typing import IO

import pyarrow as pa

from ids_fs.errors import InputError
from ids_fs.rendering.files import whole_file
from ids_fs.rendering.tables import csv_rows


def check_output(output: Path, source: str) -> None:
    """Refuse, before any work, an output that cannot be written or that is among the inputs."""
    stored = [s for s in _statuses(source) if stat.S_ISREG(s.st_mode) or stat.S_ISDIR(s.st_mode)]
    places = [place.stat() for place in (output, *output.resolve().parents) if place.exists()]
    if any(os.path.samestat(status, place) for status in stored for place in places):
        raise InputError(f"{output} is part of the input {source}. Choose another --output.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give --output a file's name.")


def _statuses(source: str) -> list[os.stat_result]:
    if source == "-":  # Only on Linux does /dev/stdin lead to the file behind it.
        return [os.fstat(0)]
    pattern = Path(source).expanduser()
    paths = [pattern, *map(Path, iglob(str(pattern), recursive=True))]  # noqa: PTH207
    return [path.stat() for path in paths if path.exists()]


def write_csv(
    pieces: Iterable[pa.Table], columns: pa.Schema, write: Callable[[bytes], object]
) -> None:
    """The header waits for the first piece, so that an input which is refused prints nothing."""
    header = csv_rows(pa.table({name: [name] for name in columns.names}))
    for piece in pieces:
        write(header + csv_rows(piece))
        header = b""
    write(header)


def write_file(pieces: Iterable[pa.Table], columns: pa.Schema, output: Path, *, live: bool) -> None:
    """Write Parquet if the name says so, and otherwise CSV."""
    pieces = iter(pieces)
    first = list(islice(pieces, 1))  # A stream that is refused must not empty an older file.
    with whole_file(output, growing=live) as draft, draft.open("wb") as file:
        if output.suffix.lower() == ".parquet":
            _write_parquet(chain(first, pieces), columns, file)
        else:
            write_csv(chain(first, pieces), columns, partial(_write_at_once, file))


def _write_at_once(file: IO[bytes], text: bytes) -> None:
    file.write(text)
    file.flush()


def _write_parquet(pieces: Iterable[pa.Table], columns: pa.Schema, file: IO[bytes]) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, columns) as writer:
        for piece in filter(len, pieces):
            writer.write_table(piece)
