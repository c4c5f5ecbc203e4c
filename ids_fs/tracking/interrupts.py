"""Ways to stop waiting: signals and deadlines."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds as Ctrl-C does."""


def _terminate(*_: object) -> NoReturn:
    raise Terminated


@contextmanager
def _handling(number: signal.Signals, handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only it receives signals.
        yield
        return
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


def interruptible() -> AbstractContextManager[None]:
    """Treat SIGTERM as Ctrl-C, unless the program has a handler of its own."""
    unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    return _handling(signal.SIGTERM, _terminate) if unhandled else nullcontext()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore both signals. MLflow's launcher follows a Ctrl-C with a SIGTERM of its own."""
    with _handling(signal.SIGTERM, signal.SIG_IGN), _handling(signal.SIGINT, signal.SIG_IGN):
        yield


def within(seconds: float, call: Callable[[], T]) -> T:
    """Return what `call` does, or raise `TimeoutError` and leave it behind."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    # An executor's thread would hold up the program's exit.
    threading.Thread(target=work, daemon=True).start()
    return outcome.result(seconds)
