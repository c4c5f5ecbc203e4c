"""Recognise label columns, by their names or because they give the class away."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ids_fs.arrays import Ints, Mask
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.labels.classes import BENIGN_WORDS
from ids_fs.data.reading.limits import MOST_CLASSES
from ids_fs.data.reading.names import name_key
from ids_fs.data.schema.identifiers import speaks_of_behaviour, words_of

_STRONG = (
    "label(?:s|l?ed)?|lbl|class(?:es|ification)?|attack|malicious|malware|threat|intrusion|anomaly|"
    "anomalous|benign|target|groundtruth|(?:sub)?category|outcome|verdict"
)
_WEAK = "type|cat|family|kind|group|tactic|technique|stage|activity|result|normal|tag|alert|evil"
_NEUTRAL = "is|sub|detailed|detail|full|fine|coarse|main|binary|bin|multi|true|name|id|code|num|"
_NEUTRAL += "enc|encoded|flag|of|mitre"
_ANY = f"(?:{_STRONG}|{_WEAK}|{_NEUTRAL}){{0,3}}"
_LABEL_NAME = re.compile(f"{_ANY}(?:{_STRONG}){_ANY}")
_LABEL_WORD = re.compile(rf"\b(?:{_STRONG}|{_WEAK})\b")
_MAYBE_LABEL_NAME = re.compile(f"(?:traffic|flow|event)?{_ANY}(?:{_STRONG}|{_WEAK}){_ANY}")
_BENIGN_WORD = rf"(?i)^\s*({'|'.join(BENIGN_WORDS)})\.?\s*$"
MOST_LABEL_VALUES = 2000
"""A column with more distinct values than this is no label."""


def has_label_name(name: str) -> bool:
    words = words_of(name).replace(" ", "")
    return name_key(name) in ("y", "ytrue", "gt") or bool(_LABEL_NAME.fullmatch(words))


def may_be_label(name: str, column: "Arrow | Column") -> bool:
    """Whether a column's name hints at a label, or one of its values is a word for benign."""
    named = _MAYBE_LABEL_NAME.fullmatch(words_of(name).replace(" ", ""))
    return bool(named) or _names_benign_traffic(column)


def _names_benign_traffic(column: "Arrow | Column") -> bool:
    """For a clean column, or a raw one that holds each distinct word once."""
    if isinstance(column, pd.Series):
        words = cells.to_arrow(column.cat.categories) if cells.is_text(column) else ()
    else:
        words = getattr(cells.chunks(column)[0], "dictionary", ())
    if not 0 < len(words) <= MOST_LABEL_VALUES:
        return False
    return bool(cells.matches(cells.as_text(words), _BENIGN_WORD).any())


def gives_class_away(
    name: str, column: Column, codes: Ints, benign: Mask | None = None, classes: Iterable[str] = ()
) -> str | None:
    """Why a column is a second label, if it is one.

    Predicting well is not enough. A column must be named like a label, or else mirror the classes
    exactly without being named like behaviour.
    """
    if has_label_name(name):
        return "its name"
    benign = benign if benign is not None and benign.any() else None
    hinted = may_be_label(name, column)
    subject = re.sub(r"^(?:is|has) ", "", words_of(name))
    names_class = subject in map(words_of, classes)
    worded = names_class or bool(_LABEL_WORD.search(subject))
    if speaks_of_behaviour(subject) and not (hinted or names_class or re.search(_STRONG, subject)):
        return None
    plain = cells.comparable(column)
    # The first rows spare a continuous column the numbering of all its values.
    if len(pd.unique(plain[: 4 * MOST_LABEL_VALUES])) > MOST_LABEL_VALUES:
        return None
    could_be_codes = cells.is_text(column) or not (np.abs(plain) > MOST_CLASSES).any()
    if not (could_be_codes or hinted or worded):
        return None
    values, levels = pd.factorize(plain, use_na_sentinel=False)
    if not 1 < len(levels) <= min(MOST_LABEL_VALUES, len(column) / 3):
        return None
    table = _cross_table(values, codes)
    coarser, finer = _explained(table.T), _explained(table)
    if hinted and max(coarser, finer) > 0.9:
        return "its name or wording, and values that follow the classes"
    nominal = cells.is_text(column) or worded or _are_codes(levels)
    marks_attacks = benign is not None and len(levels) == 2 and _marks(table, benign)
    # A flag that only one kind of attack raises is how that attack behaves.
    is_flag = len(levels) == 2 and not (cells.is_text(column) or worded)
    if is_flag and benign is not None and not marks_attacks:
        return None
    if nominal and (coarser > 0.999 or marks_attacks):
        return "its values, which the class decides"
    if finer > 0.999 and (cells.is_text(column) or worded):
        return "its values, which decide the class"
    return None


def _cross_table(values: Ints, codes: Ints) -> Ints:
    shape = (int(values.max()) + 1, int(codes.max()) + 1)
    cell = np.ravel_multi_index((values, codes), shape)
    return np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)


def _explained(table: Ints) -> float:
    """The share of errors in guessing a cell's column that knowing its row removes."""
    blind = table.sum() - table.sum(axis=0).max()
    return float(1 - (table.sum() - table.max(axis=1).sum()) / blind) if blind else 0.0


def _are_codes(levels: NDArray[Any]) -> bool:
    """Whether numbers could be the positions of classes in a list."""
    return bool(np.isin(levels[~np.isnan(levels)], range(-1, len(levels) + 1)).all())


def _marks(table: Ints, benign: Mask) -> bool:
    """Whether two values part benign rows from attacks, but for a few slips."""
    return _explained(np.c_[table[:, benign].sum(axis=1), table[:, ~benign].sum(axis=1)]) > 0.99
