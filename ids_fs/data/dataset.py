"""A labelled table of flows, after reading and column roles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ids_fs.arrays import Ints
from ids_fs.data.schema.formats import Kind
from ids_fs.data.schema.schema import Schema

Missing = Literal["zero", "median"]


@dataclass(frozen=True)
class DataSummary:
    """All that may be stored or shown about a dataset: it holds no rows."""

    name: str
    digest: str
    """Identifies the rows and labels, whatever the file's format and the column choices."""
    synthetic: bool
    target: str
    benign: tuple[str, ...]
    """The classes that raise no alert. There may be none."""
    class_counts: Mapping[str, int]
    """Rows of each class, in the order of the class codes."""
    kinds: Mapping[str, Kind]
    """The candidate columns, in the file's order."""
    dropped: Mapping[str, str]
    """Why each other column, the target aside, is not a candidate."""
    notes: tuple[str, ...]
    """Sentences on what reading did: rows left out, stray cells, overridden roles."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The user's profile and cost files, by their places among a run's artifacts."""
    files_digest: str = ""
    """Identifies the user's profile and cost files, and any row number or second label that is
    a feature or splits the rows; empty if there are none."""
    released_digest: str = ""
    """The digest under which 0.1.0 stored its runs and sweeps on this data."""
    same_rows: tuple[str, ...] = ()
    """Every digest that these rows have: under each task, and in 0.1.0."""
    benign_subclasses: tuple[str, ...] = ()
    """Which of `Dataset.subclasses` are benign."""

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.class_counts)

    @property
    def rows(self) -> int:
        return sum(self.class_counts.values())


@dataclass(frozen=True, eq=False)
class Dataset:
    """Flows and their labels. The rows of a separate test file follow the training file's."""

    summary: DataSummary
    X: pd.DataFrame
    """The candidate columns, not yet imputed or encoded."""
    codes: Ints
    """Each row's position in `summary.classes`."""
    subclasses: pd.Categorical
    """Each row's class before the binary task merged them. Splits are stratified by it."""
    positions: Ints
    """Each row's position among the flows of its file, or of a folder's files joined."""
    schema: Schema
    """How the candidate columns are read, in these flows and in all later ones."""
    blocks: Ints
    """Rows that are not independent share a block: the copies of a record, or a group."""
    records: Ints
    """Copies of a record share an id. These are the blocks, except under a group split."""
    identifiers: pd.DataFrame
    """The addresses, ports, times and ids that are not candidates."""
    missing: Missing
    tiers: Mapping[str, str]
    """The acquisition cost tier of every candidate column."""
    tier_costs: Mapping[str, float]
    time_order: Ints | None = None
    """Each row's rank in time, under a time split."""
    first_test_row: int | None = None
    kept: tuple[str, ...] = ()
    """The columns that the user asked to keep."""
    overridden: tuple[str, ...] = ()
    """Those of them that are features against their role."""

    @property
    def y(self) -> "pd.Series[str]":
        """Each row's class name."""
        return pd.Series(pd.Index(self.summary.classes)[self.codes], name=self.summary.target)
