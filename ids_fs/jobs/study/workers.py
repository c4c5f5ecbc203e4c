"""Where a study's runs are computed on this machine."""

import pickle
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from multiprocessing import get_context
from types import ModuleType
from typing import Protocol

import psutil

from ids_fs.jobs.study.lifeline import end_with_parent
from ids_fs.jobs.study.task import Computed, Failed, Task

ATTEMPTS = 2
"""How often a run may take its worker down before it counts as failed."""

Arrivals = list[tuple[Task, Computed | Failed]]


class Workers(Protocol):
    def shares(self, tasks: int) -> list[int]:
        """The cores of each task that can start now, when there are this many to do."""

    def start(self, task: Task) -> None: ...

    def collect(self) -> Arrivals:
        """Wait for some tasks to end."""

    def quiet(self) -> AbstractContextManager[None]:
        """After `collect`: keep the study's other work off this machine's cores."""

    def close(self) -> None: ...


class ThisProcess:
    """One core needs no workers."""

    def __init__(self) -> None:
        self._tasks: list[Task] = []

    def shares(self, tasks: int) -> list[int]:
        return [] if self._tasks else [1]

    def start(self, task: Task) -> None:
        self._tasks.append(task)

    def collect(self) -> Arrivals:
        task = self._tasks.pop()
        return [(task, task.compute())]

    def quiet(self) -> AbstractContextManager[None]:
        return nullcontext()

    def close(self) -> None:
        self._tasks.clear()


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A spawned process would first run the user's script, and with it the study, again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


class _Worker:
    """A pool of one process, so that its death takes no other run with it."""

    def __init__(self) -> None:
        before = set(get_context("spawn").active_children())
        self.pool = ProcessPoolExecutor(1, get_context("spawn"), initializer=end_with_parent)
        with _main_hidden():
            self.pool.submit(int)  # The pool starts its process only for a task.
        (process,) = set(get_context("spawn").active_children()) - before
        self.process = psutil.Process(process.pid)

    def close(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self.pool.shutdown(cancel_futures=True)


class LocalProcesses:
    """A process for each core, started when first needed."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._idle: list[_Worker] = []
        self._busy: dict[Future[bytes], tuple[_Worker, Task]] = {}
        self._deaths: Counter[Task] = Counter()

    def shares(self, tasks: int) -> list[int]:
        free = self._cores - sum(task.config.cores for _, task in self._busy.values())
        starting = min(free, tasks)
        return [len(range(i, free, starting)) for i in range(starting)]

    def start(self, task: Task) -> None:
        worker = self._idle.pop() if self._idle else _Worker()
        try:
            self._busy[worker.pool.submit(task.compute_packed)] = worker, task
        except BrokenProcessPool:  # It died while idle.
            worker.close()
            self.start(task)

    def collect(self) -> Arrivals:
        arrivals: Arrivals = []
        for future in wait(self._busy, return_when=FIRST_COMPLETED).done:
            worker, task = self._busy.pop(future)
            if not isinstance(future.exception(), BrokenProcessPool):
                self._idle.append(worker)
                arrivals.append((task, pickle.loads(future.result())))
                continue
            worker.close()
            self._deaths[task] += 1
            if self._deaths[task] < ATTEMPTS:
                self.start(task)
            else:
                reason = "Its worker died twice, perhaps for lack of memory. Try fewer --jobs."
                arrivals.append((task, Failed(reason)))
        return arrivals

    @contextmanager
    def quiet(self) -> Iterator[None]:
        """Suspend the workers: waiting for their runs to end would leave cores idle for minutes."""
        processes = [worker.process for worker, _ in self._busy.values()]
        try:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def close(self) -> None:
        for worker in (*self._idle, *(worker for worker, _ in self._busy.values())):
            worker.close()
