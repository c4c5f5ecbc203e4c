"""Ways to stop waiting: signals and deadlines."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
_REPEAT_SECONDS = 0.05


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds as Ctrl-C does."""


def _terminate(*_: object) -> NoReturn:
    raise Terminated


def _receives_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def _handling(number: signal.Signals, handler: Any) -> Iterator[None]:
    if not _receives_signals():
        yield
        return
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def interruptible() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, unless the program has a handler of its own, and lose neither."""
    unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    with _handling(signal.SIGTERM, _terminate) if unhandled else nullcontext(), _insisting():
        yield


def signal_of(interrupt: KeyboardInterrupt) -> signal.Signals:
    return signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT


@contextmanager
def _insisting() -> Iterator[None]:
    """Python drops an interrupt that lands in a finaliser or a C callback. Send it again."""
    if not _receives_signals():
        yield
        return
    repeats: list[threading.Timer] = []

    def on_dropped(dropped: Any) -> None:
        if not isinstance(dropped.exc_value, KeyboardInterrupt):
            usual(dropped)
        else:
            target = (os.getpid(), signal_of(dropped.exc_value))
            repeats.append(threading.Timer(_REPEAT_SECONDS, os.kill, target))
            repeats[-1].start()

    usual, sys.unraisablehook = sys.unraisablehook, on_dropped
    try:
        yield
        for repeat in repeats:
            repeat.join()
    finally:
        sys.unraisablehook = usual
        for repeat in repeats:
            repeat.cancel()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore both signals. MLflow's launcher follows a Ctrl-C with a SIGTERM of its own."""
    with _handling(signal.SIGTERM, signal.SIG_IGN), _handling(signal.SIGINT, signal.SIG_IGN):
        yield


@contextmanager
def postponed() -> Iterator[None]:
    """Let both signals take effect only when the block has ended."""
    waiting: list[int] = []

    def note(number: int, _: object) -> None:
        waiting.append(number)

    try:
        with _handling(signal.SIGTERM, note), _handling(signal.SIGINT, note):
            yield
    finally:
        for number in waiting:
            signal.raise_signal(number)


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
