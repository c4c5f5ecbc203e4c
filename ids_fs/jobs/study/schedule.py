"""Decides what is reused and what runs next, and stores each result as it arrives."""

import logging
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from ids_fs.config import RunConfig
from ids_fs.errors import InputError
from ids_fs.evaluation.efficiency import with_efficiency
from ids_fs.evaluation.result import RunResult
from ids_fs.jobs.run.job import record
from ids_fs.jobs.run.reuse import with_source_subset
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.jobs.study.task import FailedRun, StudyData, compute_run, unpickled
from ids_fs.jobs.study.workers import Workers
from ids_fs.progress import Progress
from ids_fs.references import Reference
from ids_fs.registry import AUTO, WRAPPERS
from ids_fs.tracking import schema
from ids_fs.tracking.errors import StoreError
from ids_fs.tracking.reuse import ReusableRuns
from ids_fs.tracking.store import Store

logger = logging.getLogger(__name__)

BEST_BY = "train_cv/macro_f1"


@dataclass(frozen=True)
class FinishedRun:
    run_id: str
    metrics: Mapping[str, float]
    reused: bool


@dataclass(eq=False)
class _Task:
    """One computation, which equal runs share."""

    config: RunConfig
    data: StudyData
    runs: list[PlannedRun] = field(default_factory=list)
    retried: bool = False


class Schedule:
    """A run waits for its dependencies, is then reused or queued, and ends with an outcome."""

    def __init__(
        self, store: Store, study: str, data: Mapping[PlannedRun, StudyData], progress: Progress
    ) -> None:
        self.store, self.study, self.data, self.progress = store, study, data, progress
        self.outcomes: dict[PlannedRun, FinishedRun | FailedRun] = {}
        self._waiting = list(data)
        self._needed = {dependency for run in data for dependency in run.dependencies}
        self._tasks: dict[object, _Task] = {}
        self._queue: list[_Task] = []
        self._running: dict[Future[Any], _Task] = {}
        self._store_error: StoreError | None = None
        self._reusable_runs = ReusableRuns(store)

    def reuse(self) -> bool:
        """Take what the store holds, and say whether anything is left to compute."""
        self._enqueue_ready()
        if self._store_error:
            raise self._store_error
        return bool(self._queue)

    def compute(self, workers: Workers) -> None:
        """Go on until every run has an outcome. If the store goes, finish only what has begun."""
        self._submit(workers)
        while self._running:
            self.progress("Runs", len(self.outcomes), len(self.data))
            results = self._collect(workers)
            self._submit(workers)  # Before storing, which is slow.
            while results:  # Popped, so that each forest is freed once it is stored.
                task, result = results.popitem()
                outcome = result if isinstance(result, FailedRun) else self._record(*result)
                for run in task.runs:
                    self._end(run, outcome)
            self._enqueue_ready()
            self._submit(workers)
        if self._store_error:
            raise self._store_error

    def _submit(self, workers: Workers) -> None:
        if self._store_error or not self._queue:
            return
        self._queue.sort(key=self._priority, reverse=True)
        busy = sum(task.config.cores for task in self._running.values())
        # Runs that still wait will want cores too; only the very last ones get several.
        shares = workers.shares(len(self._queue) + len(self._waiting), busy)
        for cores in shares[: len(self._queue)]:
            task = self._queue.pop(0)
            task.config = task.config.replace(jobs=cores)
            self._running[workers.submit(compute_run, task.config, task.data)] = task

    def _priority(self, task: _Task) -> tuple[bool, bool, int]:
        """Retries go first, then what others wait for, then long runs, so that none is last."""
        return task.retried, not self._needed.isdisjoint(task.runs), _effort(task.config)

    def _collect(self, workers: Workers) -> dict[_Task, tuple[RunResult, float] | FailedRun]:
        """Wait for some tasks, and time their detectors. One whose worker died is queued again."""
        results = {}
        done = workers.wait(self._running)
        with workers.paused():
            for future in done:
                task = self._running.pop(future)
                if isinstance(future.exception(), BrokenExecutor) and not task.retried:
                    task.retried = True
                    self._queue.append(task)
                else:
                    results[task] = _with_latency(future, task.data)
        return results

    def _record(self, result: RunResult, core_seconds: float) -> FinishedRun | FailedRun:
        tags = {schema.STUDY_TAG: self.study, schema.CORE_SECONDS_TAG: f"{core_seconds:.1f}"}
        try:
            stored = record(self.store, result, tags, seconds=core_seconds / result.config.cores)
        except StoreError as error:
            self._store_error = error
            return FailedRun("It waits on disk.")
        except Exception as error:
            return FailedRun.by(error)
        return FinishedRun(stored.run_id, stored.metrics, reused=False)

    def _end(self, run: PlannedRun, outcome: FinishedRun | FailedRun) -> None:
        self.outcomes[run] = outcome
        if isinstance(outcome, FailedRun) and not self._store_error:
            logger.warning("%s failed: %s", run.name, outcome.reason)

    def _enqueue_ready(self) -> None:
        """Take each run whose dependencies have ended. They come first, so one pass is enough."""
        waiting, self._waiting = self._waiting, []
        for run in waiting:
            if self._store_error or not all(other in self.outcomes for other in run.dependencies):
                self._waiting.append(run)
                continue
            try:
                self._enqueue(run, self._resolved(run))
            except StoreError as error:
                self._store_error = error
            except InputError as error:
                self._end(run, FailedRun(str(error)))

    def _resolved(self, run: PlannedRun) -> RunConfig:
        """A run's options, with the subset or the size that it takes from an earlier run."""
        config, finished = run.config, []
        for dependency in run.dependencies:
            if isinstance(outcome := self.outcomes[dependency], FailedRun):
                raise InputError(f"It needs {dependency.name}, which failed.")
            finished.append(outcome)
        if finished:
            best = max(finished, key=lambda outcome: outcome.metrics[BEST_BY])
            value = best.run_id if run.reference == "from_run" else int(best.metrics["n_features"])
            config = config.replace(**{run.reference: value})
        return with_source_subset(self.store, config)

    def _enqueue(self, run: PlannedRun, config: RunConfig) -> None:
        summary = self.data[run].summary
        if found := self._reusable_runs.find(config, summary):
            self._end(run, FinishedRun(found.run_id, found.metrics, reused=True))
            return
        key = summary.digest, summary.files_digest, config.digest(), config.log_model
        task = self._tasks.setdefault(key, _Task(config, self.data[run]))
        if not task.runs:
            self._queue.append(task)
        elif outcome := self.outcomes.get(task.runs[0]):
            self._end(run, outcome)
        task.runs.append(run)


def _with_latency(future: Future[Any], data: StudyData) -> tuple[RunResult, float] | FailedRun:
    try:
        if isinstance(computed := future.result(), FailedRun):
            return computed
        pickled, core_seconds = computed
        return with_efficiency(unpickled(pickled), data.dataset()), core_seconds
    except BrokenExecutor:
        return FailedRun("Its worker died twice, perhaps for lack of memory. Try fewer --jobs.")
    except Exception as error:
        return FailedRun.by(error)


def _effort(config: RunConfig) -> int:
    """A rough guess, in fits of a forest, for the order. A user's own method counts as costly."""
    searches = config.selector in (*WRAPPERS, AUTO, "lightgbm", "boruta")
    selecting = 5 * (searches or isinstance(config.selector, Reference))
    fitting = 0 if config.protocol == "train" else 4 if config.remedy in ("thresholds", AUTO) else 1
    is_own = isinstance(config.classifier, Reference) or isinstance(config.remedy, Reference)
    if is_own or config.classifier in ("lightgbm", "hist_gradient_boosting", "mlp"):
        fitting *= 4
    rounds = config.folds * config.repeats + 1 if config.protocol == "cv" else 1
    return rounds * (selecting + fitting * (30 if config.score_front else 1))
