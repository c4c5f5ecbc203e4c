"""The best cut at one node, with as little searching as the memo and the estimates allow."""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import inlined
from ids_fs.search.kernel.entries import value_of
from ids_fs.search.kernel.estimate import (
    MOST_CLASSES,
    Classes,
    estimate_cut,
    list_present,
    new_classes,
)
from ids_fs.search.kernel.gini import CONSTANT, Scan, best_cut, enter_node, merge, new_scan
from ids_fs.search.kernel.memo import FEATURE, GAIN, MARGIN, SMALL_NODE_ROWS, THRESHOLD, UNKNOWN
from ids_fs.search.kernel.table import FeatureTable, SparseFeatures
from ids_fs.search.kernel.tally import Tally, new_tally, tally_dense, tally_sparse, with_usual_value

ESTIMATED_ROWS = 6
"""From this size, a continuous feature's cut is first estimated."""


class Node(NamedTuple):
    entries: Ints
    totals: Ints
    continuous: Ints
    start: int
    end: int
    """With `start`, the node's slice of each feature's entries in `continuous`."""


class Workspace(NamedTuple):
    tally: Tally
    scan: Scan
    classes: Classes


def new_workspace(table: FeatureTable, weights: Floats) -> Workspace:
    return Workspace(
        new_tally(len(table.sparse.values), len(weights)),
        new_scan(len(table.labels) + len(weights), weights),
        new_classes(table.labels, weights),
    )


@inlined
def best_unit(
    cuts: Floats, units: Ints, table: FeatureTable, node: Node, workspace: Workspace
) -> tuple[int, int]:
    """The unit with the best cut (-1 if none), and how many units vary: those move ahead."""
    tally, scan, classes = workspace
    enter_node(scan, node.totals)
    n_continuous, n_present, lacks_sparse = len(node.continuous), 0, False
    first_sparse = n_continuous + len(table.dense.features)
    for unit in units:
        if cuts[GAIN, unit] != UNKNOWN:
            continue
        if unit < n_continuous:
            n_present = n_present or list_present(node.totals, classes, scan.node[0])
            _search_continuous(cuts, unit, table, node, scan, classes.present[:n_present])
        elif unit < first_sparse:
            length = tally_dense(table.dense, unit - n_continuous, node.entries, tally, scan)
            cuts[GAIN, unit], cuts[THRESHOLD, unit] = best_cut(scan, length)
            cuts[FEATURE, unit] = table.dense.features[unit - n_continuous]
        else:
            cuts[GAIN, unit], lacks_sparse = CONSTANT, True
    if lacks_sparse:
        if len(node.entries) > SMALL_NODE_ROWS:  # Later subsets will want the other units.
            cuts[GAIN][first_sparse:].fill(CONSTANT)
        _search_sparse(cuts, table.sparse, node, tally, scan)
    while True:
        best, rival_gain, n_varying = _highest(cuts, units)
        if not 0 <= best < n_continuous or _is_certain(cuts, best, rival_gain):
            return best, n_varying
        _scan_exactly(cuts, best, table, node, scan)
        units = units[:n_varying]


@inlined
def _is_certain(cuts: Floats, unit: int, rival_gain: float) -> bool:
    """Whether the exact scan would find this cut, and it would beat the other units."""
    margin = cuts[MARGIN, unit]
    is_ahead = cuts[GAIN, unit] - margin > rival_gain and not np.isnan(cuts[THRESHOLD, unit])
    return bool(margin == 0 or is_ahead)


@inlined
def _search_continuous(
    cuts: Floats, unit: int, table: FeatureTable, node: Node, scan: Scan, present: np.ndarray
) -> None:
    cuts[FEATURE, unit] = table.continuous.features[unit]
    entries = node.continuous[unit][node.start : node.end]
    if value_of(entries[0]) == value_of(entries[-1]):
        cuts[GAIN, unit] = CONSTANT
    elif len(entries) < ESTIMATED_ROWS or len(present) > MOST_CLASSES:
        _scan_exactly(cuts, unit, table, node, scan)
    else:
        gain, margin, threshold = estimate_cut(entries, present, scan.node[0])
        cuts[GAIN, unit], cuts[MARGIN, unit] = gain + margin, 2 * margin
        cuts[THRESHOLD, unit] = threshold


@inlined
def _scan_exactly(cuts: Floats, unit: int, table: FeatureTable, node: Node, scan: Scan) -> None:
    entries = node.continuous[unit][node.start : node.end]
    length = merge(entries, table.labels, scan)
    cuts[GAIN, unit], cuts[THRESHOLD, unit] = best_cut(scan, length)
    cuts[MARGIN, unit] = 0


@inlined
def _search_sparse(
    cuts: Floats, sparse: SparseFeatures, node: Node, tally: Tally, scan: Scan
) -> None:
    """Improve on the gain of each sparse unit that has one. One pass over the rows serves all."""
    used = tally.used_cells[: tally_sparse(sparse, node.entries, tally)]
    start = end = 0
    while start < len(used):
        line = sparse.lines[used[start]]
        while end < len(used) and sparse.lines[used[end]] == line:
            end += 1
        cells, unit, start = used[start:end], sparse.units[line], end
        if cuts[GAIN, unit] == UNKNOWN:
            for cell in cells:
                tally.counts[cell] = 0
            continue
        length = with_usual_value(sparse, line, cells, node.totals, tally, scan)
        gain, threshold = best_cut(scan, length)
        if gain > cuts[GAIN, unit]:
            cuts[GAIN, unit], cuts[THRESHOLD, unit] = gain, threshold
            cuts[FEATURE, unit] = sparse.features[line]


@inlined
def _highest(cuts: Floats, units: Ints) -> tuple[int, float, int]:
    """The best unit as the gains stand, the next gain, and how many units vary.

    The first feature wins a tie.
    """
    best, best_gain, rival_gain, n_varying = -1, CONSTANT, CONSTANT, 0
    for i in range(len(units)):
        unit = units[i]
        gain = cuts[GAIN, unit]
        if gain == CONSTANT:
            continue
        units[i], units[n_varying] = units[n_varying], unit
        n_varying += 1
        rival_gain = max(rival_gain, min(gain, best_gain))
        if gain > best_gain or (gain == best_gain and cuts[FEATURE, unit] < cuts[FEATURE, best]):
            best, best_gain = unit, gain
    return best, rival_gain, n_varying
