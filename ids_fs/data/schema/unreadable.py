"""Cells that cannot be read: a few are noted, and many are refused."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ids_fs.errors import InputError

MOST_UNREADABLE = 0.5
"""A column is refused once this share of its filled cells cannot be read."""


class Unreadable(NamedTuple):
    """The cells of a column that are neither blank nor of its kind."""

    cells: int
    filled: int
    """How many of the column's cells are not blank."""
    example: str

    def note(self, name: str, where: str) -> str:
        return (
            f"{self.cells:,} cell(s) of {name!r} in {where} cannot be read, and count as missing."
        )


class CellTally:
    """Accounts for the unreadable cells of several pieces as if they were one table."""

    def __init__(self) -> None:
        self.unread: dict[str, Unreadable] = {}
        self._filled = Counter[str]()

    def add(self, columns: Mapping[str, Any], unread: Mapping[str, Unreadable]) -> None:
        """Count what `Schema.convert` gave, or refuse it and count nothing."""
        filled = self._filled.copy()
        for name, column in columns.items():
            if isinstance(column, np.ndarray):
                filled[name] += unread[name].filled if name in unread else (~np.isnan(column)).sum()
        totals = {}
        for name, found in {**self.unread, **unread}.items():
            count = sum(part[name].cells for part in (self.unread, unread) if name in part)
            totals[name] = Unreadable(count, filled[name], found.example)
        account_for(totals, "the flows")
        self.unread, self._filled = totals, filled

    def notes(self) -> list[str]:
        return account_for(self.unread, "the flows")


def account_for(unread: Mapping[str, Unreadable], where: str) -> list[str]:
    """A note on each column with a few unreadable cells. One with many is refused."""
    if refused := [
        f"{name!r} ({found.cells:,} of {found.filled:,} cells, such as {found.example[:40]!r})"
        for name, found in unread.items()
        if found.cells >= MOST_UNREADABLE * found.filled
    ]:
        raise InputError(
            f"These columns of {where} should hold numbers or dates, and cannot be read: "
            f"{', '.join(refused[:12])}. Write them without units or other text."
        )
    return [found.note(name, where) for name, found in unread.items()]
