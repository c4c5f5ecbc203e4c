"""Raw columns, with each row's position and an account of what reading left out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ids_fs.arrays import Ints, Mask
from ids_fs.config.base import did_you_mean
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, decimals
from ids_fs.data.cells.threads import map_columns
from ids_fs.data.reading.files import Origin
from ids_fs.data.reading.names import listing, match_names
from ids_fs.errors import InputError

_LEAST_SHARED = 0.8
"""The share of their columns that the files of one dataset must have in common."""


@dataclass
class Table:
    name: str
    columns: dict[str, Arrow]
    positions: Ints
    """Each row's position among the flows that the table had before any was left out."""
    flows: int
    """How many flows that was."""
    origin: Origin | None = None
    separator: str = ""
    """Empty unless the table was delimited text."""
    decimal: str | None = None
    """The decimal mark of the numbers that are text, once it is known."""
    omits_unset: bool = False
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.positions)

    def rename(self, spellings: Iterable[str]) -> None:
        """Spell the columns as given, where they are the same but for their spelling."""
        new = {old: new for new, old in match_names(spellings, self.columns).items()}
        self.columns = {new.get(name, name): column for name, column in self.columns.items()}

    def find(self, name: str, option: str) -> str:
        """The table's spelling of a column that the user named."""
        if found := match_names([name], self.columns):
            return found[name]
        # A profile may have named the columns of a file whose user counts them.
        place = None if self.has_header else re.fullmatch(r"column_([1-9]\d*)", name)
        if place and int(place[1]) <= len(self.columns):
            return list(self.columns)[int(place[1]) - 1]
        if name in self.dropped:
            raise InputError(f"{option} names {name!r}, which is {self.dropped[name]}. Add it.")
        hint = did_you_mean(name, list(self.columns)) or f" It has {listing(self.columns, 50)}."
        raise InputError(f"{option} names {name!r}, which is not a column of {self.name}.{hint}")

    def respell(self, decimal: str, names: Iterable[str]) -> None:
        """Write the numbers in these columns with this decimal mark."""
        if self.decimal and self.decimal != decimal:
            for name in names:
                self.columns[name] = decimals.with_other_mark(self.columns[name], self.decimal)
        self.decimal = decimal

    def leave_out(self, rows: Mask, why: str) -> None:
        self.note_left_out(int(rows.sum()), why)
        if rows.any():
            self.columns = {name: column.filter(~rows) for name, column in self.columns.items()}
            self.positions = self.positions[~rows]

    def note_left_out(self, count: int, why: str) -> None:
        if count:
            self.notes.append(f"{self.name}: left out {count:,} row(s) {why}.")


def without_empty(tables: list[Table]) -> list[Table]:
    """The tables that have rows, or else the first. They account for the others' broken rows."""
    kept = [table for table in tables if len(table)] or tables[:1]
    skipped = 0
    for table in tables:
        if len(table):
            table.positions, table.flows = table.positions + skipped, table.flows + skipped
            skipped = 0
        elif table is not kept[0]:
            skipped += table.flows
            kept[0].notes += table.notes
    return kept


def stack_tables(tables: list[Table]) -> Table:
    """Tables of one decimal mark under each other, in the columns that they all have."""
    first = tables[0]
    if len(tables) == 1:
        return first
    starts = np.cumsum([0, *(table.flows for table in tables)])
    whole = Table(
        name=f"{first.name} and {len(tables) - 1} more",
        columns={},
        positions=np.concatenate([t.positions + s for t, s in zip(tables, starts, strict=False)]),
        flows=int(starts[-1]),
        separator=first.separator,
        decimal=first.decimal,
        omits_unset=any(table.omits_unset for table in tables),
        has_header=any(table.has_header for table in tables),
    )
    seen = list(first.columns)
    for table in tables:
        table.rename(seen)
        seen += [name for name in table.columns if name not in seen]
        whole.notes += table.notes
    for table in tables:
        absent = [name for name in seen if name not in table.columns]
        if table.omits_unset:
            table.columns |= dict.fromkeys(absent, pa.nulls(len(table)))
            continue
        whole.dropped |= dict.fromkeys(absent, f"missing from {table.name}")
        if len(whole.dropped) > (1 - _LEAST_SHARED) * len(seen):
            raise InputError(
                f"The files do not have the same columns: {table.name} lacks {listing(absent, 5)}. "
                "Name files of one layout, with a glob such as 'folder/*.csv'."
            )
    for name in seen:
        if name not in whole.dropped:
            whole.columns[name] = _stack([t.columns.pop(name) for t in tables], first.decimal)
    return whole


def _stack(parts: list[Arrow], decimal: str | None) -> Arrow:
    kinds = {part.type for part in parts} - {pa.null()}
    if len(kinds) == 1 and not pa.types.is_dictionary(kind := next(iter(kinds))):
        return pa.chunked_array([c for part in parts for c in cells.chunks(part.cast(kind))], kind)
    texts = [
        decimals.with_other_mark(cells.as_text(part), ".")
        if decimal == "," and not cells.holds_text(part)
        else part
        for part in parts
    ]
    return cells.stack_texts(texts)


def prepare_for_learning(table: Table, labels: str = "") -> None:
    """Hold each distinct word once, and leave out the rows that have no values.

    `labels` is a column that was not in the file.
    """
    compacted = map_columns(cells.compact, table.columns.values(), len(table))
    table.columns = dict(zip(table.columns, compacted, strict=True))
    table.leave_out(empty_rows(table, labels), "with no values")
    if not len(table):
        raise InputError(f"{table.name} has no rows with values, and so no flows. Give some.")


def empty_rows(table: Table, ignored: str = "") -> Mask:
    """Which rows are blank in every column but the ignored one."""
    empty = np.ones(len(table), bool)
    written = (column for name, column in table.columns.items() if name != ignored)
    for column in sorted(written, key=_cost_of_finding_blanks):
        if empty.any():
            empty[empty] = cells.raw_blanks(column if empty.all() else column.filter(empty))
    return empty


def _cost_of_finding_blanks(column: Arrow) -> tuple[int, int]:
    encoded = isinstance(column, pa.DictionaryArray)
    return column.null_count, len(column.dictionary if encoded else column)
