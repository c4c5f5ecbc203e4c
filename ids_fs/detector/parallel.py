"""Runs independent fits side by side, in threads, as far as that is safe."""

import ctypes
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import get_ident
from typing import TypeVar

from sklearn.exceptions import ConvergenceWarning

from ids_fs.config import RunConfig
from ids_fs.config.methods import references_in
from ids_fs.detector.methods import fitting
from ids_fs.registry import AUTO, CLASSIFIERS

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MEMORY = 4e9
"""The bytes that fits may be expected to need together. A single fit may need more."""
_BYTES_A_CELL, _BYTES_A_ROW, _FOREST_BYTES_A_ROW = 16, 500, 4000
_WITH_LIGHTGBM = (AUTO, "lightgbm", "rfe")
_LIGHTGBM_SPEEDUP = 4
"""About the most that one fit of LightGBM gains from many threads."""
_MOST_AT_ONCE = 16
"""On however few rows, a search may fill its memo of some 200 MB."""
_POLL_SECONDS = 0.1


class _Stopped(BaseException):
    """Ends a thread's work when its result is no longer wanted."""


def is_forest(config: RunConfig) -> bool:
    return config.classifier in CLASSIFIERS and CLASSIFIERS[config.classifier].is_forest


def map_fits(
    fit: Callable[[RunConfig, _Item], _Result],
    config: RunConfig,
    items: Sequence[_Item],
    shape: tuple[int, ...],
    report: Callable[[int], None] = lambda done: None,
) -> list[_Result]:
    """Call `fit` with each item, and with a configuration that holds its share of the cores.

    `shape` is that of the encoded rows that each fit gets. `report` hears how many are done.
    """
    at_once = min(len(items), most_at_once(config, shape))
    cores = -(-config.cores // max(at_once, 1))
    if cores > 1 and (config.classifier in _WITH_LIGHTGBM or config.selector in _WITH_LIGHTGBM):
        # LightGBM keeps one number of threads for the whole process, and predicting sets it to 1.
        cores = 1
        if is_forest(config) or at_once < _LIGHTGBM_SPEEDUP:
            at_once = 1
    if at_once <= 1:
        return map_threads(lambda item: fit(config, item), items, 1, report)
    share = config.replace(jobs=cores)

    def fit_with_share(item: _Item) -> _Result:
        with fitting(cores):
            return fit(share, item)

    # A last round that would leave most cores idle shares them out anew.
    last = len(items) % at_once
    first = len(items) - (last if 2 * last <= at_once else 0)
    with side_by_side():
        results = map_threads(fit_with_share, items[:first], at_once, report)
    return results + map_fits(fit, config, items[first:], shape, lambda done: report(first + done))


def most_at_once(config: RunConfig, shape: tuple[int, ...]) -> int:
    """How many fits on encoded rows of this shape may run side by side."""
    if any(references_in(config.methods)):  # A user's own code may not be safe in threads.
        return 1
    row_bytes = _FOREST_BYTES_A_ROW if is_forest(config) else _BYTES_A_ROW
    fit_bytes = shape[0] * (row_bytes + _BYTES_A_CELL * shape[1])
    return max(1, min(config.cores, _MOST_AT_ONCE, int(MEMORY / fit_bytes)))


@contextmanager
def side_by_side() -> Iterator[None]:
    """Holds the settings of the whole process that each fit sets, and that another would undo."""
    with fitting(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


def map_threads(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    n_threads: int,
    report: Callable[[int], None] = lambda done: None,
) -> list[_Result]:
    """Like `map`. An error or Ctrl-C also ends the work that other threads have begun."""
    results: list[_Result] = []
    if n_threads == 1:
        for item in items:
            results.append(work(item))
            report(len(results))
        return results
    busy: set[int] = set()

    def watched(item: _Item) -> _Result:
        busy.add(get_ident())
        try:
            return work(item)
        finally:
            busy.discard(get_ident())

    with ThreadPoolExecutor(n_threads) as pool:
        try:
            for future in [pool.submit(watched, item) for item in items]:
                while not future.done():  # A wait without an end could not be interrupted.
                    wait([future], _POLL_SECONDS)
                results.append(future.result())
                report(len(results))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            for thread in list(busy):  # Python raises Ctrl-C in the main thread only.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(_Stopped)
                )
            raise
    return results
