"""Learn a column's format from all its training cells. Stored models carry this module."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column, decimals
from ids_fs.data.reading.names import name_key
from ids_fs.data.schema import times
from ids_fs.data.schema.formats import ColumnFormat, Kind
from ids_fs.data.schema.kinds import Values, infer_kind, is_private
from ids_fs.data.schema.schema import Schema, named

_HISTORY = r"(?i)^\s*([shadfrcgtwiqx^<]*|-|\(empty\))\s*$"
_BOTH_DIRECTIONS = r"[a-z][A-Z]|^Dd$|<[a-z]"
"""Zeek's `history` has a letter case for each direction. Words of the same letters do not."""
_LEAST_BLANK_SHARE = 0.05
"""A word that fills this share of a numeric column stands for a missing number."""


@dataclass(frozen=True, eq=False)
class Learned:
    format: ColumnFormat
    column: Column
    """The column, clean."""
    merged: tuple[tuple[str, ...], ...] = ()
    """The spellings of each word that has several."""


def learn(name: str, raw: Arrow, known: ColumnFormat, kind: Kind | None = None) -> Learned:
    """Complete what is known of a column. Without a `kind`, its values decide that too."""
    is_text = cells.holds_text(raw)
    form = replace(known, kind=kind or "numeric", base=known.base if is_text else 10)
    if form.kind != "numeric":
        form = replace(form, decimal=".")
    if (numbers := form.plain_numbers(raw)) is not None:
        if raw.type == "bool" and form.kind == "numeric":
            form = replace(form, flag=True)
        return Learned(form, pd.Series(numbers, copy=False))
    codes, texts = cells.distinct(raw)
    form = _with_spelling(name, texts, form, may_be_hex=kind is None)
    column = cells.clean(codes, form.respell(texts), none_is_blank=form.kind == "numeric")
    found = kind or infer_kind(column)
    if found != form.kind:
        # Among words, `1.500` is a name and not a number with thousands.
        if form.decimal == ",":
            column = cells.clean(codes, replace(form, decimal=".").respell(texts))
        form = replace(form, kind=found, decimal=".")
    if found == "numeric":
        return Learned(_for_numbers(form, texts, column), column)
    return Learned(_for_words(form, column), column, _merged(texts, form, column))


def learn_schema(flows: pd.DataFrame, kinds: Mapping[str, Kind] | None) -> Schema:
    """The schema of a DataFrame's columns, or of those in `kinds`, from their values alone."""
    flows = named(flows)
    wanted = Schema(dict.fromkeys(kinds or flows.columns, ColumnFormat()))
    found = wanted.require(flows.columns.tolist(), "the flows", all_named=True)
    raw = {name: cells.to_arrow(flows[found[name]]) for name in wanted.columns}
    decimal = "."
    if decimals.has_commas(raw.values()):
        decimal = decimals.prevailing(map(decimals.mark_of, raw.values())) or "."
    formats = {}
    for name, column in raw.items():
        kind = kinds[name] if kinds else None
        learned = learn(name, column, ColumnFormat(decimal=decimal), kind)
        formats[name] = as_kind(name, learned, kind or learned.format.kind)
    return Schema(formats, decimal)


def as_kind(name: str, learned: Learned, kind: Kind) -> ColumnFormat:
    """The format of a column that is used as another kind than it was read as."""
    form = learned.format
    if kind == "time":
        day_first = times.puts_day_first(name, cells.distinct(learned.column)[1])
        return replace(form, kind=kind, day_first=day_first)
    return form if kind == form.kind else replace(form, kind=kind, flag=False)


def _with_spelling(name: str, texts: Arrow, form: ColumnFormat, may_be_hex: bool) -> ColumnFormat:
    if form.kind == "numeric" and (form.decimal == "," or decimals.may_hold(",", texts)):
        form = replace(form, decimal=decimals.mark_of(texts) or form.decimal)
    if form.decimal == "," and decimals.holds_addresses(texts):
        form = replace(form, decimal=".")
    if name_key(name).endswith("history") and _are_histories(texts):
        return replace(form, case_sensitive=True)
    return replace(form, base=16) if may_be_hex and _are_hex(texts) else form


def _are_histories(texts: Arrow) -> bool:
    fits = cells.matches(texts, _HISTORY).all()
    return bool(fits and cells.matches(texts, _BOTH_DIRECTIONS).any())


def _are_hex(texts: Arrow) -> bool:
    """Whether these are short hexadecimal numbers without `0x`, such as a CAN frame's bytes."""
    if not cells.matches(texts[:200], r"(?i)^\s*([0-9a-f]{1,8}|[\W_]*|nan?|null)\s*$").all():
        return False
    keys = pc.utf8_lower(cells.tidy(texts.filter(cells.interpret(texts)[0].is_valid())))
    if not cells.matches(keys, "^[0-9a-f]{1,8}$").all() or not cells.matches(keys, r"^\d").any():
        return False
    lettered = keys.filter(~cells.matches(keys, r"^\d+(e\d+)?$")).to_pylist()
    widths = np.unique(pc.utf8_length(keys))
    # One letter throughout may be a unit, as in `10b`, and a few may be stray words.
    letters = set(re.findall("[a-f]", "".join(lettered)))
    return bool(lettered) and (
        (len(widths) == 1 and widths[0] > 1) or (len(lettered) > 3 and len(letters) > 2)
    )


def _for_numbers(form: ColumnFormat, texts: Arrow, column: Column) -> ColumnFormat:
    if cells.is_text(column):
        values = Values.of(column)
        common = values.is_word & (values.counts >= _LEAST_BLANK_SHARE * values.counts.sum())
        if values.are_numbers():
            words = values.keys.filter(common & ~is_private(values.keys))
            form = replace(form, blanks=tuple(sorted(words.to_pylist())))
    elif len(texts) < 10 and cells.matches(texts, r"(?i)^\s*(true|false)\s*$").any():
        form = replace(form, flag=bool(column.dropna().isin([0, 1]).all()))
    if form.decimal == "," and decimals.doubtful_number([texts], "."):
        form = replace(form, grouped=not (cells.as_numbers(column) % 1 > 0).any())
    return form


def _for_words(form: ColumnFormat, column: Column) -> ColumnFormat:
    """Zeek writes `T` and `F` in its logs, and `true` and `false` in its JSON."""
    words: list[str] = column.cat.categories[:3].tolist() if cells.is_text(column) else []
    is_flag = 0 < len(words) <= 2 and {word.upper() for word in words} <= {"T", "F"}
    return replace(form, flag=is_flag and not form.case_sensitive)


def _merged(texts: Arrow, form: ColumnFormat, column: Column) -> tuple[tuple[str, ...], ...]:
    if form.kind != "category" or not cells.is_text(column):
        return ()
    if len(set(texts.to_pylist()) - set(cells.BLANKS)) == len(column.cat.categories):
        return ()
    keys, numbers = cells.interpret(form.respell(texts))
    are_words = np.isnan(numbers)
    return spellings_of(keys.filter(are_words), cells.tidy(texts).filter(are_words))


def spellings_of(keys: Arrow, texts: Arrow) -> tuple[tuple[str, ...], ...]:
    """The texts that share a key, for each key that several have."""
    groups: dict[str, set[str]] = {}
    for key, text in zip(keys.to_pylist(), texts.to_pylist(), strict=True):
        if key is not None:
            groups.setdefault(key, set()).add(text)
    return tuple(tuple(sorted(group)) for _, group in sorted(groups.items()) if len(group) > 1)


def describe_merged(name: str, merged: tuple[tuple[str, ...], ...]) -> list[str]:
    """A note on the spellings that count as one, if there are any."""
    groups = [" = ".join(repr(text[:40]) for text in group[:4]) for group in merged[:5]]
    more = f", and {len(merged) - 5} more" if len(merged) > 5 else ""
    note = f"In {name!r} these spellings count as one: {'; '.join(groups)}{more}."
    return [note] if merged else []
