"""What differs on Windows and macOS. Stored models carry this module."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ids_fs.errors import InputError

WINDOWS = sys.platform == "win32"


def command_line(*words: str) -> str:
    """Words to paste into this machine's shell. On Windows, only double quotes always quote."""
    from subprocess import list2cmdline  # `--help` does without it.

    return list2cmdline(words) if WINDOWS else shlex.join(words)


@contextmanager
def needing_openmp() -> Iterator[None]:
    """Around code that may import LightGBM, whose wheels do not bring their OpenMP library."""
    try:
        yield
    except OSError as error:
        if not re.search(r"\blibg?omp\.", str(error)):
            raise
        raise InputError(
            "LightGBM cannot start, because this machine lacks the OpenMP library. On macOS, run "
            "`brew install libomp`; on Debian or Ubuntu, `apt install libgomp1`. Of the built-in "
            "methods, only auto, rfe and lightgbm need it."
        ) from None
