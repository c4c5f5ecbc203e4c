"""What a worker does. It never touches the store, and this module never imports MLflow."""

import pickle
import threading
import traceback
from dataclasses import dataclass
from functools import lru_cache
from time import perf_counter
from typing import Self

from ids_fs.config import DataOptions, RunConfig
from ids_fs.config.run import BOOKKEEPING, SEEDS
from ids_fs.data.dataset import Dataset
from ids_fs.data.loading import load
from ids_fs.detector.classifiers import thread_limits
from ids_fs.errors import InputError
from ids_fs.evaluation.protocols import evaluate
from ids_fs.evaluation.result import RunResult
from ids_fs.version import VERSION

DATASETS_IN_MEMORY = 6
_READING_OPTIONS = set(DataOptions.model_fields) - {*SEEDS, *BOOKKEEPING, "test_size"}
_reading = threading.Lock()


@dataclass(frozen=True)
class Fingerprint:
    """What the names in a run's options stood for."""

    data: str
    files: str
    """Of the user's profile and cost files; empty if there are none."""
    version: str = VERSION


@dataclass(frozen=True)
class Source:
    """A dataset as some runs read it."""

    options: DataOptions
    invocation: str
    """A cluster's workers outlive a study, and must not serve the next from memory."""

    @classmethod
    def of(cls, config: RunConfig, invocation: str) -> Self:
        return cls(DataOptions(**config.model_dump(include=_READING_OPTIONS)), invocation)

    def dataset(self) -> Dataset:
        with _reading:
            return _read(self)[0]

    def fingerprint(self) -> Fingerprint:
        with _reading:
            return _read(self)[1]

    def require(self, expected: Fingerprint) -> None:
        """Refuse to compute on anything but what the study was checked against."""
        if (found := self.fingerprint()).version != expected.version:
            raise InputError(f"It has ids_fs {found.version}. Install {expected.version} there.")
        if found != expected:
            what = "data" if found.data != expected.data else "profile or cost file"
            raise InputError(
                f"Its {what} for {self.options.data} is not what the study started with. "
                "Give every machine the same files, and leave them alone meanwhile."
            )


@lru_cache(maxsize=DATASETS_IN_MEMORY)
def _read(source: Source) -> tuple[Dataset, Fingerprint]:
    dataset = load(source.options)
    return dataset, Fingerprint(dataset.summary.digest, dataset.summary.files_digest, VERSION)


@dataclass(frozen=True, eq=False)
class Computed:
    result: RunResult
    """Without latency, which is timed once the cores are quiet."""
    core_seconds: float


@dataclass(frozen=True)
class Failed:
    reason: str

    @classmethod
    def by(cls, error: Exception) -> Self:
        expected = isinstance(error, InputError)
        return cls(str(error) if expected else "".join(traceback.format_exception(error)))


@dataclass(eq=False)
class Task:
    config: RunConfig
    source: Source
    fingerprint: Fingerprint

    def compute(self) -> Computed | Failed:
        cores = self.config.cores
        try:
            self.source.require(self.fingerprint)
            start = perf_counter()
            with thread_limits(cores):
                result = evaluate(self.config, self.source.dataset(), timed=False)
        except Exception as error:
            return Failed.by(error)
        return Computed(result, (perf_counter() - start) * cores)

    def compute_packed(self) -> bytes:
        """Bytes, so that no thread of the parent unpacks a forest while another is timed."""
        return pickle.dumps(self.compute(), pickle.HIGHEST_PROTOCOL)
