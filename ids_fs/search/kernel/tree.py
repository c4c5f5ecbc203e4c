"""Grows a tree depth first, and routes the validation rows down as it grows."""

from typing import NamedTuple

import numpy as np

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import compiled, inlined
from ids_fs.search.kernel.cuts import Node, Workspace, best_unit, new_workspace
from ids_fs.search.kernel.entries import (
    COPY_BITS,
    MOST_COPIES,
    copies_of,
    divide,
    fill_in_copies,
    prefetch_rows,
    row_of,
    value_of,
)
from ids_fs.search.kernel.lanes import N_LANES
from ids_fs.search.kernel.memo import FEATURE, THRESHOLD, Memo, key_of, new_memo, slot_of
from ids_fs.search.kernel.table import FeatureTable


class Lists(NamedTuple):
    """A fold's entries, reordered as the tree grows so that each node holds a slice of them."""

    train: Ints
    validation: Ints
    continuous: Ints
    """Each continuous feature's training entries, in order of value within each slice."""
    goes_right: Ints
    spare: Ints
    spare_continuous: Ints


class NodeStack(NamedTuple):
    """Nodes that wait to be split."""

    spans: Ints
    """Training start and end, validation start and end, depth, units that still vary."""
    keys: Ints
    totals: Ints


class FoldKernel:
    """Scores subsets on one fold. One thread uses it at a time."""

    def __init__(
        self,
        table: FeatureTable,
        train: Ints,
        validation: Ints,
        weights: Floats,
        max_depth: int | None,
        memo_bytes: int,
    ) -> None:
        n_rows, n_classes, n_units = len(table.labels), len(weights), int(table.units.max()) + 1
        self._table, self._weights = table, weights
        self._max_depth = min(max_depth or n_rows, n_rows)
        self._copies, scored_copies = (
            np.bincount(rows, minlength=n_rows).astype(np.uint32) for rows in (train, validation)
        )
        self._train, self._validation = _entries(self._copies), _entries(scored_copies)
        self._memo = new_memo(n_units, n_rows, memo_bytes)
        self._workspace = new_workspace(table, weights)
        self._lists = Lists(
            np.empty_like(self._train),
            np.empty_like(self._validation),
            np.zeros((len(table.continuous.features), len(self._train) + N_LANES), np.uint64),
            np.empty(n_rows, np.uint8),
            np.empty(max(len(self._train), len(self._validation)), np.uint32),
            np.empty(len(self._train), np.uint64),
        )
        height = self._max_depth + 2
        self._stack = NodeStack(
            np.empty((height, 6), np.int64),
            np.empty(height, np.uint64),
            np.empty((height, n_classes), np.int64),
        )

    def confusion(self, features: Ints) -> Ints:
        """The validation rows' confusion matrix, from a tree on whole candidates."""
        self._lists.train[:], self._lists.validation[:] = self._train, self._validation
        confusion = np.zeros((len(self._weights),) * 2, np.int64)
        _grow(
            self._table,
            np.unique(self._table.units[features]),
            self._copies,
            self._lists,
            self._weights,
            self._max_depth,
            self._memo,
            self._workspace,
            self._stack,
            confusion,
        )
        return confusion


def _entries(copies: Ints) -> Ints:
    blank = np.arange(len(copies), dtype=np.uint32) << COPY_BITS
    entries = np.empty(len(copies) + int(copies.sum()) // MOST_COPIES + 1, np.uint32)
    return entries[: fill_in_copies(blank, copies, entries)]


@compiled
def _grow(
    table: FeatureTable,
    units: Ints,
    copies: Ints,
    lists: Lists,
    weights: Floats,
    max_depth: int,
    memo: Memo,
    workspace: Workspace,
    stack: NodeStack,
    confusion: Ints,
) -> None:
    _set_span(stack, 0, (0, len(lists.train), 0, len(lists.validation), 0, len(units)))
    _count(table.labels, lists.train, stack, 0)
    for unit in units:
        if unit < len(lists.continuous):
            fill_in_copies(table.continuous.entries[unit], copies, lists.continuous[unit])
    top = 0
    while top >= 0:
        start, end, first, last, depth, n_varying = stack.spans[top]
        entries, scored = lists.train[start:end], lists.validation[first:last]
        totals, best = stack.totals[top], -1
        if _may_split(stack, top, max_depth):
            cuts = memo.cuts[slot_of(memo, stack.keys[top], len(entries))]
            node = Node(entries, totals, lists.continuous, start, end)
            best, n_varying = best_unit(cuts, units[:n_varying], table, node, workspace)
        if best < 0:
            prediction = _heaviest(totals, weights)
            for entry in scored:
                confusion[table.labels[row_of(entry)], prediction] += copies_of(entry)
            top -= 1
            continue
        values, threshold = table.values[int(cuts[FEATURE, best])], cuts[THRESHOLD, best]
        prefetch_rows(values, scored)
        middle = start + _divide_training(lists, best, values, threshold, start, end)
        border = first + divide(scored, values, threshold, lists.spare)
        small = (start, middle, first, border, depth + 1, n_varying)
        large = (middle, end, border, last, depth + 1, n_varying)
        if middle - start > end - middle:
            small, large = large, small
        _set_span(stack, top, large)
        _set_span(stack, top + 1, small)
        _count(table.labels, lists.train[small[0] : small[1]], stack, top + 1)
        _subtract_next(stack, top)
        if _may_split(stack, top, max_depth) or _may_split(stack, top + 1, max_depth):
            _divide_continuous(lists, units[:n_varying], best, start, middle, end)
        top += 1


@inlined
def _divide_training(
    lists: Lists, cut_unit: int, values: Floats, threshold: float, start: int, end: int
) -> int:
    """A continuous feature's own entries hold its values, which spares waiting for memory."""
    entries = lists.train[start:end]
    if cut_unit >= len(lists.continuous):
        prefetch_rows(values, entries)
        return divide(entries, values, threshold, lists.spare)
    for entry in lists.continuous[cut_unit][start:end]:
        lists.goes_right[row_of(entry)] = value_of(entry) > threshold
    return divide(entries, lists.goes_right, 0, lists.spare)


@inlined
def _divide_continuous(
    lists: Lists, units: Ints, cut_unit: int, start: int, middle: int, end: int
) -> None:
    knows_sides = cut_unit < len(lists.continuous)
    for unit in units:
        if unit >= len(lists.continuous) or unit == cut_unit:
            continue
        if not knows_sides:
            for i, entry in enumerate(lists.train[start:end]):
                lists.goes_right[row_of(entry)] = start + i >= middle
            knows_sides = True
        divide(lists.continuous[unit][start:end], lists.goes_right, 0, lists.spare_continuous)


@inlined
def _set_span(stack: NodeStack, node: int, span: tuple[int, ...]) -> None:
    for i in range(len(span)):
        stack.spans[node, i] = span[i]


@inlined
def _count(labels: Ints, entries: Ints, stack: NodeStack, node: int) -> None:
    """The entries are in order of class, so a running count spares reading each total back."""
    totals = stack.totals[node]
    totals.fill(0)
    count, before = np.uint64(0), np.uint16(0)
    for entry in entries:
        label = labels[row_of(entry)]
        count = (count if label == before else np.uint64(0)) + np.uint64(copies_of(entry))
        totals[label], before = count, label
    stack.keys[node] = key_of(entries)


@inlined
def _subtract_next(stack: NodeStack, node: int) -> None:
    """Turn a parent into its larger child, without counting that child's rows."""
    stack.keys[node] -= stack.keys[node + 1]
    for label in range(stack.totals.shape[1]):
        stack.totals[node, label] -= stack.totals[node + 1, label]


@inlined
def _may_split(stack: NodeStack, node: int, max_depth: int) -> bool:
    """A branch that no validation row reaches cannot change the score."""
    _, _, first, last, depth, _ = stack.spans[node]
    n_classes = 0
    for count in stack.totals[node]:
        n_classes += count > 0
    return bool(n_classes > 1 and first < last and depth < max_depth)


@inlined
def _heaviest(totals: Ints, weights: Floats) -> int:
    best = 0
    for label in range(len(totals)):
        if totals[label] * weights[label] > totals[best] * weights[best]:
            best = label
    return best
