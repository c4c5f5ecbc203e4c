"""Make a table of what was parsed: name its columns, and leave out the rows that are no flows."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa

from ids_fs.data import cells
from ids_fs.data.reading import headers
from ids_fs.data.reading.files import Origin
from ids_fs.data.reading.names import numbered_columns, unique_names
from ids_fs.data.reading.parsing.layout import NUMBER_CELL
from ids_fs.data.reading.parsing.parsed import Parsed
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.profile import builtin_profiles
from ids_fs.errors import InputError

_MOST_BROKEN = 0.05
"""The share of a file's rows that may be left out as broken."""
_FEW_BROKEN = 3
"""This many may be left out of any file. More of one width, one after the other, are no damage."""
TOTAL = re.compile(r" *(grand )?(totals?|sum):? *", re.IGNORECASE)
"""The first cell of a spreadsheet's row of totals."""


def as_table(
    origin: Origin | None, parsed: Parsed, layouts: Sequence[Sequence[str]], every_row: bool
) -> Table:
    """Give parsed columns their names, which `parsed.header` holds afterwards."""
    if not parsed.columns:
        raise InputError(f"{parsed.name} is empty. Give a file of flows.")
    if len(parsed.columns) < 2 and not every_row:
        raise InputError(
            f"{parsed.name} is not a table of several columns. Give the flows' features beside "
            "their labels, parted by commas, semicolons or tabs."
        )
    given = parsed.header or headers.header_among_rows(parsed.columns)
    header = given or _borrow_header(parsed, layouts, every_row)
    parsed.header = header = cells.tidy(pa.array(header, pa.string())).to_pylist()
    headers.refuse_other_header(parsed.name, header, parsed.columns)
    headers.refuse_broken_header(parsed.name, header, (row.text for row in parsed.broken))
    repeats = headers.repeats_header(header, parsed.columns)
    if every_row and not (origin or parsed.separator):
        repeats[:] = False  # A DataFrame's rows must stay in step with labels that are given apart.
    # A broken row is a flow, and keeps its place. A repeated header is none.
    rows = np.arange(len(parsed))
    broken_at = [row.rows_before for row in parsed.broken]
    positions = rows + np.searchsorted(broken_at, rows, "right") - np.cumsum(repeats)
    names = unique_names(name or f"Unnamed: {i}" for i, name in enumerate(header))
    table = Table(
        name=parsed.name,
        columns={
            name: column
            for name, written, column in zip(names, header, parsed.columns, strict=True)
            if written or not cells.raw_blanks(column).all()
        },
        positions=positions,
        flows=len(rows) + len(broken_at) - int(repeats.sum()),
        origin=origin,
        separator=parsed.separator,
        decimal="." if origin and origin.is_sheet else parsed.decimal,
        omits_unset=parsed.omits_unset,
        has_header=bool(given),
    )
    _account_for_broken(
        parsed, table, allowed=0 if every_row else max(_FEW_BROKEN, _MOST_BROKEN * len(rows))
    )
    table.leave_out(repeats, "that repeat the header")
    # A stream has no origin, and no last row: what ends a piece of it is chance.
    if origin and parsed.separator and _ends_in_total(table):
        table.leave_out(np.arange(len(table)) == len(table) - 1, "of totals")
        table.flows -= 1
    if header == numbered_columns(len(header)) and not given:
        table.notes.append(f"{table.name} has no header: its columns are column_1 to {header[-1]}.")
    if parsed.ends_mid_line and not every_row and _last_word_is_cut(table):
        table.leave_out(np.arange(len(table)) == len(table) - 1, "cut short in the last cell")
    return table


def _ends_in_total(table: Table) -> bool:
    """Whether the last row is a spreadsheet's sum: it starts with `Total`, as no other does."""
    if len(table) < 3 or not table.columns:
        return False
    first = next(iter(table.columns.values()))
    last = str(first[-1].as_py())
    return bool(TOTAL.fullmatch(last)) and cells.matches(first, f"^{last}$").sum() == 1


def _last_word_is_cut(table: Table) -> bool:
    """Whether the last cell occurs nowhere else, and is the start of another."""
    *_, raw = table.columns.values()
    if cells.plain_numbers(raw) is not None:
        return False
    column = cells.clean(*cells.distinct(raw))
    if not cells.is_text(column) or (column == column.iloc[-1]).sum() != 1:
        return False
    return bool(column.cat.categories.str.startswith(column.iloc[-1]).sum() > 1)


def _account_for_broken(parsed: Parsed, table: Table, allowed: float) -> None:
    """Note a few broken rows. Refuse many, and a block of them that looks like another table."""
    width = len(parsed.columns)
    # Unlike the lines of a note under a table, flows have numbers.
    flows = (row for row in parsed.broken if NUMBER_CELL.search(row.text.encode()))
    for (_, other), group in groupby(flows, lambda row: (row.rows_before, row.width)):
        if len(block := list(group)) > _FEW_BROKEN:
            raise InputError(
                f"From {block[0].text[:60]!r} on, {len(block):,} line(s) of {parsed.name} do not "
                f"have {width} cells, but {other}. If files were joined into it, give them one "
                "by one, or in a folder. Otherwise look for a stray quote or separator."
            )
    lines = [line for row in parsed.broken for line in row.text.splitlines()]
    if len(lines) > allowed:
        raise InputError(
            f"{len(lines):,} line(s) of {parsed.name} do not have {width} cells, such as "
            f"{lines[0][:60]!r}. Mend or remove them; look for a stray quote or separator."
        )
    table.note_left_out(len(lines), f"cut short or otherwise without {width} cells")


def _borrow_header(parsed: Parsed, layouts: Sequence[Sequence[str]], every_row: bool) -> list[str]:
    """Names for a table that has none: a layout's, a known dataset's, or else numbers."""
    columns = parsed.columns
    # Each line may end in a separator.
    trailing = len(columns) > 1 and columns[-1].null_count == len(parsed)
    filled = columns[:-1] if trailing else columns
    whole, shorter = ([n for n in layouts if len(n) == len(part)] for part in (columns, filled))
    if every_row and trailing and whole and shorter and list(whole[0][:-1]) != list(shorter[0]):
        raise InputError(
            f"{parsed.name} has no header and its lines end in a separator, so it is unclear "
            "whether it has the label. Add a header."
        )
    names = (
        next(iter(whole + shorter), None)
        or headers.known_header(filled, builtin_profiles().values())
        or numbered_columns(len(filled))
    )
    del columns[len(names) :]
    return list(names)
