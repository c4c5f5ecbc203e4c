"""What every parser gives."""

from dataclasses import dataclass, field

from ids_fs.data.cells import Arrow
from ids_fs.data.reading.parsing.layout import Layout

BLOCK_BYTES = 2**22
"""Small blocks parse faster, but a block must hold the longest row, which may list a lot."""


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
    broken: list[str] = field(default_factory=list)
    """The lines that have another number of cells than the header."""
    broken_at: list[int] = field(default_factory=list)
    """For each of those rows, how many whole rows come before it."""
    ends_mid_line: bool = False
    layout: Layout | None = None
    """For delimited text, how any later piece of the same file is parsed."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0
