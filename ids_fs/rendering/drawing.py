"""Draws figures here, or in a second process that loads matplotlib while this one computes."""

import gc
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BufferedReader
from pkgutil import resolve_name
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

Drawing = tuple[str, str, tuple[Any, ...]]
"""A picture's name, the `module:function` that gives its PNG, and that function's arguments."""


def draw(drawings: Iterable[Drawing]) -> dict[str, bytes]:
    return {name: resolve_name(function)(*arguments) for name, function, arguments in drawings}


class DrawingProcess:
    """Takes one request. It only saves time: whatever it fails to draw, the caller draws."""

    def __init__(self, requests: Any, answers: Any) -> None:
        self._requests, self._answers = requests, BufferedReader(answers)

    def submit(self, drawings: Iterable[Drawing]) -> None:
        with suppress(Exception), self._requests:
            pickle.dump(list(drawings), self._requests)

    def pictures(self) -> dict[str, bytes] | None:
        """Wait for what was submitted; None after any failure."""
        with suppress(Exception):
            return dict(pickle.load(self._answers))
        return None


@contextmanager
def drawing_process() -> Iterator[DrawingProcess | None]:
    """The process writes no file, and ends by itself when its input is closed."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        # Without a buffer, closing a broken pipe raises nothing that could hide a Ctrl-C.
        process = Popen(command, 0, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
    except OSError:
        process = None
    if process is None:
        yield None
        return
    with process:
        try:
            yield DrawingProcess(process.stdin, process.stdout)
        finally:
            process.kill()


if __name__ == "__main__":
    gc.disable()
    for library in ("pandas", "ids_fs.rendering.figures"):
        import_module(library)
    pickle.dump(draw(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
