"""What every parser gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ids_fs.data.cells import Arrow
from ids_fs.data.reading.parsing.layout import Layout

BLOCK_BYTES = 2**22
"""Small blocks parse faster, but a block must hold the longest row, which may list a lot."""


class BrokenRow(NamedTuple):
    """A row that has another number of cells than the header."""

    text: str
    width: int
    rows_before: int
    """How many whole rows come before it."""


@dataclass
class Parsed:
    name: str
    header: list[str] | None
    columns: list[Arrow]
    separator: str = ""
    """Empty for a format that is not delimited text."""
    decimal: str | None = None
    """The decimal mark, if the format fixes it."""
    omits_unset: bool = False
    """Whether a flow leaves out the columns in which it is blank, as in JSON."""
    broken: list[BrokenRow] = field(default_factory=list)
    ends_mid_line: bool = False
    layout: Layout | None = None
    """For delimited text, how any later piece of the same file is parsed."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0
