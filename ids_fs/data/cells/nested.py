"""Nested objects, as JSON has them, as plain columns."""

import pandas as pd
import pyarrow as pa

from ids_fs.data.cells import to_arrow


def flatten(table: pa.Table) -> pa.Table:
    """A table in which each field of a nested object is a column, such as `flow.age`."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def flatten_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The same for a DataFrame, whose cells may be the dictionaries of a JSON record."""
    nested = {name: to_arrow(column) for name, column in frame.items() if column.dtype.kind == "O"}
    fields = flatten(pa.table({n: c for n, c in nested.items() if pa.types.is_struct(c.type)}))
    new = {name: pd.arrays.ArrowExtensionArray(fields[name]) for name in fields.column_names}
    return frame.assign(**new) if new else frame
