"""Shortens a command by means that only a program may use, and a library may not."""

import gc
from importlib import import_module


def postpone_garbage_collection() -> None:
    """For a command that ends after one job, since most objects that it makes last until then."""
    gc.set_threshold(2_000_000)


def prepare_for_skops() -> None:
    """Call this before importing a job that stores or loads a detector."""
    # skops looks for each of SciPy's special functions in all the modules imported before them.
    import_module("scipy.special")
