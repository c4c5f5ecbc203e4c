"""Remembers cuts by set of rows, in a table of fixed size.

A unit's best cut depends on nothing but the node's rows, and related subsets reach the same rows
again and again.
"""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import compiled

GAIN, THRESHOLD, FEATURE = range(3)
UNKNOWN = -2.0
"""The gain of a cut that has not been searched for."""
SMALL_NODE_ROWS = 32
"""Up to this size, searching again is quicker than waiting for memory."""


class Memo(NamedTuple):
    nodes: Ints
    """Slots x (key, rows)."""
    cuts: Floats
    """Slots x (gain, threshold, feature) x units. The last slot is for small nodes."""


def new_memo(n_units: int, n_rows: int, most_bytes: int) -> Memo:
    n_slots = 2 * max(1, min(most_bytes // (24 * n_units + 16) // 2, n_rows))
    return Memo(np.zeros((n_slots, 2), np.uint64), np.empty((n_slots + 1, 3, n_units)))


@compiled
def slot_of(memo: Memo, key: np.uint64, n_rows: int) -> int:
    """Where a node's cuts are kept. A new node replaces the smaller of the two in its place."""
    if n_rows <= SMALL_NODE_ROWS:
        memo.cuts[-1, GAIN].fill(UNKNOWN)
        return len(memo.nodes)
    nodes, size = memo.nodes, np.uint64(n_rows)
    slot = 2 * np.int64(key % np.uint64(len(nodes) // 2)).item()
    for candidate in range(slot, slot + 2):
        if nodes[candidate, 0] == key and nodes[candidate, 1] == size:
            return candidate
    if nodes[slot + 1, 1] < nodes[slot, 1]:
        slot += 1
    nodes[slot, 0], nodes[slot, 1] = key, size
    memo.cuts[slot, GAIN].fill(UNKNOWN)
    return slot
