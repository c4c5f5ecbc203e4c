"""Remembers cuts by set of rows, in a table of fixed size.

A unit's best cut depends on nothing but the node's rows, and related subsets reach the same rows
again and again.
"""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import inlined

GAIN, THRESHOLD, FEATURE, MARGIN = range(4)
"""A continuous feature's exact gain may be lower than its `GAIN`, by `MARGIN` at most."""
UNKNOWN = -2.0
"""The gain of a cut that has not been searched for."""
SMALL_NODE_ROWS = 32
"""Up to this size, searching again is quicker than waiting for memory."""
_FACTORS = tuple(map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)))


class Memo(NamedTuple):
    nodes: Ints
    """Places x (key, entries, slot)."""
    cuts: Floats
    """Slots x (gain, threshold, feature, margin) x units. The first slot is for small nodes."""
    n_taken: Ints
    """Slots are taken in turn, so that a short search touches little memory."""


def new_memo(n_units: int, n_rows: int, most_bytes: int) -> Memo:
    n_places = 2 * max(1, min(most_bytes // (32 * n_units + 24) // 2, n_rows))
    nodes = np.zeros((n_places, 3), np.uint64)
    return Memo(nodes, np.empty((n_places + 1, 4, n_units)), np.zeros(1, np.int64))


@inlined
def key_of(entries: Ints) -> np.uint64:
    """The sum of the entries' hashes, so that a parent's key is the sum of its children's."""
    key, half = np.uint64(0), np.uint64(32)
    for i in range(len(entries)):
        word = np.uint64(entries[i])
        for factor in _FACTORS:
            word *= factor
            word ^= word >> half
        key += word
    return key


@inlined
def slot_of(memo: Memo, key: np.uint64, n_rows: int) -> int:
    """Where a node's cuts are kept. A new node replaces the smaller of the two in its place."""
    if n_rows <= SMALL_NODE_ROWS:
        memo.cuts[0, GAIN].fill(UNKNOWN)
        return 0
    nodes, size = memo.nodes, np.uint64(n_rows)
    place = 2 * np.int64(key % np.uint64(len(nodes) // 2)).item()
    for candidate in range(place, place + 2):
        if nodes[candidate, 0] == key and nodes[candidate, 1] == size:
            return np.int64(nodes[candidate, 2]).item()
    if nodes[place + 1, 1] < nodes[place, 1]:
        place += 1
    if nodes[place, 1] == 0:
        memo.n_taken[0] += 1
        nodes[place, 2] = memo.n_taken[0]
    nodes[place, 0], nodes[place, 1] = key, size
    slot = np.int64(nodes[place, 2]).item()
    memo.cuts[slot, GAIN].fill(UNKNOWN)
    return slot
