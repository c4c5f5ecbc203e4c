"""Files and DataFrames as one table of clean columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.arrays import Mask
from ids_fs.data import cells, files, limits
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.names import listing, match_names, name_key, unique_names
from ids_fs.data.parsing import Parsed, parse
from ids_fs.data.profile import Profile, builtin_profiles
from ids_fs.errors import InputError

Source = pd.DataFrame | list[Path]
_MOST_BROKEN = 0.05
_LEAST_SHARED = 0.8
"""The share of their columns that the files of one dataset must have in common."""


@dataclass
class Table:
    name: str
    columns: dict[str, Column]
    notes: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def rename(self, spellings: Iterable[str]) -> None:
        """Spell the columns as given, where they are the same but for their spelling."""
        new = {old: new for new, old in match_names(spellings, self.columns).items()}
        self.columns = {new.get(name, name): column for name, column in self.columns.items()}

    def keep_rows(self, kept: Mask) -> None:
        if not kept.all():
            for name, column in self.columns.items():
                self.columns[name] = cells.clean(cells.to_arrow(column[kept]))


def read(source: Source, profile: Profile | None = None, *, every_row: bool = False) -> Table:
    """Read and stack all tables of a source. With `every_row`, a broken row is an error."""
    if isinstance(source, pd.DataFrame):
        tables = [_clean(_from_frame(source), profile, every_row)]
    else:
        tables = []
        for path in source:
            for name, data in files.contents(path):
                parsed = parse(name, data)
                del data
                tables.append(_clean(parsed, profile, every_row))
                limits.check_shape("The data", sum(map(len, tables)), len(tables[0].columns))
    if not any(map(len, tables)):
        raise InputError(f"{tables[0].name} has a header but no rows. Give a file of flows.")
    return _stack_shared([table for table in tables if len(table)])


def stack(parts: list[Column]) -> Column:
    """Clean columns one under the other."""
    if not any(map(cells.is_text, parts)):
        return pd.concat(parts, ignore_index=True)
    texts = [cells.as_text(cells.to_arrow(part)) for part in parts]
    return cells.clean(pa.chunked_array([pa.concat_arrays([text]) for text in texts]))


def _from_frame(frame: pd.DataFrame) -> Parsed:
    limits.check_shape("The DataFrame", *frame.shape)
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    header = None if frame.columns.dtype.kind == "i" else [str(name) for name in frame.columns]
    return Parsed("The DataFrame", header, [cells.to_arrow(column) for _, column in frame.items()])


def _clean(parsed: Parsed, profile: Profile | None, every_row: bool) -> Table:
    if not parsed.columns:
        raise InputError(f"{parsed.name} has no columns. Give a table of flows.")
    table = Table(parsed.name, {})
    rows = len(parsed.columns[0])
    limits.check_shape(parsed.name, rows, len(parsed.columns))
    _account_for_broken(parsed, table, allowed=0 if every_row else max(3, _MOST_BROKEN * rows))
    header = parsed.header or _borrow_header(parsed, profile, table)
    header = cells.tidy(pa.array(header, pa.string())).to_pylist()
    is_flow = ~_repeats_header(header, parsed.columns)
    _note_left_out(table, int((~is_flow).sum()), "that repeat the header")
    names = unique_names(name or f"Unnamed: {i}" for i, name in enumerate(header))
    empty = np.ones(is_flow.sum(), bool)
    for name, given in zip(names, header, strict=True):
        # Popping frees each column's text as soon as it is clean.
        raw = parsed.columns.pop(0)
        column = cells.clean(raw if is_flow.all() else raw.filter(is_flow))
        blank = column.isna().to_numpy()
        empty &= blank
        if given or not blank.all():
            table.columns[name] = column
    if not (every_row and parsed.name == "The DataFrame"):
        _note_left_out(table, int(empty.sum()), "with no values")
        table.keep_rows(~empty)
    return table


def _note_left_out(table: Table, count: int, why: str) -> None:
    if count:
        table.notes.append(f"{table.name}: left out {count:,} row(s) {why}.")


def _account_for_broken(parsed: Parsed, table: Table, allowed: float) -> None:
    width = len(parsed.columns)
    if len(parsed.broken) > allowed:
        raise InputError(
            f"{len(parsed.broken):,} line(s) of {parsed.name} do not have {width} cells, such as "
            f"{parsed.broken[0][:60]!r}. Mend or remove them; look for a stray quote or separator."
        )
    _note_left_out(table, len(parsed.broken), f"cut short or otherwise without {width} cells")


def _borrow_header(parsed: Parsed, profile: Profile | None, table: Table) -> list[str]:
    """Names for a table that has none: those of a profile with its shape, or else numbers."""
    width = len(parsed.columns)
    if profile and len(profile.columns) == width:
        return list(profile.columns)
    for known in builtin_profiles().values():
        # Flows to be scored may lack the labels, which come last.
        unlabelled = [name for name in known.columns if name not in known.roles.get("label", ())]
        for names in (list(known.columns), [name for name in unlabelled if name != known.target]):
            if len(names) == width and _has_shape(parsed.columns, known, names):
                return names
    table.notes.append(f"{table.name} has no header: its columns are column_1 to column_{width}.")
    return [f"column_{position + 1}" for position in range(width)]


def _has_shape(columns: list[Arrow], profile: Profile, names: list[str]) -> bool:
    """Whether numbers and words stand where the profile has them."""
    roles = profile.roles_of(names)
    is_text = [cells.is_text(cells.clean(column[:50])) for column in columns]
    words = [roles[name] for name, text in zip(names, is_text, strict=True) if text]
    return "category" in words and "numeric" not in words


def _repeats_header(header: list[str], columns: list[Arrow]) -> Mask:
    """The rows in which two named columns both hold their own names."""
    named = [(name, column) for name, column in zip(header, columns, strict=True) if name]
    repeats = np.full(len(columns[0]), bool(named))
    for name, column in named[:-3:-1]:
        if not repeats.any() or pa.types.is_floating(column.type):
            return np.zeros_like(repeats)
        codes, texts = cells.distinct(column.filter(repeats))
        spelled = r"(?i)^[\W_]*" + r"[\W_]*".join(rf"\x{{{ord(c):x}}}" for c in name_key(name))
        repeats[repeats] = cells.spread(cells.matches(texts, spelled + r"\W*$"), codes, False)
    return repeats


def _stack_shared(tables: list[Table]) -> Table:
    first = tables[0]
    if len(tables) == 1:
        return first
    whole = Table(f"{first.name} and {len(tables) - 1} more", {})
    seen = list(first.columns)
    for table in tables:
        table.rename(seen)
        seen += [name for name in table.columns if name not in seen]
        whole.notes += table.notes
    for table in tables:
        absent = [name for name in seen if name not in table.columns]
        whole.dropped |= dict.fromkeys(absent, f"missing from {table.name}")
        if len(whole.dropped) > (1 - _LEAST_SHARED) * len(seen):
            raise InputError(
                f"The files do not have the same columns: {table.name} lacks {listing(absent, 5)}. "
                "Name files of one layout, with a glob such as 'folder/*.csv'."
            )
    for name in seen:
        if name not in whole.dropped:
            whole.columns[name] = stack([table.columns.pop(name) for table in tables])
    return whole
