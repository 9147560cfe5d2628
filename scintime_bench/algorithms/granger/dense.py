"""Products of padded rows, for problems so small or thin that BLAS would mostly copy them."""

import numpy as np

from scintime_bench.algorithms.granger.simd import (
    LANES,
    STRIDE,
    kernel,
    load,
    padded_zeros,
    store,
    subroutine,
    total,
    widen,
    zeros,
)

DOT_TILE = 4
"""How many vectors `dot_tile` takes on each side."""
ROW_TILE = 6
"""How many rows `multiply_tile` takes."""
TILE_WIDTH = 2 * LANES
"""Its best width in float64. In float32 that is `STRIDE`."""

_CACHED_BYTES = 2**19
_STREAMS = 8
"""How many rows to read side by side. The processor prefetches only so many."""


@subroutine
def dot(left: np.ndarray, right: np.ndarray) -> float:
    sums = widen(load(left, 0, STRIDE)) * widen(load(right, 0, STRIDE))
    for i in range(STRIDE, len(left), STRIDE):
        sums += widen(load(left, i, STRIDE)) * widen(load(right, i, STRIDE))
    return total(sums)


@subroutine
def subtract_rows(
    start: np.ndarray, rows: np.ndarray, chosen: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Set `out` to `start - weights @ rows[chosen]`, summed in float64."""
    for i in range(0, len(out), STRIDE):
        store(out, i, widen(load(start, i, STRIDE)))
    for first in range(0, len(chosen), _STREAMS):
        some, factors = chosen[first : first + _STREAMS], weights[first:]
        for i in range(0, len(out), STRIDE):
            sums = load(out, i, STRIDE)
            for j in range(len(some)):
                sums -= widen(load(rows[np.uint64(some[j])], i, STRIDE)) * factors[j]
            store(out, i, sums)


@subroutine
def dot_tile(vectors: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray):  # type: ignore[no-untyped-def]
    """Return the products of each of four rows with the four `vectors`, as a tuple of tuples."""
    zero = zeros(vectors, LANES)
    with_a = with_b = with_c = with_d = (zero, zero, zero, zero)
    for i in range(0, len(a), LANES):
        values = (
            load(vectors[0], i, LANES),
            load(vectors[1], i, LANES),
            load(vectors[2], i, LANES),
            load(vectors[3], i, LANES),
        )
        with_a = _add_products(with_a, values, widen(load(a, i, LANES)))
        with_b = _add_products(with_b, values, widen(load(b, i, LANES)))
        with_c = _add_products(with_c, values, widen(load(c, i, LANES)))
        with_d = _add_products(with_d, values, widen(load(d, i, LANES)))
    return _totals(with_a), _totals(with_b), _totals(with_c), _totals(with_d)


@subroutine
def _add_products(sums: tuple, values: tuple, factor: float) -> tuple:
    return (
        sums[0] + values[0] * factor,
        sums[1] + values[1] * factor,
        sums[2] + values[2] * factor,
        sums[3] + values[3] * factor,
    )


@subroutine
def _totals(sums: tuple) -> tuple:
    return total(sums[0]), total(sums[1]), total(sums[2]), total(sums[3])


def to_panels(rows: np.ndarray) -> np.ndarray:
    """Lay (n, depth) `rows` out for `multiply`, as (n / STRIDE, depth, STRIDE) float32."""
    n_whole, n_left = divmod(len(rows), STRIDE)
    depth = rows.shape[1]
    panels = padded_zeros(n_whole + bool(n_left), depth, STRIDE, dtype=np.float32)
    panels[:n_whole] = rows[: n_whole * STRIDE].reshape(n_whole, STRIDE, depth).mT
    panels[n_whole:, :, :n_left] = rows[n_whole * STRIDE :].T
    return panels


def multiply(left: np.ndarray, panels: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Return the padded `left @ rows.T` in float32, given `to_panels(rows)`."""
    if out is None:
        out = padded_zeros(len(left), len(panels) * STRIDE, dtype=np.float32)
    _multiply(np.ascontiguousarray(left, dtype=np.float32), panels, out)
    return out


@kernel
def _multiply(left: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    n_cached = max(_CACHED_BYTES // (4 * STRIDE * max(panels.shape[1], 1)), 1)
    for first in range(0, len(panels), n_cached):
        for row in range(0, len(left), ROW_TILE):
            for panel in range(first, min(first + n_cached, len(panels))):
                sums = multiply_tile(left, row, panels[panel], 0, STRIDE)
                for i in range(min(ROW_TILE, len(left) - row)):
                    store(out[row + i], panel * STRIDE, sums[i])


@kernel
def multiply_tile(left: np.ndarray, row: int, right: np.ndarray, column: int, width: int) -> tuple:
    """Return six vectors: `left[row : row + 6, : len(right)] @ right[:, column : column + width]`.

    `width` is a constant. Past the end of `left`, its last row is repeated.
    """
    last = len(left) - 1
    a, b, c = left[row], left[min(row + 1, last)], left[min(row + 2, last)]
    d, e, f = left[min(row + 3, last)], left[min(row + 4, last)], left[min(row + 5, last)]
    s0 = s1 = s2 = s3 = s4 = s5 = zeros(right, width)
    for k in range(len(right)):
        values = load(right[k], column, width)
        s0, s1, s2 = s0 + values * a[k], s1 + values * b[k], s2 + values * c[k]
        s3, s4, s5 = s3 + values * d[k], s4 + values * e[k], s5 + values * f[k]
    return s0, s1, s2, s3, s4, s5
