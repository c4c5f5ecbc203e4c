"""Short hashes of a few training records, which tell later whether a file holds those records.

A hash covers a record's numeric columns and its encoded features. No text goes into it but the
levels that the encoder stores anyway.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Ints
from ids_fs.copies import Hashes, hash_rows
from ids_fs.data import cells
from ids_fs.data.cells import Arrow
from ids_fs.data.dataset import Dataset
from ids_fs.data.reading.names import match_names
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.schema import Schema
from ids_fs.data.splits.records import bits

_SAMPLED_RECORDS = 256
_DIGITS = 10
_LEAST_DISTINCT = 0.9
"""Unless this share of the hashes differ, other flows would have them too."""
_LEAST_FOUND = 3
_MOSTLY = 0.5


def take_fingerprints(dataset: Dataset, rows: Ints, features: Floats) -> dict[str, Any] | None:
    """Plain JSON values for some rows and their features; None if hashes cannot tell them apart."""
    distinct = np.flatnonzero(~pd.Index(dataset.records[rows]).duplicated())
    size = min(len(distinct), _SAMPLED_RECORDS)
    sample = np.random.default_rng(0).choice(distinct, size, replace=False)
    plain = [name for name, form in dataset.schema.columns.items() if _is_plain(form)]
    frames = dataset.X.iloc[rows[sample]][plain], dataset.identifiers.iloc[rows[sample]]
    numbers = {
        str(name): cells.as_numbers(column)
        for frame in frames
        for name, column in frame.items()
        if not cells.is_text(column)
    }
    hashes = np.unique(_hashes(numbers.values(), features[sample]))
    if len(hashes) < _LEAST_DISTINCT * size:
        return None
    text = "".join(f"{each:0{_DIGITS}x}" for each in hashes)
    return {"columns": list(numbers), "records": len(distinct), "hashes": text}


def holds_training_records(
    fingerprints: Mapping[str, Any], columns: Mapping[str, Arrow], schema: Schema, features: Floats
) -> bool | None:
    """Whether raw flows hold most of the training records, or mostly consist of such records.

    None means that the flows lack a column of the hashes.
    """
    found = match_names(fingerprints["columns"], columns)
    if len(found) < len(fingerprints["columns"]):
        return None
    form = ColumnFormat(decimal=schema.decimal)
    numbers = (form.numbers(name, columns[spelling])[0] for name, spelling in found.items())
    hashes, text = pd.unique(_hashes(numbers, features)), fingerprints["hashes"]
    sampled = [int(text[start : start + _DIGITS], 16) for start in range(0, len(text), _DIGITS)]
    present = np.isin(np.array(sampled, np.uint64), hashes)
    of_training = present.mean()
    of_flows = of_training * fingerprints["records"] / len(hashes)
    return bool(present.sum() >= _LEAST_FOUND and max(of_training, of_flows) >= _MOSTLY)


def _is_plain(form: ColumnFormat) -> bool:
    """Whether a column's numbers can be read again without its format."""
    return form.kind == "numeric" and form.base == 10 and not form.flag


def _hashes(numbers: Iterable[Floats], features: Floats) -> Hashes:
    columns = (bits(pd.Series(each, copy=False), np.float32) for each in (*numbers, *features.T))
    return hash_rows(columns, len(features)) >> np.uint64(64 - 4 * _DIGITS)
