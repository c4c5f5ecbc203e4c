"""Instructions that Numba lacks, above all those that work on sixteen numbers at once.

Numba does not vectorise running sums or comparisons into bits by itself. *Lanes* are LLVM's own
vectors, which it turns into the widest instructions that the processor has. They have the usual
operators. Integers are unsigned, and a plain number on the right stands for itself in each lane.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

N_LANES = 16
Lanes = Any
"""They exist in compiled code only."""

_intrinsic = cast(Callable[[Any], Callable[..., Any]], intrinsic)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        one = manager.lookup(lanes.dtype).get_value_type()
        vector = ir.VectorType(one, N_LANES)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


@_intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + N_LANES]`. The memory must be there, also beyond a slice's end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, array, arguments[0], arguments[1], vector)
        return builder.load(address, align=1)

    return _LanesType(array.dtype)(array, types.int64), generate


@_intrinsic
def filled(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_lanes(context, builder, arguments[0], number, signature.return_type)

    return _LanesType(number)(number), generate


@_intrinsic
def low_halves(_: Any, words: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.trunc(arguments[0], context.get_value_type(signature.return_type))

    return _LanesType(types.uint32)(words), generate


@_intrinsic
def floats(_: Any, counts: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(signature.return_type))

    return _LanesType(types.float32)(counts), generate


@_intrinsic
def add_square(_: Any, sums: Any, terms: Any) -> Any:
    """`sums + terms * terms`, in one instruction where there is one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        square = builder.fmul(arguments[1], arguments[1], flags=["contract"])
        return builder.fadd(arguments[0], square, flags=["contract"])

    return sums(sums, terms), generate


@_intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        other = _as_lanes(context, builder, arguments[2], otherwise, chosen)
        return builder.select(arguments[0], arguments[1], other)

    return chosen(condition, chosen, otherwise), generate


@_intrinsic
def running_sum(_: Any, counts: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for step in (1, 2, 4, 8):
            earlier = range(N_LANES - step, 2 * N_LANES - step)
            sums = builder.add(sums, _pick(builder, sums.type(None), sums, earlier))
        return sums

    return counts(counts), generate


@_intrinsic
def last(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], _INDEX(N_LANES - 1))

    return lanes.dtype(lanes), generate


@_intrinsic
def largest(_: Any, lanes: Any) -> Any:
    """Of lanes that are not negative, whose bits are then in the order of their values."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.bitcast(arguments[0], ir.VectorType(_INDEX, N_LANES))
        word = _call(builder, f"llvm.vector.reduce.umax.v{N_LANES}i32", _INDEX, words)
        return builder.bitcast(word, arguments[0].type.element)

    return lanes.dtype(lanes), generate


@_intrinsic
def bits(_: Any, condition: Any) -> Any:
    """A word with a bit for each lane, from the lowest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(N_LANES)), ir.IntType(64))

    return types.uint64(condition), generate


@_intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return word(word), generate


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for `array[index]` from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], ir.IntType(8))
        to_read, to_keep, as_data = map(_INDEX, (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, as_data)

    return types.void(array, types.uint64), generate


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), target.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cast(Any, get_or_insert_function)(builder.module, kind, name)
    return builder.call(function, arguments)


def _pick(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, N_LANES)(list(lanes)))


def _as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    if given == wanted:
        return value
    zeros = context.get_value_type(wanted)(None)
    number = context.cast(builder, value, given, wanted.dtype)
    return _pick(builder, builder.insert_element(zeros, number, _INDEX(0)), zeros, [0] * N_LANES)


def _define(operation: Any, for_integers: str, for_floats: str, *relation: str) -> None:
    """Give lanes an operator, by the names of LLVM's instructions."""

    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            name = for_floats if isinstance(left.dtype, types.Float) else for_integers
            other = _as_lanes(context, builder, arguments[1], right, left)
            return getattr(builder, name)(*relation, arguments[0], other)

        return (_LanesType(types.boolean) if relation else left)(left, right), generate

    @overload(operation)
    def _(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, _LanesType) else None


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "udiv", "fdiv")
_define(operator.rshift, "lshr", "")
_define(operator.and_, "and_", "")
_define(operator.lt, "icmp_unsigned", "fcmp_ordered", "<")
_define(operator.ne, "icmp_unsigned", "fcmp_ordered", "!=")
