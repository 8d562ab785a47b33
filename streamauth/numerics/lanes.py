"""Short vectors of float32 for kernels, built with Numba's extension API.

Numba vectorises only an innermost loop, and keeps its sums in memory. With these a kernel holds sums in registers.
LLVM splits a vector that is wider than the processor's, so they run anywhere. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDE = 16
"""The lanes in a cache line, and in the widest registers."""
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A definition takes a context and its arguments' types, and returns a signature and what builds the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(definition))


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"lanes({width})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.width))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    """Of the item at the flat index `arguments[1]` in the array `arguments[0]`, as a pointer to `kind`."""
    if signature.args[0].layout != "C":
        raise TypeError("Lanes need a contiguous array.")
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def _spread(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    if isinstance(kind, _Lanes):
        return value
    nothing = ir.VectorType(_FLOAT, width)(ir.Undefined)
    first = builder.insert_element(nothing, context.cast(builder, value, kind, types.float32), _INT(0))
    return builder.shuffle_vector(first, nothing, ir.VectorType(_INT, width)(None))


@_intrinsic
def filled(_: Any, value: Any, width: Any) -> Any:
    """`value` in each of `width` lanes. A width is always a constant."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(context, builder, arguments[0], value, width.literal_value)

    return _Lanes(width.literal_value)(value, width), build


@_intrinsic
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """``array.flat[index : index + width]``, from float32 or signed integers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), width.literal_value)
        items = builder.load(_address(context, builder, signature, arguments, stored), align=1)
        return items if array.dtype == types.float32 else builder.sitofp(items, ir.VectorType(_FLOAT, stored.count))

    is_known = array.dtype == types.float32 or array.dtype in types.signed_domain
    return (_Lanes(width.literal_value)(array, types.intp, width), build) if is_known else None


@_intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """``array.flat[index : index + width] = values``, for float32."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, arguments[2].type), align=1)

    return (types.void(array, types.intp, values), build) if array.dtype == types.float32 else None


@_intrinsic
def word(_: Any, array: Any, index: Any) -> Any:
    """The four bytes from ``array.flat[index]`` on, the first being the lowest."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _INT), align=1)

    return types.uint32(array, types.intp), build


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array.flat[index]`` into the cache."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # To read, into every level, as data.

    return types.void(array, types.intp), build


def _pairwise(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on lanes, and either other lanes or a number."""

    @_intrinsic
    def combined(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return combine(builder, arguments[0], _spread(context, builder, arguments[1], right, left.width))

        return left(left, right), build

    return combined


larger = _pairwise(lambda builder, left, right: builder.select(builder.fcmp_ordered(">", right, left), right, left))
"""Lane by lane. Where the first is NaN, so is the result."""


@_intrinsic
def total(_: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rest = arguments[0]
        while half := rest.type.count // 2:
            picks = (ir.VectorType(_INT, half)([*range(start, start + half)]) for start in (0, half))
            rest = builder.fadd(*(builder.shuffle_vector(rest, rest, pick) for pick in picks))
        return builder.extract_element(rest, _INT(0))

    return types.float32(values), build


def _bind(symbol: Any, combined: Any) -> None:
    overload(symbol)(lambda a, b: (lambda a, b: combined(a, b)) if isinstance(a, _Lanes) else None)


for _symbols, _combine in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub,), ir.IRBuilder.fsub),
    ((operator.mul,), ir.IRBuilder.fmul),
):
    for _symbol in _symbols:
        _bind(_symbol, _pairwise(_combine))
