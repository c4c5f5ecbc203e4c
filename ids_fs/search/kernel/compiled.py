"""The way in which the kernel's functions are compiled.

The option `_nrt`, the way in which the cache names its files, and parts of lanes.py are private to
Numba, so pyproject.toml and conda.yaml bound its version. To raise the bound, run tests/search.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
"""With Numba's runtime, counting references to arrays would make a search a third slower. Without
inlining, each call would copy whole tuples of arrays."""


def compiled(function: _Function) -> _Function:
    """Compile once per install, to run without the GIL on arrays that the caller allocated."""
    # Numba's cache goes by this name, and would not notice a change in another of these files.
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return cast(_Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # With no folder to write to, each process compiles.
        return cast(_Function, numba.njit(nogil=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """For a function that only compiled code calls, which takes less time to compile."""
    return cast(_Function, cast(Any, register_jitable)(**_OPTIONS)(function))
