"""Ties a worker's life to its parent's. A worker runs this before it imports anything slow."""

import ctypes
import os
import signal
import sys
import threading
from multiprocessing import parent_process

_PR_SET_PDEATHSIG = 1


def end_with_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even by `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_watch, daemon=True).start()
    # That thread cannot act while the worker is suspended, so the system has to.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    elif sys.platform != "win32":
        os.setpgrp()  # An orphaned group with a suspended member is hung up.


def _watch() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
