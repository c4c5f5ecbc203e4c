"""Makes Ctrl-C and SIGTERM stop a command in good order."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer
from time import monotonic
from typing import Any

from ids_fs.platforms import WINDOWS

_CLEANUP_SECONDS = 5
"""Further signals are ignored this long: MLflow's launcher follows a Ctrl-C with a SIGTERM."""
_RESEND_SECONDS = 0.05


class Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds as Ctrl-C does."""


def signal_of(interrupt: KeyboardInterrupt) -> signal.Signals:
    return signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT


def _signal_self(number: signal.Signals) -> None:
    if WINDOWS:  # There `os.kill` ends the process at once.
        signal.raise_signal(number)
    else:  # Only this wakes the main thread.
        os.kill(os.getpid(), number)


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise `KeyboardInterrupt` for either signal, unless it is ignored or already handled."""
    ignore_until, usual_hook = 0.0, sys.unraisablehook
    resends: list[Timer] = []

    def stop(number: int, _: object) -> None:
        nonlocal ignore_until
        if monotonic() >= ignore_until:
            ignore_until = monotonic() + _CLEANUP_SECONDS
            raise Terminated if number == signal.SIGTERM else KeyboardInterrupt

    def resend(dropped: Any) -> None:
        """Python drops an interrupt that lands in a finaliser or a C callback."""
        nonlocal ignore_until
        if isinstance(dropped.exc_value, KeyboardInterrupt):
            ignore_until = 0.0
            timer = Timer(_RESEND_SECONDS, _signal_self, [signal_of(dropped.exc_value)])
            resends.append(timer)
            undo.callback(timer.cancel)
            timer.start()
        else:
            usual_hook(dropped)

    with ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                undo.callback(signal.signal, number, signal.signal(number, stop))
        undo.callback(setattr, sys, "unraisablehook", usual_hook)
        sys.unraisablehook = resend
        yield
        for timer in resends:
            timer.join()
