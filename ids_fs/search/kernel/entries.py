"""The lists of rows that a tree divides among its nodes.

An *entry* holds a row's number and how often the row occurs, in 32 bits. Looking the count up
would mean waiting for memory. A row with more copies than fit has several entries. In the list of a
continuous feature, an entry has 32 more bits above those: the row's value.
"""

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import compiled, inlined
from ids_fs.search.kernel.lanes import prefetch

COPY_BITS = 5
MOST_COPIES = 2**COPY_BITS - 1
MOST_ROWS = 2 ** (32 - COPY_BITS) - 1


@inlined
def row_of(entry: np.unsignedinteger) -> np.uint64:
    return np.uint64(np.uint32(entry)) >> np.uint64(COPY_BITS)


@inlined
def copies_of(entry: np.unsignedinteger) -> np.uint32:
    return np.uint32(np.uint32(entry) & np.uint32(MOST_COPIES))


@inlined
def value_of(entry: np.uint64) -> np.float32:
    return np.uint32(entry >> np.uint64(32)).view(np.float32)


@compiled
def fill_in_copies(blank: Ints, copies: Ints, entries: Ints) -> int:
    """Make the entries of the rows that occur, and count them. `entries` has room for one more."""
    length = np.uint64(0)
    for entry in blank:
        count = np.uint64(copies[row_of(entry)])
        while count > MOST_COPIES:
            entries[length] = entry | np.uint64(MOST_COPIES)
            length, count = length + np.uint64(1), count - np.uint64(MOST_COPIES)
        entries[length] = entry | count
        length += np.uint64(count > 0)
    return np.int64(length).item()


@inlined
def are_scattered(entries: Ints, n_rows: int) -> bool:
    """The processor foresees reading rows that lie close together, but not scattered ones."""
    return 8 * len(entries) < n_rows


@inlined
def prefetch_rows(array: Floats | Ints, entries: Ints) -> None:
    if are_scattered(entries, len(array)):
        for i in range(len(entries)):
            prefetch(array, row_of(entries[i]))


@inlined
def divide(entries: Ints, values: Floats | Ints, threshold: float, spare: Ints) -> int:
    """Move the rows at or below the threshold ahead, in order and unbranched, and count them."""
    n_left = np.uint64(0)
    for i in range(len(entries)):
        entries[n_left] = spare[np.uint64(i) - n_left] = entry = entries[i]
        n_left += np.uint64(values[row_of(entry)] <= threshold)
    right = entries[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    return np.int64(n_left).item()
