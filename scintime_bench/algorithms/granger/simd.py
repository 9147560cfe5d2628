"""Vectors that live in registers, for numba kernels.

LLVM vectorises one plain loop well, but it neither keeps a tile of sums in registers nor does
short loops justice. These vectors may have any width: LLVM maps them onto what the processor has.
Nothing here checks bounds, so arrays come from `padded_zeros` and loops run into the padding.

numba's cache does not notice edits to a kernel in another file: delete __pycache__ after one.
"""

import math
import operator
import os
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen, extending, types
from numba.extending import models, overload, register_jitable, register_model
from numpy.typing import DTypeLike

_FEATURES = os.getenv("NUMBA_CPU_FEATURES", codegen.get_host_cpu_features())
LANES = 8 if "+avx512f" in _FEATURES else 4
"""How many float64 values fill a register."""
STRIDE = 4 * LANES
"""Enough independent sums to hide the latency of an addition. Rows are padded to a multiple."""

_CACHE_LINE = 64
_OPTIONS: dict[str, Any] = {
    # Reordering sums lets loops use vector instructions; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    # This code cannot allocate, which spares it an atomic reference count on every slice.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

kernel: Callable[[Callable], Callable] = numba.njit(nogil=True, cache=True, **_OPTIONS)
subroutine: Callable[[Callable], Callable] = register_jitable(**_OPTIONS)
"""For what only kernels call. It compiles faster, as it needs no way in from Python."""
# Callers leave out an intrinsic's first parameter, which numba's annotations do not allow for.
intrinsic: Any = extending.intrinsic


def pad(length: int) -> int:
    """Round up to a multiple of `STRIDE`."""
    return -(-length // STRIDE) * STRIDE


def padded_zeros(*shape: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Return zeros with the last axis padded, and every row at the start of a cache line."""
    shape = (*shape[:-1], pad(shape[-1]))
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + n_bytes].view(dtype).reshape(shape)


def skewed_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    """Return a matrix to be read by column: rows an odd number of lines long use all the cache."""
    width = pad(n_columns) + _CACHE_LINE // 8
    return padded_zeros(n_rows * width)[: n_rows * width].reshape(n_rows, width)


def padded(values: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Return a copy in the layout of `padded_zeros`."""
    copy = padded_zeros(*values.shape, dtype=dtype)
    copy[..., : values.shape[-1]] = values
    return copy


class Vector(types.Type):
    """numba's type for `width` floats. They take +, - and *, with a vector or a number."""

    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, vector: Vector) -> Any:
    """Point at the element that the first two arguments, an array and an index, name."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    element = builder.gep(data, [arguments[1]])
    return builder.bitcast(element, context.get_value_type(vector).as_pointer())


def _is_row(array: Any) -> bool:
    return array.ndim == 1 and array.layout == "C"


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    """Return `array[start : start + width]`, for a constant `width`."""
    if not (_is_row(array) and isinstance(width, types.IntegerLiteral)):
        return None
    vector = Vector(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, vector), align=1)

    return vector(array, types.intp, width), generate


@intrinsic(prefer_literal=True)
def zeros(_: Any, like: Any, width: Any) -> Any:
    """Return a constant `width` of zeros, in the precision of the array `like`."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    vector = Vector(like.dtype, width.literal_value)
    return vector(like, width), lambda context, *_: context.get_constant_null(vector)


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector into `array` from `start` on, rounded to the array's precision."""
    if not _is_row(array):
        return None
    stored = Vector(array.dtype, vector.width)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = builder.fptrunc(arguments[2], context.get_value_type(stored))
        builder.store(value, _pointer(context, builder, signature, arguments, stored), align=1)

    return types.void(array, types.intp, vector), generate


@intrinsic
def widen(_: Any, vector: Any) -> Any:
    """Convert to float64."""
    wide = Vector(types.float64, vector.width)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fpext(arguments[0], context.get_value_type(wide))

    return wide(vector), generate


@intrinsic
def _fill(_: Any, like: Any, number: Any) -> Any:
    """Return a vector of the type of `like`, with `number` in every lane."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first = builder.insert_element(arguments[0].type(None), arguments[1], cgutils.int32_t(0))
        lanes = ir.Constant(ir.VectorType(cgutils.int32_t, like.width), None)
        return builder.shuffle_vector(first, first, lanes)

    return like(like, like.dtype), generate


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """Return one of the values."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return vector.dtype(vector, types.intp), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Return the sum of the values."""

    def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values, width = arguments[0], vector.width
        while width := width // 2:
            lanes = ir.VectorType(cgutils.int32_t, width)
            low, high = (lanes(list(range(start, start + width))) for start in (0, width))
            values = builder.fadd(*(builder.shuffle_vector(values, values, h) for h in (low, high)))
        return builder.extract_element(values, cgutils.int32_t(0))

    return vector.dtype(vector), generate


def _define(instruction: str, *operators: Callable) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return left(left, left), generate

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures.
        if not isinstance(left, Vector):
            return None
        if isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return lambda left, right: apply(left, _fill(left, right))

    for function in operators:
        overload(function)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
