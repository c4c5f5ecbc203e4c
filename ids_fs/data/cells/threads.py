"""Work on a table's columns side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_LEAST_ROWS = 20_000
"""On shorter columns, threads lose more time waiting for each other than they save."""


def map_columns(
    work: Callable[[_Item], _Result], columns: Iterable[_Item], rows: int
) -> list[_Result]:
    if rows < _LEAST_ROWS:
        return list(map(work, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, columns))
