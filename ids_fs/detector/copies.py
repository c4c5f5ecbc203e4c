"""Finds identical rows, of which flow data is full, so that each is worked on once."""

import numpy as np
import pyarrow as pa

from ids_fs.arrays import Floats, Ints


def distinct_rows(X: Floats | Ints, y: Ints | None = None) -> tuple[Ints, Ints]:
    """Where each distinct row first occurs, and which of those each row equals.

    With `y`, rows of different classes are distinct.
    """
    cells = pa.py_buffer(np.ascontiguousarray(X))
    row_type = pa.binary(X.shape[1] * X.itemsize)
    rows = pa.Array.from_buffers(row_type, len(X), [None, cells])
    ids = rows.dictionary_encode().indices.to_numpy().astype(np.int64)
    keys = ids if y is None else ids + y.astype(np.int64) * len(X)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse
