"""Ways to stop waiting: signals and deadlines."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NoReturn, TypeVar

T = TypeVar("T")


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds as Ctrl-C does."""


def _terminate(*_: object) -> NoReturn:
    raise Terminated


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, unless the program has a handler of its own."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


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
