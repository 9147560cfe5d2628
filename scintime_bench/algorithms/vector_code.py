"""What it takes to write a numba kernel's inner loop as LLVM vector code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

INT32, INT64 = ir.IntType(32), ir.IntType(64)
# Callers leave out an intrinsic's first parameter, which numba's annotations do not allow for.
vector_code: Any = intrinsic


def unbox(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the arguments, with each array replaced by a pointer to its first element."""
    return [
        context.make_array(kind)(context, builder, value).data
        if isinstance(kind, types.Array)
        else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def vector_at(builder: Any, pointer: Any, index: Any, n_lanes: int) -> Any:
    vector = ir.VectorType(pointer.type.pointee, n_lanes)
    return builder.bitcast(builder.gep(pointer, [index]), vector.as_pointer())


def repeat(builder: Any, scalar: Any, n_lanes: int) -> Any:
    vector = builder.insert_element(ir.VectorType(scalar.type, n_lanes)(None), scalar, INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, n_lanes)(None))
