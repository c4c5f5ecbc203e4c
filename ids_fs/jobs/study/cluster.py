"""Computes a study's runs on a Dask cluster."""

import pickle
import socket
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

from ids_fs.errors import InputError
from ids_fs.jobs.study.task import Failed, Fingerprint, Source, Task
from ids_fs.jobs.study.workers import Arrivals
from ids_fs.version import VERSION

CONNECT_SECONDS = 8
WORKER_SECONDS = 60
"""How long a cluster may be without workers."""
_POLL_SECONDS = 0.1


class Cluster:
    """A run takes one thread of a worker. Dask itself redoes the runs of a lost worker."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask: pip install 'ids-fs[dask]'.") from None
        self._address = address
        self._running: dict[Any, Task] = {}
        connect: Any = Client
        try:
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Start it, or correct --scheduler."
            ) from None

    def check(self, sources: Mapping[Source, Fingerprint]) -> None:
        """Raise unless every worker has this version of ids_fs, and reads the same data."""
        self._threads()
        self._ask_all(_portable_version_check(), VERSION)
        for source, fingerprint in sources.items():
            payload = pickle.dumps(partial(source.require, fingerprint))
            self._ask_all(_portable_call_beside_loop(), payload)

    def shares(self, tasks: int) -> list[int]:
        return [1] * min(tasks, self._threads() - len(self._running))

    def start(self, task: Task) -> None:
        payload = pickle.dumps(task.compute_packed)
        future = self._client.submit(_portable_call(), payload, key=f"ids-fs-{uuid4().hex}")
        self._running[future] = task

    def collect(self) -> Arrivals:
        """If a worker shares this machine, wait for all runs, so that latency can be timed."""
        self._wait_until(any)
        if self._shares_this_machine():
            self._wait_until(all)
        arrivals: Arrivals = []
        for future in [future for future in self._running if future.done()]:
            try:
                outcome = pickle.loads(future.result(timeout=WORKER_SECONDS))
            except TimeoutError:  # Its worker was lost with the result, and it is being redone.
                continue
            except CancelledError:
                raise self._gone() from None
            except Exception as error:
                outcome = Failed(f"The cluster could not compute it: {error!r}")
            arrivals.append((self._running.pop(future), outcome))
        return arrivals

    def quiet(self) -> AbstractContextManager[None]:
        return nullcontext()

    def close(self) -> None:
        with suppress(OSError, TimeoutError):
            self._client.close(timeout=CONNECT_SECONDS)

    def _wait_until(self, enough: Callable[[list[bool]], bool]) -> None:
        while not enough([future.done() for future in self._running]):
            self._threads()
            sleep(_POLL_SECONDS)

    def _threads(self) -> int:
        """The cluster's threads; waits a while if it has none."""
        deadline = monotonic() + WORKER_SECONDS
        while not (threads := sum(self._request("nthreads").values())):
            if monotonic() > deadline:
                raise InputError(
                    f"The cluster at {self._address} has had no worker for {WORKER_SECONDS} s. "
                    "Start some with `dask worker`, and give the same command again."
                )
            sleep(_POLL_SECONDS)
        return int(threads)

    def _shares_this_machine(self) -> bool:
        hosts = self._request("run", socket.gethostname, on_error="ignore")
        return socket.gethostname() in hosts.values()

    def _ask_all(self, check: Callable[[Any], Any], argument: object) -> None:
        for worker, answer in self._request("run", check, argument, on_error="return").items():
            # A worker that is lost just now gives an OSError, and gets no runs anyway.
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise InputError(f"The Dask worker {worker} cannot run this study. {answer}")

    def _request(self, method: str, *args: object, **options: object) -> Any:
        if self._client.status != "running":
            raise self._gone()
        try:
            return getattr(self._client, method)(*args, **options)
        except (OSError, CancelledError):
            raise self._gone() from None

    def _gone(self) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} has gone. Start it, and give the same "
            "command again: finished runs are kept."
        )


# Nested functions travel by value. One that travelled by name would hang the client whenever the
# scheduler or a worker cannot import ids_fs.


def _portable_call() -> Callable[[bytes], Any]:
    return lambda payload: pickle.loads(payload)()


def _portable_call_beside_loop() -> Callable[[bytes], Any]:
    async def call(payload: bytes) -> Any:
        from asyncio import to_thread  # Reading data must not stop the worker's heartbeat.

        return await to_thread(lambda: pickle.loads(payload)())

    return call


def _portable_version_check() -> Callable[[str], None]:
    def check(wanted: str) -> None:
        try:
            from ids_fs.version import VERSION as found
        except ImportError:
            raise RuntimeError(f"It cannot import ids_fs. Install {wanted} there.") from None
        if found != wanted:
            raise RuntimeError(f"It has ids_fs {found}. Install {wanted} there.")

    return check
