"""The best cut of a continuous feature in single precision, which weighs sixteen cuts at once.

The estimate comes with a margin. Only where that leaves the winner open is the exact scan needed.
"""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel import lanes
from ids_fs.search.kernel.compiled import inlined
from ids_fs.search.kernel.entries import COPY_BITS, MOST_COPIES, value_of
from ids_fs.search.kernel.gini import midpoint
from ids_fs.search.kernel.lanes import N_LANES, Lanes

ROUND_OFF = 2e-6
ROUND_OFF_PER_CLASS = 2.0**-23
"""Shares of the node's weight that together cover the errors of an estimate and an exact gain."""
MOST_CLASSES = 32
"""An estimate takes time for each class at the node. With more, the exact scan is as quick."""

_CLASS = np.dtype(
    [("start", "u4"), ("size", "u4"), ("left", "u4"), ("weight", "f4"), ("total", "f4")]
)
_POSITIONS = np.arange(N_LANES, dtype=np.uint32)


class Classes(NamedTuple):
    starts: Ints
    """Each class's lowest entry, and the end of the last."""
    weights: Floats
    present: np.ndarray
    """One thread's working space for the classes that a node has."""


def new_classes(labels: Ints, weights: Floats) -> Classes:
    starts = np.searchsorted(labels, np.arange(len(weights) + 1)) << COPY_BITS
    return Classes(starts, weights, np.empty(len(weights), _CLASS))


@inlined
def estimate_cut(
    entries: Ints, present: np.ndarray, node_weight: float
) -> tuple[float, float, float]:
    """The best gain, how far off that may be, and its threshold, or NaN if another cut is close."""
    for i in range(len(present)):
        present[i].left = 0
    best = second = lanes.filled(np.float32(0))
    best_positions = positions = lanes.load(_POSITIONS, 0)
    for start in range(0, len(entries) - 1, N_LANES):
        block, following = lanes.load(entries, start), lanes.load(entries, start + 1)
        differs = lanes.low_halves(block >> 32) != lanes.low_halves(following >> 32)
        is_cut = differs & (positions < len(entries) - 1)
        gains = lanes.where(is_cut, _gains(lanes.low_halves(block), present), 0)
        better = best < gains
        second = lanes.where(better, best, lanes.where(second < gains, gains, second))
        best = lanes.where(better, gains, best)
        best_positions = lanes.where(better, positions, best_positions)
        positions = positions + N_LANES
    gain, margin = lanes.largest(best), ROUND_OFF + len(present) * ROUND_OFF_PER_CLASS
    close = lanes.filled(np.float32(gain - 2 * margin))
    lanes_close = lanes.bits(close < best)
    others_close = lanes_close & (lanes_close - np.uint64(1)) | lanes.bits(close < second)
    last = lanes.largest(lanes.where(close < best, best_positions, 0))
    threshold = midpoint(value_of(entries[last]), value_of(entries[last + 1]))
    return gain * node_weight, margin * node_weight, np.nan if others_close else threshold


@inlined
def list_present(totals: Ints, classes: Classes, node_weight: float) -> int:
    """Fill in `present`, and give its length. Weights become shares, so no square overflows."""
    n_present, share = np.uint64(0), 1 / node_weight
    for label in range(len(totals)):
        own, weight = classes.present[n_present], np.float32(classes.weights[label] * share)
        own.start = classes.starts[label]
        own.size = classes.starts[label + 1] - classes.starts[label]
        own.weight, own.total = weight, np.float32(totals[label]) * weight
        n_present += np.uint64(totals[label] > 0)
    return np.int64(n_present).item()


@inlined
def _gains(entries: Lanes, present: np.ndarray) -> Lanes:
    """The gain of a cut after each of the next entries. Counts are whole, so no error piles up."""
    copies = entries & MOST_COPIES
    left_squares = right_squares = lanes.filled(np.float32(0))
    left_weight = right_weight = lanes.filled(np.float32(1e-30))  # Never divide by zero.
    for i in range(len(present)):
        own = present[i]
        is_own = entries - own.start < own.size
        n_left = lanes.running_sum(lanes.where(is_own, copies, 0)) + own.left
        own.left = lanes.last(n_left)
        left = lanes.floats(n_left) * own.weight
        right = lanes.filled(own.total) - left
        left_weight, left_squares = left_weight + left, lanes.add_square(left_squares, left)
        right_weight, right_squares = right_weight + right, lanes.add_square(right_squares, right)
    return left_squares / left_weight + right_squares / right_weight
