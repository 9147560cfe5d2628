"""The two innermost loops of the split search, written as LLVM vector code.

Most nodes hold a handful of cells, and numba vectorises only long loops. LLVM maps these vectors
onto whatever the processor has. Both loops work in whole vectors, so their arrays need `PADDING`
spare elements. Tallies and cuts are described in `split`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from scintime_bench.algorithms.vector_code import INT64, repeat, unbox, vector_at, vector_code

SUM_LANES, CUT_LANES = 16, 8
PADDING = max(SUM_LANES, CUT_LANES)


@vector_code
def sum_uppers(_: Any, ranks: Any, tallies: Any, count: Any, uppers: Any) -> Any:
    """Set `uppers[i] = tallies[:count][ranks[:count] >= ranks[i]].sum()` for each i < count."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        ranks, tallies, count, uppers = unbox(context, builder, signature, arguments)
        zeros = ir.VectorType(INT64, SUM_LANES)(None)
        sums = cgutils.alloca_once(builder, zeros.type)
        with cgutils.for_range_slice(builder, INT64(0), count, INT64(SUM_LANES)) as (first, _):
            floors = builder.load(vector_at(builder, ranks, first, SUM_LANES), align=4)
            builder.store(zeros, sums)
            with cgutils.for_range(builder, count) as loop:
                rank, tally = (
                    repeat(builder, builder.load(builder.gep(array, [loop.index])), SUM_LANES)
                    for array in (ranks, tallies)
                )
                before = builder.load(sums)
                is_upper = builder.icmp_signed(">=", rank, floors)
                builder.store(builder.select(is_upper, builder.add(before, tally), before), sums)
            builder.store(builder.load(sums), vector_at(builder, uppers, first, SUM_LANES), align=8)

    return types.void(ranks, tallies, types.int64, uppers), generate


@vector_code
def best_cut(_: Any, ranks: Any, uppers: Any, count: Any, total: Any, low_bits: Any) -> Any:
    """Return the best of `count` cuts, each with the tally `uppers[i]` at `ranks[i]` and above.

    With sums s and weights w on the two sides, a cut scores (s1 w2 - s2 w1)^2 / (w1 w2), which is
    the node's weight times the fall in squared error. Swapping the sides does not change the
    rounding. The result is 0 if every cut leaves a side empty.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        ranks, uppers, count, *scalars = unbox(context, builder, signature, arguments)
        integers, reals = (ir.VectorType(kind, CUT_LANES) for kind in (INT64, ir.DoubleType()))
        total, low_bits = (repeat(builder, scalar, CUT_LANES) for scalar in scalars)
        high_mask = builder.shl(integers(-1), low_bits)

        def unpack(tally: Any) -> list[Any]:
            parts = builder.ashr(tally, low_bits), builder.and_(tally, builder.not_(high_mask))
            return [builder.sitofp(part, reals) for part in parts]

        best = cgutils.alloca_once_value(builder, integers(None))
        with cgutils.for_range_slice(builder, INT64(0), count, INT64(CUT_LANES)) as (first, _):
            upper = builder.load(vector_at(builder, uppers, first, CUT_LANES), align=8)
            rank = builder.load(vector_at(builder, ranks, first, CUT_LANES), align=4)
            upper_sum, upper_weight = unpack(upper)
            lower_sum, lower_weight = unpack(builder.sub(total, upper))
            contrast = builder.fsub(
                builder.fmul(upper_sum, lower_weight), builder.fmul(lower_sum, upper_weight)
            )
            balance = builder.fmul(upper_weight, lower_weight)
            score = builder.fdiv(builder.fmul(contrast, contrast), balance)
            score_bits = builder.and_(builder.bitcast(score, integers), high_mask)
            cut = builder.or_(score_bits, builder.zext(rank, integers))

            n_left = repeat(builder, builder.sub(count, first), CUT_LANES)
            is_valid = builder.and_(
                builder.icmp_signed("<", integers(list(range(CUT_LANES))), n_left),
                builder.fcmp_ordered(">", balance, reals(None)),
            )
            cut, before = builder.select(is_valid, cut, integers(None)), builder.load(best)
            builder.store(builder.select(builder.icmp_signed(">", cut, before), cut, before), best)
        largest = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(INT64, [integers]),
            f"llvm.vector.reduce.smax.v{CUT_LANES}i64",
        )
        return builder.call(largest, [builder.load(best)])

    return types.int64(ranks, uppers, types.int64, types.int64, types.int64), generate
