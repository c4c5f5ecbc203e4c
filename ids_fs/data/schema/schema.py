"""The schema: all that reading learned from the training files. Stored models carry this module.

Every flow after training goes through `Schema.read`, whichever way it comes in.
"""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

import pandas as pd

from ids_fs.arrays import Floats
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column, decimals, nested
from ids_fs.data.reading.names import listing, match_names, numbered_columns, unique_names
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.unreadable import Unreadable, account_for
from ids_fs.errors import InputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schema:
    columns: Mapping[str, ColumnFormat]
    decimal: str = "."
    separator: str | None = ""
    """That of the training files: empty if they had none, and None if it was not recorded."""
    layouts: tuple[tuple[str, ...], ...] = ()
    """If the training files had no header, their columns: all of them, then without labels."""
    landmarks: tuple[str, ...] = ()
    """Columns that show flows to be the exporter's. Only such flows may lack optional columns."""

    def restrict(self, names: Iterable[str]) -> Self:
        return replace(self, columns={name: self.columns[name] for name in names})

    def find(self, available: Collection[str]) -> dict[str, str]:
        """Map each column that is available, by its name or an alias, to its name there."""
        found = match_names(self.columns, available)
        if len(found) < len(self.columns):
            spare = [name for name in available if name not in found.values()]
            for name in (name for name in self.columns if name not in found):
                if spellings := match_names(self.columns[name].aliases, spare):
                    found[name] = next(iter(spellings.values()))
                    spare.remove(found[name])
        return found

    def require(self, available: Collection[str], where: str, *, all_named: bool) -> dict[str, str]:
        """Like `find`, but refuse flows that lack a column.

        `all_named` is for formats such as CSV, whose header names even the columns that are unset.
        """
        found = self.find(available)
        absent = [name for name in self.columns if name not in found]
        if absent and not all_named and match_names(self.landmarks, available):
            absent = [name for name in absent if not self.columns[name].optional]
        if absent:
            raise InputError(
                f"Needed columns are missing from {where}: {listing(absent)}. Add them."
            )
        return found

    def read(self, flows: pd.DataFrame) -> "dict[str, Floats | Column]":
        """The schema's columns of raw or clean flows, with numbers and times converted."""
        columns, unread = self.convert(flows)
        for note in account_for(unread, "the flows"):
            logger.warning(note)
        return columns

    def convert(
        self, flows: pd.DataFrame
    ) -> "tuple[dict[str, Floats | Column], dict[str, Unreadable]]":
        """As `read`, for a caller that accounts for the unreadable cells of several pieces."""
        columns = self._select(flows)
        numbers, unread = self._numbers(columns, "the flows")
        return {**columns, **numbers}, unread

    def read_numbers(
        self, columns: "Mapping[str, Column | Arrow]", where: str
    ) -> tuple[dict[str, Floats], list[str]]:
        """The numbers and times of these columns, and a note on each with unreadable cells."""
        numbers, unread = self._numbers(columns, where)
        return numbers, account_for(unread, where)

    def _numbers(
        self, columns: "Mapping[str, Column | Arrow]", where: str
    ) -> tuple[dict[str, Floats], dict[str, Unreadable]]:
        numbers, unread = {}, {}
        for name, form in self.columns.items():
            if form.kind in ("numeric", "time"):
                numbers[name], unreadable = form.numbers(name, columns[name])
                if unreadable:
                    unread[name] = unreadable
        self._check_hex(columns)
        self._check_decimal({name: columns[name] for name in numbers}, where)
        return numbers, unread

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. A format holds only what differs from the default."""
        usual = asdict(ColumnFormat())
        columns = {
            name: {k: _listed(v) for k, v in asdict(form).items() if k == "kind" or v != usual[k]}
            for name, form in self.columns.items()
        }
        return {f.name: _listed(getattr(self, f.name)) for f in fields(self)} | {"columns": columns}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        columns = {name: ColumnFormat(**_tupled(form)) for name, form in state["columns"].items()}
        return cls(**{**_tupled(state), "columns": columns})

    def _select(self, flows: pd.DataFrame) -> dict[str, Column]:
        flows = named(flows, self.layouts, self.columns)
        names = flows.columns.tolist()
        found = self.find(names)
        if len(found) < len(self.columns):
            flows = nested.flatten_frame(flows)
            found = self.require(flows.columns.tolist(), "the flows", all_named=False)
        return {
            name: flows[found[name]] if name in found else pd.Series(index=flows.index, dtype=float)
            for name in self.columns
        }

    def _check_hex(self, columns: "Mapping[str, Column | Arrow]") -> None:
        """Refuse hexadecimal cells that pandas has read as decimal numbers.

        Flows of only floats and categories may have been read here already, so they pass.
        """
        in_hex = {n: f for n, f in self.columns.items() if f.base == 16 and f.kind == "numeric"}
        if not in_hex:
            return
        types = (column.dtype for column in columns.values() if isinstance(column, pd.Series))
        if any(kind.name not in ("float64", "float32", "category") for kind in types):
            for name, form in in_hex.items():
                form.check_hex(name, columns[name])

    def _check_decimal(self, columns: "Mapping[str, Column | Arrow]", where: str) -> None:
        """Refuse numbers that need the decimal mark, among others that show another mark."""
        texts = {
            name: cells.to_arrow(column)
            for name, column in columns.items()
            if not (isinstance(column, pd.Series) and cells.is_plain(column))
        }
        for name, column in texts.items():
            learned = self.columns[name].decimal
            other = decimals.OTHER[learned]
            if not (decimals.may_hold(other, column) and decimals.mark_of(column) == other):
                continue
            if number := decimals.doubtful_number(texts.values()):
                raise InputError(
                    f"The decimal mark of {name!r} is {learned!r} in the training data, but "
                    f"{other!r} in {where}, which changes numbers such as {number!r}. Write the "
                    "numbers as they were in training."
                )


def named(
    flows: pd.DataFrame, layouts: Iterable[tuple[str, ...]] = (), wanted: Collection[str] = ()
) -> pd.DataFrame:
    """Flows with unique names. Columns that are only counted take the layout of their width."""
    if not isinstance(flows, pd.DataFrame):
        raise InputError("Flows must come as a pandas DataFrame with named columns.")
    given = flows.columns.tolist()
    names = unique_names(map(str, given))
    if "0" in names and set(names) == set(map(str, range(len(names)))):
        if not layouts and any(name.startswith("column_") for name in wanted):
            layouts = [tuple(numbered_columns(len(names)))]
        if layout := next((layout for layout in layouts if len(layout) == len(names)), None):
            names = [layout[int(name)] for name in names]
    return flows if names == given else flows.set_axis(names, axis="columns")


def _listed(value: Any) -> Any:
    return [_listed(item) for item in value] if isinstance(value, tuple) else value


def _tupled(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _tupled(item) for key, item in value.items()}
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
