"""Files of flows that come after training, made ready for a schema that is already learned."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from ids_fs.data.cells import decimals
from ids_fs.data.reading.decimal_marks import learn_decimal
from ids_fs.data.reading.names import numbered_columns
from ids_fs.data.reading.table import Table, stack_tables
from ids_fs.data.schema.profile import Profile
from ids_fs.data.schema.schema import Schema
from ids_fs.errors import InputError


def layouts_of(schema: Schema, profile: Profile | None) -> list[Sequence[str]]:
    """The names that the columns of flows without a header may have."""
    return [*(profile.headers() if profile else ()), *schema.layouts]


def as_flows(table: Table, schema: Schema) -> pd.DataFrame:
    """The schema's columns of a table that `conform` gave, with their cells still raw."""
    found = schema.require(table.columns, table.name, all_named=bool(table.separator))
    blank = pa.nulls(len(table), pa.float64())
    columns = {
        name: pd.arrays.ArrowExtensionArray(table.columns[found[name]] if name in found else blank)
        for name in schema.columns
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)


def conform(tables: list[Table], schema: Schema) -> Table:
    """The tables as one, with the schema's decimal mark."""
    if schema.separator is None:
        learn_decimal(tables)
    for table in tables:
        _check_width(table, schema)
        found = schema.find(table.columns)
        usual = ("numeric", schema.decimal)
        formats = {found[name]: schema.columns[name] for name in found}
        numeric = [name for name, form in formats.items() if (form.kind, form.decimal) == usual]
        table.decimal = table.decimal or _decimal(table, numeric, schema)
        table.respell(schema.decimal, numeric)
    return stack_tables(tables)


def _decimal(table: Table, numeric: list[str], schema: Schema) -> str:
    """The schema's mark, unless the file was saved in a form that usually has the other."""
    customary = decimals.CUSTOMARY.get(table.separator, schema.decimal)
    if table.separator == schema.separator or customary == schema.decimal:
        return schema.decimal
    marks = map(decimals.mark_of, table.columns.values())
    if shown := decimals.prevailing(marks, table.separator):
        return shown
    if number := decimals.doubtful_number(table.columns[name] for name in numeric):
        raise InputError(
            f"{table.name} has another separator than the training data, and nothing in it shows "
            f"whether {number!r} has decimals or thousands. Save it as the training data was."
        )
    return schema.decimal


def _check_width(table: Table, schema: Schema) -> None:
    """Columns without a header are known by their places, which an absent one would shift."""
    names = tuple(table.columns)
    numbered = not table.has_header and list(names) == numbered_columns(len(names))
    if numbered and schema.layouts and names not in schema.layouts:
        raise InputError(
            f"These flows have no header and {len(names)} columns. Give the training file's "
            f"{len(schema.layouts[0])}, with or without its label, or add a header of their names."
        )
