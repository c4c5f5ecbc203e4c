"""Digests of the data: by meaning, whatever the spelling, the column order and the path."""

import hashlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.arrays import Ints
from ids_fs.config.base import digest_of
from ids_fs.copies import Hashes, mix
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.cells.threads import map_columns
from ids_fs.data.encoding.fitting import offset_of
from ids_fs.data.labels.classes import label_keys
from ids_fs.data.reading.names import name_key
from ids_fs.data.splits.records import bits


class Digests(NamedTuple):
    multiclass: str
    binary: str
    first_release: str
    """As 0.1.0 took it, without the times."""


def digests(
    record: Mapping[str, Column],
    times: Collection[str],
    labels: pd.Categorical,
    benign: Collection[str],
    records: Ints,
    first_test_row: int | None,
) -> Digests:
    """Numbers count at float32 precision, since parsers differ in a float64's last digit.

    Times, and numbers that float32 cannot tell apart, count to the sixth decimal.
    """
    weights = _weights(len(records))
    whole = hashlib.sha256(records.astype("<i8").tobytes() + str(first_test_row).encode())
    keys = pa.array(label_keys(labels.categories), pa.string())
    whole.update(f"={_hashed(labels.codes, keys) @ weights};".encode())

    def hashes_of(name: str) -> tuple[str, str]:
        column, key = record[name], name_key(name)
        rough = "" if name in times else f"{key}={_meanings(column) @ weights};"
        exact = name in times or (not cells.is_text(column) and offset_of(column.to_numpy()))
        return rough, f"{key}={_exactly(column) @ weights};" if exact else ""

    found = map_columns(hashes_of, sorted(record, key=name_key), len(records))
    whole.update("".join(rough for rough, _ in found).encode())
    first_release = whole.hexdigest()[:16]
    whole.update("".join(exact for _, exact in found).encode())
    multiclass = whole.hexdigest()[:16]
    binary = digest_of([multiclass, sorted(map(str, label_keys(benign)))])
    return Digests(multiclass, binary, first_release)


def extras_digest(files: Mapping[str, bytes], columns: Mapping[str, Column]) -> str:
    """Identifies the user's profile and cost files, and columns in use that no record holds."""
    contents = list(files.values())
    for name in sorted(columns, key=name_key):
        contents.append(str(_exactly(columns[name]) @ _weights(len(columns[name]))).encode())
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16] if contents else ""


def _weights(rows: int) -> Hashes:
    weights = np.arange(1, rows + 1, dtype=np.uint64)
    mix(weights)
    return weights


def _meanings(column: Column) -> Hashes:
    if not cells.is_text(column):
        return bits(column, np.float32)
    codes, texts = cells.distinct(column)
    return _hashed(codes, cells.interpret(texts)[0])


def _exactly(column: Column) -> Hashes:
    if not cells.is_text(column):
        hashes = bits((column * 1e6).round(), np.float64)
        mix(hashes)  # The low bits of a whole number are zero, and would cancel in a sum.
        return hashes
    codes, texts = cells.distinct(column)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowException):
            texts[:8].cast(pa.timestamp("ns", zone))  # A long cast that fails is slow.
            moments = np.asarray(texts.cast(pa.timestamp("ns", zone)).cast(pa.int64()))
            return np.asarray(cells.spread(pd.util.hash_array(moments), codes, 0))
    return _hashed(codes, texts)


def _hashed(codes: Ints, keys: Arrow) -> Hashes:
    texts = keys.fill_null("").to_numpy(zero_copy_only=False)
    hashes: Hashes = cells.spread(pd.util.hash_array(texts, categorize=False), codes, 0)
    return hashes
