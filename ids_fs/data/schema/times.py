"""Timestamps as numbers."""

import warnings

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.errors import InputError

_DAY_AND_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})\b"
_ORDERS = {True: r"\3-\2-\1", False: r"\3-\1-\2"}
_EPOCH = pd.Timestamp(0, tz="UTC")
_LEAST_EPOCH_TIME = 1e8
"""Beside dates, a smaller number is a placeholder and not a time."""


def as_seconds(column: Column) -> Floats:
    """Numbers as they are and dates as seconds since 1970, with NaN for all else."""
    if pd.api.types.is_numeric_dtype(column):
        return cells.as_numbers(column)
    codes, texts = cells.distinct(column)
    keys, seconds = cells.interpret(texts)
    dated = np.isnan(seconds) & np.asarray(keys.is_valid())
    if dated.any():
        found = seconds_of(str(column.name), texts, None)
        seconds = found if dated.mean() > 0.5 else np.where(dated, found, seconds)
    result: Floats = cells.spread(seconds, codes, np.nan)
    return result


def seconds_of(name: str, texts: Arrow, day_first: bool | None) -> Floats:
    """Each text's time, or NaN. If the order of day and month is not given, the texts show it."""
    keys, numbers = cells.interpret(texts)
    dated = np.isnan(numbers) & np.asarray(keys.is_valid())
    seconds = np.where(numbers >= _LEAST_EPOCH_TIME, numbers, np.nan)
    if dated.any():
        day_first = puts_day_first(name, texts) if day_first is None else day_first
        seconds[dated] = _parse(_year_first(_dates(texts.filter(dated)), day_first))
    return seconds


def puts_day_first(name: str, texts: Arrow) -> bool:
    """Whether dates such as 01/02/2024 start with the day. Refused if it matters and is unclear."""
    dates = _dates(texts)
    if not dates.str.match(_DAY_AND_MONTH).any():
        return True
    readings = {day_first: _year_first(dates, day_first) for day_first in _ORDERS}
    possible = [
        day_first for day_first in readings if not _has_impossible_month(readings[day_first]).any()
    ]
    if len(possible) < 2:
        return possible != [False]
    one, other = (np.argsort(_parse(reading), kind="stable") for reading in readings.values())
    if not np.array_equal(one, other):
        raise InputError(
            f"The dates in {name!r}, such as {dates.iloc[0]!r}, may put the day or the month "
            "first, and their order depends on it. Write them as year-month-day."
        )
    return True


def _dates(texts: Arrow) -> Column:
    dates = pd.Series(cells.tidy(texts), dtype="str")
    # tshark names the zone after the time, and its dates lose their day when cut at a comma.
    dates = dates.str.replace(r"^(\d{4}) (\d\d:)", r"\1-01-01 \2", regex=True)
    dates = dates.str.replace(r"(:\d\d\.\d+) [A-Za-z ]{3,}$", r"\1", regex=True)
    # A time without a date would otherwise be today's.
    dates = dates.str.replace(r"^(\d\d?:\d\d)", r"1970-01-01 \1", regex=True)
    return dates.str.replace(r"^(\d\d?[/.-]\d\d?[/.-])(\d\d)\b", r"\g<1>20\2", regex=True)


def _year_first(dates: Column, day_first: bool) -> Column:
    return dates.str.replace(_DAY_AND_MONTH, _ORDERS[day_first], regex=True)


def _has_impossible_month(dates: Column) -> Column:
    return dates.str.contains(r"^\d{4}-(?:1[3-9]|[23]\d)-")


def _parse(dates: Column) -> Floats:
    """Parse with the quickest method that fits each date."""
    seconds = np.full(len(dates), np.nan)
    # pandas would swap such a month with the day.
    possible = ~_has_impossible_month(dates).to_numpy(bool)
    for layout in ("ISO8601", None, "mixed"):
        left = np.isnan(seconds) & possible
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(dates[left], format=layout, errors="coerce", utc=True)
        seconds[left] = (parsed - _EPOCH).dt.total_seconds()
    return seconds
