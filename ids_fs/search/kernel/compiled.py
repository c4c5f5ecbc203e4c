"""The one way in which the kernel's functions are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: _Function) -> _Function:
    """Compile once per install, to run without the GIL on arrays that the caller allocated.

    Without Numba's runtime, threads do not contend for the reference counts of shared arrays.
    Without inlining, each call would copy whole tuples of arrays.
    """
    options: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
    # Numba's cache goes by this name, and would not notice a change in another of these files.
    function.__qualname__ += f"_{_SOURCES:08x}"
    dispatcher: Any = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # With no folder to write to, each process compiles.
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)


def _count_trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))

    return word(word), generate


lowest_bit: Callable[[Any], Any] = cast(Any, intrinsic)(_count_trailing_zeros)
"""The position of the lowest set bit of a non-zero word, in compiled code."""
