"""Shortens a command by means that only a program may use, and a library may not."""

import gc
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module

from ids_fs.rendering.drawing import DrawingProcess, drawing_process


def postpone_garbage_collection() -> None:
    """For a command that ends after one job, since most objects that it makes last until then."""
    gc.set_threshold(2_000_000)


def prepare_for_skops() -> None:
    """Call this before importing a job that stores or loads a detector."""
    # skops looks for each of SciPy's special functions in all the modules imported before them.
    import_module("scipy.special")


def drawing_aside(jobs: int) -> AbstractContextManager[DrawingProcess | None]:
    """A process for the figures, if a second core may be used and matplotlib is still to load."""
    helps = jobs != 1 and (os.cpu_count() or 1) > 1 and "matplotlib" not in sys.modules
    # In a frozen or embedded Python, no interpreter may be there to start.
    can_start = sys.executable and not getattr(sys, "frozen", False)
    return drawing_process() if helps and can_start else nullcontext()
