"""Learn the decimal mark of each of the training files."""

import pyarrow as pa

from ids_fs.data.cells import Arrow, decimals
from ids_fs.data.reading.names import name_key
from ids_fs.data.reading.table import Table
from ids_fs.errors import InputError


def learn_decimal(tables: list[Table]) -> str:
    """The decimal mark of the first table, after giving each table its own."""
    unknown = [table for table in tables if not table.decimal]
    for separator in {table.separator for table in unknown}:
        alike = [table for table in unknown if table.separator == separator]
        columns = [column for table in alike for column in table.columns.values()]
        # Whole numbers show their mark without a comma, as in `1.250.000`.
        grouped = separator == ";" and set(map(decimals.mark_of, columns)) - {None} == {","}
        if not (grouped or decimals.has_commas(columns)):
            for table in alike:
                table.decimal = "."
            continue
        marks = [{name_key(n): decimals.mark_of(c) for n, c in t.columns.items()} for t in alike]
        shown = decimals.prevailing((mark for own in marks for mark in own.values()), separator)
        usual = shown or _likely_decimal(alike[0], columns)
        agreed = {name for own in marks for name in own if own[name] == usual}
        for table, own in zip(alike, marks, strict=True):
            # A file was saved in another way if it differs from the rest within a column.
            table.decimal = decimals.prevailing(map(own.get, agreed), separator) or usual
    return tables[0].decimal or "."


def _likely_decimal(table: Table, columns: list[Arrow]) -> str:
    if table.separator in decimals.CUSTOMARY:
        return decimals.CUSTOMARY[table.separator]
    # Whatever made numbers of a DataFrame's other columns took the point for the mark.
    if any(pa.types.is_floating(column.type) for column in columns):
        return "."
    raise InputError(
        f"In {table.name}, the comma of {decimals.doubtful_number(columns, ',')!r} may mark "
        "decimals or thousands. Write the numbers with decimal points and no thousands separators."
    )
