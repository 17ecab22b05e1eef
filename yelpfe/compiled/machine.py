"""Machine instructions that Numba has no name for. All assume a little-endian processor."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

# Kernels read and write strings eight bytes at a time, so their buffers end in this many spare bytes.
PADDING = 64

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba_intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    if context.enable_boundscheck:
        for byte in (arguments[1], builder.add(arguments[1], arguments[1].type(7))):
            cgutils.do_boundscheck(context, builder, byte, array.nitems)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), ir.IntType(64).as_pointer())


@intrinsic
def load64(_: Any, data: Any, position: Any) -> Any:
    """The eight bytes of `data` from `position` on, as one unsigned integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return types.uint64(data, types.intp), emit


@intrinsic
def store64(_: Any, data: Any, position: Any, value: Any) -> Any:
    """The inverse of `load64`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)
        return context.get_dummy_value()

    return types.void(data, types.intp, types.uint64), emit


@intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    """The position of the lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.intp(types.uint64), emit


@intrinsic
def count_ones(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.intp(types.uint64), emit


@intrinsic
def prefetch(_: Any, table: Any, row: Any) -> Any:
    """Start loading a row of `table` into the cache. It never faults, wherever the row is."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        read, keep_near, data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, read, keep_near, data]
        )
        return context.get_dummy_value()

    return types.void(table, types.intp), emit
