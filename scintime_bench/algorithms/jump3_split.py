"""Score the candidate splits of one leaf of a Jump3 tree, in time proportional to its size.

A leaf's cells share a promoter state, and a candidate flips it in some of them. Candidates run
along the last axis of every array, so that each inner loop compiles to vector instructions.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from scintime_bench.algorithms.jump3_model import TargetModel, lean_kernel
from scintime_bench.algorithms.vector_code import INT64, repeat, unbox, vector_at, vector_code

NARROW, WIDE = 8, 16
"""Candidates scored in one pass over a leaf. More would not fit in the registers of AVX2."""
THRESHOLD_MARGIN = 1e-6
_NEGLIGIBLE = 1e-100
"""Keeps a fading sum out of the subnormal range, where some processors are very slow."""
_FUSE = ("contract",)


@lean_kernel
def random_fraction(counter: np.uint64) -> float:
    """Return SplitMix64's number in [0, 1) at this position. Unlike a generator, it vectorises."""
    bits = counter * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int32(bits >> np.uint64(33)) * 2.0**-31


@lean_kernel
def draw_thresholds(
    lows: np.ndarray, highs: np.ndarray, counter: np.uint64, thresholds: np.ndarray
) -> None:
    """Fill `thresholds` uniformly within each range. No cell reaches that of an empty range."""
    for candidate in range(len(thresholds)):
        low, high = lows[candidate] + THRESHOLD_MARGIN, highs[candidate]
        fraction = random_fraction(counter + np.uint64(candidate))
        thresholds[candidate] = low + fraction * (high - low) if low <= high else np.inf


@lean_kernel
def cell_terms(
    model: TargetModel, state: np.ndarray, u_pull: np.ndarray, links: np.ndarray, terms: np.ndarray
) -> None:
    """Fill cells x 5 `terms` with what flipping each cell adds to the products.

    `links` is the product of the carries since the previous cell of the same leaf.
    """
    for cell in range(len(state)):
        sign = 1 - 2 * state[cell]
        terms[cell, 0] = links[cell]
        terms[cell, 1] = model.self_pull[cell] + 2 * sign * u_pull[cell]
        terms[cell, 2] = 2 * model.self_pull[cell]
        terms[cell, 3] = sign * model.v_pull[cell]
        terms[cell, 4] = sign * model.z_pull[cell]


@lean_kernel
def product_changes(
    table: np.ndarray,
    first_column: int,
    thresholds: np.ndarray,
    cells: np.ndarray,
    is_on: bool,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill the first three rows of `sums` with each candidate's change in <u,u>, <u,v> and <u,z>.

    Candidate i turns the promoter on in those `cells` where column `first_column` + i of `table`
    reaches its threshold, and off in the others. Their number must be a multiple of `NARROW`.
    """
    start = 0
    while start < len(thresholds):
        columns, changes = table[:, first_column + start :], sums[:, start:]
        if len(thresholds) - start >= WIDE:
            _wide_pass(columns, thresholds[start:], cells, len(cells), is_on, terms, changes)
            start += WIDE
        else:
            _narrow_pass(columns, thresholds[start:], cells, len(cells), is_on, terms, changes)
            start += NARROW


def _make_pass(n_lanes: int) -> Any:
    """Return `product_changes` for the first `n_lanes` candidates, with the sums in registers.

    For each cell, where `echo` is what reaches it from the flips earlier in its leaf:
        echo = echo * link + negligible
        if flipped: uu += uu_alone + uu_per_echo * echo; uv += uv_term; uz += uz_term; echo += 1
    """
    reals = ir.VectorType(ir.DoubleType(), n_lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _, thresholds, cells, n_cells, is_on, _, _ = unbox(context, builder, signature, arguments)

        def pointer(argument: int, row: Any, column: int = 0) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            return cgutils.get_item_pointer(context, builder, kind, array, [row, INT64(column)])

        def load(start: Any) -> Any:
            return builder.load(vector_at(builder, start, INT64(0), n_lanes), align=4)

        def multiply_add(first: Any, second: Any, third: Any) -> Any:
            return builder.fadd(builder.fmul(first, second, flags=_FUSE), third, flags=_FUSE)

        limits = load(thresholds)
        state = repeat(builder, builder.uitofp(is_on, reals.element), n_lanes)
        opposite = builder.fsub(reals(1.0), state)
        sums = [cgutils.alloca_once_value(builder, reals(0.0)) for _ in range(4)]
        with cgutils.for_range(builder, n_cells) as loop:
            cell = builder.load(builder.gep(cells, [loop.index]))
            link, alone, per_echo, uv_term, uz_term = (
                repeat(builder, builder.load(pointer(5, cell, term)), n_lanes) for term in range(5)
            )
            values = builder.fpext(load(pointer(0, cell)), reals)
            flip = builder.select(builder.fcmp_ordered(">=", values, limits), opposite, state)
            uu, uv, uz, echo = map(builder.load, sums)
            echo = multiply_add(echo, link, reals(_NEGLIGIBLE))
            steps = multiply_add(per_echo, echo, alone), uv_term, uz_term, reals(1.0)
            for total, before, step in zip(sums, (uu, uv, uz, echo), steps, strict=True):
                builder.store(multiply_add(flip, step, before), total)
        for row, total in enumerate(sums[:3]):
            place = vector_at(builder, pointer(6, INT64(row)), INT64(0), n_lanes)
            builder.store(builder.load(total), place, align=8)

    @vector_code
    def score_lanes(
        _: Any, table: Any, limits: Any, cells: Any, n_cells: Any, is_on: Any, terms: Any, sums: Any
    ) -> Any:
        return types.void(table, limits, cells, types.int64, types.boolean, terms, sums), generate

    return score_lanes


_narrow_pass, _wide_pass = _make_pass(NARROW), _make_pass(WIDE)
