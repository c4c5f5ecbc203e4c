"""Learn a column's rule from the training rows: its levels, or what fills its blanks."""

from collections import Counter
from typing import Any

import numpy as np

from ids_fs.arrays import Floats
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.dataset import Missing
from ids_fs.data.encoding.rules import BLANK_LEVEL, LARGEST, Rule
from ids_fs.data.schema.formats import ColumnFormat, Kind
from ids_fs.data.schema.kinds import is_private

MOST_LEVELS = 100
MOST_MISSING = 0.4
_EXACT = 2**24
"""Up to this size, float32 holds every whole number."""
_CONSTANT = "constant in the training rows"


def fit_rule(
    name: str, column: Any, form: ColumnFormat, missing: Missing, kept: bool
) -> Rule | str:
    """A column's rule, or the reason why it has none. `kept` is whether the user asked for it."""
    if form.kind == "category":
        return _fit_levels(name, column, form, kept) or _CONSTANT
    if form.kind == "presence":
        present = form.present(column)
        return Rule(name, form.kind, (name,)) if 0 < present.mean() < 1 else _CONSTANT
    return _fit_numbers(name, column, form.kind, form.blank_is_zero(missing), kept)


def offset_of(numbers: Floats) -> float:
    """What to take from large numbers that float32 would merge, such as 32 flags; mostly zero."""
    sample = numbers[:: len(numbers) // 2000 + 1]
    large = np.abs(sample) > _EXACT
    if not large.any():
        return 0.0
    values = np.unique(sample[np.abs(sample) < LARGEST])
    merged = values[1:][np.diff(values.astype(np.float32)) == 0]
    return float(merged[len(merged) // 2]) if 4 * len(merged) >= len(values) > 0 else 0.0


def _fit_numbers(
    name: str, column: Floats, kind: Kind, blank_is_zero: bool, kept: bool
) -> Rule | str:
    offset = offset_of(column)
    numbers = (column - offset if offset else column).clip(-LARGEST, LARGEST).astype(np.float32)
    known = numbers[~np.isnan(numbers)]
    missing = 1 - len(known) / max(len(numbers), 1)
    if missing > MOST_MISSING + 1e-12 and not (blank_is_zero or kept):
        return f"{missing:.0%} missing in the training rows"
    if not len(known):
        return _CONSTANT
    fill = 0.0 - offset if blank_is_zero else _median(known)
    if known.min() == known.max() and (not missing or fill == known[0]):
        return _CONSTANT
    return Rule(name, kind, (name,), fill, offset=offset)


def _median(numbers: Floats) -> float:
    # On counters, with their many ties, sorting is several times faster than `np.median`.
    ordered = np.sort(numbers)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _fit_levels(
    name: str, column: Column, form: ColumnFormat, private_allowed: bool
) -> Rule | None:
    codes, texts = form.distinct(column)
    blanks, *counts = cells.count(codes, len(texts)).tolist()
    keys = cells.interpret(texts)[0].fill_null(BLANK_LEVEL)
    spellings = cells.tidy(texts).fill_null(BLANK_LEVEL).to_pylist()
    totals, labels = Counter({BLANK_LEVEL: blanks}), {BLANK_LEVEL: "missing"}
    for count, key, spelling in sorted(zip(counts, keys.to_pylist(), spellings, strict=True))[::-1]:
        totals[key] += count
        labels.setdefault(key, spelling)
    if len(+totals) < 2:
        return None
    private = () if private_allowed else keys.filter(is_private(keys)).to_pylist()
    commonest = sorted(set(+totals) - set(private), key=lambda key: (-totals[key], key))
    levels = tuple(sorted(commonest[:MOST_LEVELS]))
    names = tuple(f"{name}_{labels[level]}" for level in levels)
    none_not_blank = "None" in spellings and not totals[BLANK_LEVEL]
    rule = Rule(name, "category", names, levels=levels, none_not_blank=none_not_blank)
    return rule if levels else None
