"""The one way in which the kernel's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile once per install, to run without the GIL on arrays that the caller allocated.

    Without Numba's runtime, threads do not contend for the reference counts of shared arrays.
    """
    options: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}
    return cast(_Function, numba.njit(**options)(function))


def _count_trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))

    return word(word), generate


lowest_bit: Callable[[Any], Any] = cast(Any, intrinsic)(_count_trailing_zeros)
"""The position of the lowest set bit of a non-zero word, in compiled code."""
