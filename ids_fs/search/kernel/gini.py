"""The best Gini cut of one feature, from a node's non-empty cells in order of value."""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import inlined
from ids_fs.search.kernel.entries import copies_of, row_of, value_of

CONSTANT = -1.0
"""The gain of a feature that has one value at a node."""


class Scan(NamedTuple):
    """One thread's working space for the cells of one feature at one node."""

    values: Floats
    labels: Ints
    counts: Ints
    classes: Floats
    """For each class: the weight of a row, the node's weight, and the part left of the cut."""
    node: Floats
    """The sum of the node's class weights, and of their squares."""


def new_scan(length: int, weights: Floats) -> Scan:
    return Scan(
        np.empty(length, np.float32),
        np.empty(length, np.uint16),
        np.empty(length, np.uint32),
        np.tile(weights.astype(float), (3, 1)),
        np.empty(2),
    )


@inlined
def enter_node(scan: Scan, totals: Ints) -> None:
    weight = squares = 0.0
    for label in range(len(totals)):
        scan.classes[1, label] = total = totals[label] * scan.classes[0, label]
        weight += total
        squares += total**2
    scan.node[0], scan.node[1] = weight, squares


@inlined
def merge(entries: Ints, labels: Ints, scan: Scan) -> int:
    """Join a continuous feature's entries into cells, unbranched, and give the scan's length."""
    last = before = np.uint64(2**64 - 1)
    count, half = np.uint64(0), np.uint64(32)
    for entry in entries:
        label = labels[row_of(entry)]
        cell = np.uint64(label) << half | entry >> half
        last += np.uint64(cell != before)
        count = count * np.uint64(cell == before) + np.uint64(copies_of(entry))
        scan.values[last], scan.labels[last], scan.counts[last] = value_of(entry), label, count
        before = cell
    return np.int64(last).item() + 1


@inlined
def best_cut(scan: Scan, length: int) -> tuple[float, float]:
    """Maximise, over both sides, the sum of squared class weights divided by the side's weight."""
    values, following = scan.values, scan.values[1:]
    if values[0] == values[length - 1]:
        return CONSTANT, 0.0
    weights, total, left = scan.classes[0], scan.classes[1], scan.classes[2]
    left.fill(0)
    left_weight, left_squares, right_weight, right_squares = 0.0, 0.0, scan.node[0], scan.node[1]
    best_gain, best = 0.0, 0
    for i in range(length - 1):
        label = scan.labels[i]
        weight = scan.counts[i] * weights[label]
        step = 2 * left[label] + weight
        left[label] += weight
        left_squares += weight * step
        right_squares -= weight * (2 * total[label] - step)
        left_weight += weight
        right_weight -= weight
        gain = (left_squares * right_weight + right_squares * left_weight) / (
            left_weight * right_weight
        )
        gain *= values[i] != following[i]
        best += (i - best) * (gain > best_gain)
        best_gain = max(best_gain, gain)
    return best_gain, midpoint(values[best], following[best])


@inlined
def midpoint(below: np.float32, above: np.float32) -> float:
    return np.float64(below) / 2 + np.float64(above) / 2
