"""The tree kernel: grows scikit-learn's Gini tree on a subset, and only scores it.

A feature's best cut depends on nothing but the node's rows, and related subsets reach the same
rows again and again. So cuts are remembered by set of rows, in a table of fixed size.
"""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.cells import Cells
from ids_fs.search.compiled import compiled
from ids_fs.search.cuts import CONSTANT, Tally, dense_cut, new_tally, sparse_cuts

UNKNOWN = -2.0
"""The gain of a cut that has not been searched for."""


class Side(NamedTuple):
    """The training or validation side of a fold."""

    copies: Ints
    """How often each distinct row occurs on this side."""
    rows: Ints
    """The rows that occur, reordered as the tree grows so that each node holds a slice."""


class Memo(NamedTuple):
    keys: Ints
    sizes: Ints
    cuts: Floats
    """Slots x features x (gain, threshold)."""


class Pending(NamedTuple):
    """Nodes that wait to be split."""

    spans: Ints
    """Training start and end, validation start and end, depth, features that still vary."""
    keys: Ints
    totals: Ints
    spare_rows: Ints


class FoldKernel:
    """Scores subsets on one fold. One thread uses it at a time."""

    def __init__(
        self,
        cells: Cells,
        train: Ints,
        validation: Ints,
        weights: Floats,
        max_depth: int | None,
        memo_bytes: int,
    ) -> None:
        n_features, n_rows = cells.values.shape
        n_classes = len(weights)
        self._cells, self._weights = cells, weights
        self._max_depth = min(max_depth or n_rows, n_rows)
        self._copies = [
            np.bincount(rows, minlength=n_rows).astype(np.uint32) for rows in (train, validation)
        ]
        self._rows = [np.flatnonzero(copies).astype(np.uint32) for copies in self._copies]
        self._tally = new_tally(cells, n_classes)
        n_slots = 2 * max(1, min(memo_bytes // (16 * n_features + 16) // 2, n_rows))
        self._memo = Memo(
            np.zeros(n_slots, np.uint64),
            np.zeros(n_slots, np.int64),
            np.empty((n_slots, n_features, 2)),
        )
        height = self._max_depth + 2
        self._pending = Pending(
            np.empty((height, 6), np.int64),
            np.empty(height, np.uint64),
            np.empty((height, n_classes), np.int64),
            np.empty(n_rows, np.uint32),
        )

    def confusion(self, features: Ints) -> Ints:
        """The validation rows' confusion matrix, from a tree that may use `features`."""
        train, validation = map(Side, self._copies, map(np.copy, self._rows))
        confusion = np.zeros((len(self._weights),) * 2, np.int64)
        _grow(
            self._cells,
            features.astype(np.int64),
            train,
            validation,
            self._weights,
            self._max_depth,
            self._memo,
            self._tally,
            self._pending,
            confusion,
        )
        return confusion


@compiled
def _grow(
    cells: Cells,
    features: Ints,
    train: Side,
    validation: Side,
    weights: Floats,
    max_depth: int,
    memo: Memo,
    tally: Tally,
    pending: Pending,
    confusion: Ints,
) -> None:
    _set_span(pending, 0, (0, len(train.rows), 0, len(validation.rows), 0, len(features)))
    _count(cells, train.rows, train.copies, pending, 0)
    top = 0
    while top >= 0:
        start, end, first, last, depth, n_varying = pending.spans[top]
        rows, scored, totals = (
            train.rows[start:end],
            validation.rows[first:last],
            pending.totals[top],
        )
        feature = -1
        if len(scored) and depth < max_depth and _is_mixed(totals):
            cuts = memo.cuts[_slot(memo, pending.keys[top], len(rows))]
            _complete(cuts, cells, features[:n_varying], rows, train.copies, totals, weights, tally)
            feature, n_varying = _choose(cuts, features[:n_varying])
        if feature < 0:
            prediction = _heaviest(totals, weights)
            for row in scored:
                confusion[cells.labels[row], prediction] += validation.copies[row]
            top -= 1
            continue
        values, threshold = cells.values[feature], cuts[feature, 1]
        middle = start + _partition(rows, values, threshold, pending.spare_rows)
        border = first + _partition(scored, values, threshold, pending.spare_rows)
        small = (start, middle, first, border, depth + 1, n_varying)
        large = (middle, end, border, last, depth + 1, n_varying)
        if middle - start > end - middle:
            small, large = large, small
        _set_span(pending, top, large)
        _set_span(pending, top + 1, small)
        _count(cells, train.rows[small[0] : small[1]], train.copies, pending, top + 1)
        _subtract_next(pending, top)
        top += 1


@compiled
def _set_span(pending: Pending, node: int, span: tuple[int, ...]) -> None:
    for i in range(len(span)):
        pending.spans[node, i] = span[i]


@compiled
def _count(cells: Cells, rows: Ints, copies: Ints, pending: Pending, node: int) -> None:
    totals, key = pending.totals[node], np.uint64(0)
    totals.fill(0)
    for row in rows:
        totals[cells.labels[row]] += copies[row]
        key += cells.row_keys[row]
    pending.keys[node] = key


@compiled
def _subtract_next(pending: Pending, node: int) -> None:
    """Turn a parent into its larger child, without counting that child's rows."""
    pending.keys[node] -= pending.keys[node + 1]
    for label in range(pending.totals.shape[1]):
        pending.totals[node, label] -= pending.totals[node + 1, label]


@compiled
def _slot(memo: Memo, key: np.uint64, size: int) -> int:
    """Where a node's cuts are kept. A new node replaces the cheaper of the two in its place."""
    slot = 2 * np.int64(key % np.uint64(len(memo.keys) // 2)).item()
    for candidate in range(slot, slot + 2):
        if memo.keys[candidate] == key and memo.sizes[candidate] == size:
            return candidate
    if memo.sizes[slot + 1] < memo.sizes[slot]:
        slot += 1
    memo.keys[slot], memo.sizes[slot] = key, size
    memo.cuts[slot].fill(UNKNOWN)
    return slot


@compiled
def _complete(
    cuts: Floats,
    cells: Cells,
    features: Ints,
    rows: Ints,
    copies: Ints,
    totals: Ints,
    weights: Floats,
    tally: Tally,
) -> None:
    """Search for the cuts that are not known yet."""
    for feature in features:
        if cuts[feature, 0] != UNKNOWN:
            continue
        if cells.dense_index[feature] < 0:
            sparse_cuts(cells, rows, copies, totals, weights, tally, cuts)
        else:
            cuts[feature, 0], cuts[feature, 1] = dense_cut(
                cells, feature, rows, copies, totals, weights, tally
            )


@compiled
def _choose(cuts: Floats, features: Ints) -> tuple[int, int]:
    """The best feature (the first on a tie, -1 if none), and how many vary: those move ahead."""
    best, best_gain, n_varying = -1, CONSTANT, 0
    for i in range(len(features)):
        feature = features[i]
        gain = cuts[feature, 0]
        if gain == CONSTANT:
            continue
        features[i], features[n_varying] = features[n_varying], feature
        n_varying += 1
        if gain > best_gain or (gain == best_gain and feature < best):
            best, best_gain = feature, gain
    return best, n_varying


@compiled
def _is_mixed(totals: Ints) -> bool:
    n_classes = 0
    for count in totals:
        n_classes += count > 0
    return n_classes > 1


@compiled
def _heaviest(totals: Ints, weights: Floats) -> int:
    best = 0
    for label in range(len(totals)):
        if totals[label] * weights[label] > totals[best] * weights[best]:
            best = label
    return best


@compiled
def _partition(rows: Ints, values: Floats, threshold: float, spare: Ints) -> int:
    """Move the rows at or below the threshold ahead, in order and without branching."""
    n_left = n_right = np.uint64(0)
    for row in rows:
        goes_left = values[row] <= threshold
        rows[n_left] = spare[n_right] = row
        n_left += np.uint64(goes_left)
        n_right += np.uint64(not goes_left)
    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    return len(rows) - len(right)
