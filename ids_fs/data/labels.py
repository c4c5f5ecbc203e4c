"""The target column, its classes, and other columns that give the class away."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ids_fs.arrays import Ints
from ids_fs.config.base import did_you_mean
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.identifiers import speaks_of_behaviour, words_of
from ids_fs.data.limits import MOST_CLASSES
from ids_fs.data.names import listing
from ids_fs.errors import InputError

BENIGN_NAMES = (
    *("benign", "normal", "benigntraffic", "benign traffic", "normal traffic", "legitimate"),
    *("legit", "clean", "background", "none", "no attack", "non-attack", "0"),
)
_STRONG = (
    "label(?:s|l?ed)?|lbl|class(?:es|ification)?|attack|malicious|malware|threat|intrusion|anomaly|"
    "anomalous|benign|target|groundtruth|(?:sub)?category|outcome|verdict"
)
_WEAK = "type|cat|family|kind|group|tactic|technique|stage|activity|result|normal|tag|alert|evil"
_NEUTRAL = "is|sub|detailed|detail|full|fine|coarse|main|binary|bin|multi|true|name|id|code|num|"
_NEUTRAL += "enc|encoded|flag|of|mitre"
_ANY = f"(?:{_STRONG}|{_WEAK}|{_NEUTRAL}){{0,3}}"
_LABEL_NAME = re.compile(f"{_ANY}(?:{_STRONG}){_ANY}|y(?:true)?|gt")
_LABEL_WORD = re.compile(rf"\b(?:{_STRONG}|{_WEAK})\b")
_MAYBE_LABEL_NAME = re.compile(f"(?:traffic|flow|event)?{_ANY}(?:{_STRONG}|{_WEAK}){_ANY}")
_MOST_LABELS = 2000


@dataclass(frozen=True)
class Labels:
    codes: Ints
    """Each row's position in `classes`, or -1 if it has no label."""
    classes: list[str]
    benign: str | None
    notes: list[str]


def has_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.fullmatch(words_of(name).replace(" ", "")))


def obvious_target(columns: Mapping[str, Column]) -> str:
    """The one column that looks like a label."""
    named = [name for name in columns if has_label_name(name)]
    likely = [name for name in columns if name not in named and _may_be_label(name, columns[name])]
    if named:
        codes = pd.factorize(columns[named[0]])[0]
        likely = [name for name in likely if gives_class_away(name, columns[name], codes, None)]
    candidates = [name for name in columns if name in named + likely]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"Several columns look like labels: {listing(candidates)}. Choose one with --target."
        )
    few = [name for name in reversed(list(columns)) if 1 < columns[name].nunique() <= MOST_CLASSES]
    few.sort(key=lambda name: not cells.is_text(columns[name]))
    raise InputError(
        "No column is obviously the label. Name it with --target; "
        f"the candidates are {listing(few or columns)}."
    )


def _may_be_label(name: str, column: Column) -> bool:
    named = _MAYBE_LABEL_NAME.fullmatch(words_of(name).replace(" ", ""))
    return bool(named) or _names_benign_traffic(column)


def _names_benign_traffic(column: Column) -> bool:
    if not cells.is_text(column) or len(column.cat.categories) > _MOST_LABELS:
        return False
    return any(level.casefold() in BENIGN_NAMES[:5] for level in column.cat.categories)


def gives_class_away(name: str, column: Column, codes: Ints, benign: int | None) -> str | None:
    """Why a column is a second label, if it is one.

    Predicting well is not enough. A column must be named like a label, or else mirror the classes
    exactly without being named like behaviour.
    """
    if has_label_name(name):
        return "its name"
    hinted = _may_be_label(name, column)
    worded = bool(_LABEL_WORD.search(words_of(name)))
    if speaks_of_behaviour(name) and not (hinted or re.search(_STRONG, words_of(name))):
        return None
    if column[:5000].nunique() > _MOST_LABELS:
        return None
    values, levels = pd.factorize(column, use_na_sentinel=False)
    if not 1 < len(levels) <= min(_MOST_LABELS, len(column) / 3):
        return None
    table = _cross_table(values[codes >= 0], codes[codes >= 0])
    coarser, finer = _explained(table.T), _explained(table)
    if hinted and max(coarser, finer) > 0.9:
        return "its name or wording, and values that follow the classes"
    nominal = cells.is_text(column) or worded or _are_codes(column, len(levels))
    marks_attacks = benign is not None and len(levels) == 2 and _marks(table, benign)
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


def _are_codes(column: Column, levels: int) -> bool:
    """Whether numbers could be the positions of classes in a list."""
    return bool(column.dropna().isin(range(-1, levels + 1)).all())


def _marks(table: Ints, benign: int) -> bool:
    """Whether two values part benign rows from attacks, but for a few slips."""
    return _explained(np.c_[table[:, benign], table.sum(axis=1) - table[:, benign]]) > 0.99


def read_labels(
    target: str,
    column: Column,
    others: Collection[Column],
    class_map: Mapping[str, Collection[str]],
    benign: str | None,
    usual_benign: str | None,
) -> Labels:
    """Classes in the order of their keys. `others` are the other label columns."""
    _check_target(target, column)
    codes, texts = cells.distinct(cells.to_arrow(column))
    names = _mapped(texts.to_pylist(), class_map)
    notes = []
    if (codes < 0).any() and (blank := _blank_class(codes < 0, others, benign)):
        notes.append(f"{(codes < 0).sum():,} rows with a blank {target!r} are the class {blank!r}.")
        codes, names = np.where(codes < 0, len(names), codes), [*names, blank]
        benign = blank if not benign or cells.keys_of([benign]) == [None] else benign
    if _ends_cut_short(codes, names):
        notes.append(f"The last row's label, {names[codes[-1]]!r}, is cut short.")
        codes = np.append(codes[:-1], -1)
    keys = cells.keys_of(names)
    spelling = {keys[code]: names[code] for code in np.unique(codes[codes >= 0])[::-1]}
    order = sorted(spelling, key=_numbers_first)
    positions = np.array([order.index(key) if key in spelling else -1 for key in keys], int)
    classes = [spelling[key] for key in order]
    _check_classes(target, classes)
    benign = _asked_benign(classes, benign) if benign else _obvious_benign(classes, usual_benign)
    return Labels(cells.spread(positions, codes, -1), classes, benign, notes)


def _numbers_first(key: str | None) -> tuple[float, str]:
    key = key or ""
    return int(key) if re.fullmatch(r"-?[0-9]+", key) else np.inf, key


def _mapped(names: list[str], class_map: Mapping[str, Collection[str]]) -> list[str]:
    pairs = [(label, name) for name, labels in class_map.items() for label in (name, *labels)]
    keys = cells.keys_of([label for label, _ in pairs])
    class_of = {key: name for key, (_, name) in zip(keys, pairs, strict=True)}
    return [class_of.get(key, name) for key, name in zip(cells.keys_of(names), names, strict=True)]


def _blank_class(blank: Ints, others: Collection[Column], benign: str | None) -> str | None:
    """The class of rows with no label, if they are the benign ones and nothing else is."""
    for other in others:
        said = other[blank].unique()
        if len(said) == 1 and not (other[~blank] == said[0]).any():
            if said[0] == 0:
                return "benign"
            if str(said[0]).casefold() in BENIGN_NAMES:
                return str(said[0])
    return "benign" if benign and cells.keys_of([benign]) == [None] else None


def _ends_cut_short(codes: Ints, names: list[str]) -> bool:
    """Whether the last label is the start of the one before it, and occurs nowhere else."""
    if len(codes) < 2 or codes[-1] < 0 or (codes == codes[-1]).sum() > 1:
        return False
    last = names[codes[-1]]
    return not last.isdigit() and any(re.match(re.escape(last) + r"[^\W_]", n) for n in names)


def _check_target(target: str, column: Column) -> None:
    count = column.nunique()
    if not cells.is_text(column) and count > 2 and (column.dropna() % 1 != 0).any():
        raise InputError(
            f"{target!r} holds continuous numbers, not classes. Name the label column with "
            "--target, or bin its values."
        )
    if count > _MOST_LABELS:
        raise _too_many(target, count)


def _check_classes(target: str, classes: list[str]) -> None:
    if not classes:
        raise InputError(f"{target!r} is blank in every row. Label the rows, or change --target.")
    if len(classes) > MOST_CLASSES:
        raise _too_many(target, len(classes))


def _too_many(target: str, count: int) -> InputError:
    return InputError(
        f"{target!r} has {count:,} distinct values, and the limit is {MOST_CLASSES} classes. If it "
        "is continuous or an id, change --target; otherwise gather its labels in a profile."
    )


def _obvious_benign(classes: list[str], usual: str | None) -> str | None:
    by_key = dict(zip(cells.keys_of(classes), classes, strict=True))
    # Among numbered classes, 0 means benign only in a yes-or-no label.
    names = BENIGN_NAMES if set(by_key) == {"0", "1"} else BENIGN_NAMES[:-1]
    return next(
        (by_key[key] for key in cells.keys_of([usual or "", *names]) if key in by_key), None
    )


def _asked_benign(classes: list[str], asked: str) -> str:
    *keys, key = cells.keys_of([*classes, asked])
    if key not in keys:
        raise InputError(
            f"--benign {asked!r} is not among the classes: {listing(classes)}."
            + did_you_mean(asked, classes)
        )
    return classes[keys.index(key)]
