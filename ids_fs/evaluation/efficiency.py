"""How fast and how large a detector is."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from statistics import median
from time import perf_counter

import numpy as np

from ids_fs.data.dataset import Dataset
from ids_fs.detector.prediction import thread_limits
from ids_fs.detector.storage import stored_bytes
from ids_fs.evaluation.result import RunResult

BATCH_FLOWS = 2048
TIMING_SECONDS = 0.1
"""Each timing repeats until it has used this long, or has made its most calls."""


def with_efficiency(result: RunResult, dataset: Dataset) -> RunResult:
    return with_size(with_latency(result, dataset))


def with_latency(result: RunResult, dataset: Dataset) -> RunResult:
    """Add the detector's warm latency on one thread, encoding included."""
    detector = result.detector
    if detector is None:
        return result
    rows = np.random.default_rng(0).integers(len(dataset.X), size=BATCH_FLOWS)
    batch = dataset.X[list(detector.required_columns_)].iloc[rows]
    flow = batch.iloc[:1]
    with thread_limits(1):
        detector.predict(batch.iloc[:64])
        single_seconds = _typical_seconds(lambda: detector.predict(flow), most_calls=101)
        batch_seconds = _typical_seconds(lambda: detector.predict(batch), most_calls=7)
    measured = {
        "latency_us_per_flow": batch_seconds * 1e6 / BATCH_FLOWS,
        "latency_us_single_flow": single_seconds * 1e6,
    }
    return _with(result, measured, batch_flows=BATCH_FLOWS, threads=1)


def with_size(result: RunResult) -> RunResult:
    """Add the detector's stored size."""
    if result.detector is None:
        return result
    with suppress(Exception):  # A user's classifier may hold what cannot be stored; saving says so.
        return _with(result, {"model_bytes": stored_bytes(result.detector)})
    return result


def _with(result: RunResult, measured: dict[str, float], **conditions: int) -> RunResult:
    return replace(
        result,
        metrics={**result.metrics, **measured},
        efficiency={**result.efficiency, **measured, **conditions},
    )


def _typical_seconds(work: Callable[[], object], most_calls: int) -> float:
    timings: list[float] = []
    while sum(timings) < TIMING_SECONDS and len(timings) < most_calls:
        start = perf_counter()
        work()
        timings.append(perf_counter() - start)
    return median(timings)
