"""A Cholesky factor that grows and shrinks in place.

A `factor` holds the upper triangle R of a Gram matrix R^T R in its leading `size` rows and columns.
The rest may hold any finite numbers, and must leave `LANES` rows and columns to spare.
"""

import numpy as np

from scintime_bench.algorithms.granger.dense import ROW_TILE, TILE_WIDTH, multiply_tile
from scintime_bench.algorithms.granger.simd import (
    LANES,
    lane,
    load,
    store,
    subroutine,
    total,
    zeros,
)

_SMALLEST_PIVOT = 1e-12
_UNIT_VECTORS = np.eye(LANES)


@subroutine
def substitute_forward(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Overwrite `vector[:size]` with the solution of R^T x = vector."""
    for block in range(0, size, LANES):
        rest = load(vector, block, LANES)
        second = third = fourth = zeros(vector, LANES)
        for i in range(0, block, 4):
            row = np.uint64(i)
            rows, known = factor[row:], vector[row:]
            rest -= load(rows[0], block, LANES) * known[0]
            second += load(rows[1], block, LANES) * known[1]
            third += load(rows[2], block, LANES) * known[2]
            fourth += load(rows[3], block, LANES) * known[3]
        rest -= second + third + fourth
        for j in range(LANES):
            row = np.uint64(block + j)
            if row < size:
                value = lane(rest, j) * (1 / factor[row, row])
                vector[row] = value
                rest -= load(factor[row], block, LANES) * value


@subroutine
def substitute_back(factor: np.ndarray, size: int, vector: np.ndarray, out: np.ndarray) -> None:
    """Set `out[:size]` to the solution of R x = vector."""
    for block in range((size - 1) // LANES * LANES, -1, -LANES):
        solved = zeros(out, LANES)
        for j in range(LANES - 1, -1, -1):
            row = np.uint64(block + j)
            if row < size:
                known = zeros(out, LANES)
                for i in range(block + LANES, size, LANES):
                    known += load(factor[row], i, LANES) * load(out, i, LANES)
                known += load(factor[row], block, LANES) * solved
                unit = load(_UNIT_VECTORS[j], 0, LANES) * (1 / factor[row, row])
                solved += unit * (vector[row] - total(known))
        store(out, block, solved)


@subroutine
def factor_difference(
    gram: np.ndarray, diagonal: np.ndarray, stack: np.ndarray, n_removed: int, size: int
) -> None:
    """Factor `gram + diag(diagonal) - D^T D`, for D = `stack[:n_removed]`, into the rows below D.

    Each finished row of the factor is subtracted just as a row of D is, so one product does both.
    """
    factor = stack[n_removed:]
    for first in range(0, size, ROW_TILE):
        stop, left = min(first + ROW_TILE, size), first // TILE_WIDTH * TILE_WIDTH
        for j in range(left, size, TILE_WIDTH):
            sums = multiply_tile(stack.T, first, stack[: n_removed + first], j, TILE_WIDTH)
            for i in range(first, stop):
                store(factor[i], j, load(gram[i], j, TILE_WIDTH) - sums[i - first])
        for i in range(first, stop):
            row = factor[i]
            pivot = max(row[i] + diagonal[i], _SMALLEST_PIVOT * gram[i, i])
            row[left:i], row[i] = 0.0, pivot
            for j in range(left, size, LANES):
                store(row, j, load(row, j, LANES) * (1 / np.sqrt(pivot)))
            for below in range(i + 1, stop):
                for j in range(left, size, LANES):
                    rest = load(factor[below], j, LANES) - load(row, j, LANES) * row[below]
                    store(factor[below], j, rest)


@subroutine
def grow_factor(factor: np.ndarray, size: int, products: np.ndarray) -> None:
    """Add a variable, given its products with the others and then itself (which are overwritten).

    A variable that depends on the others gets a tiny pivot, so the factor stays invertible.
    """
    substitute_forward(factor, size, products)
    remainder = products[size]
    for i in range(size):
        factor[i, size] = products[i]
        remainder -= products[i] ** 2
    factor[size, size] = np.sqrt(max(remainder, _SMALLEST_PIVOT * products[size]))


@subroutine
def shrink_factor(factor: np.ndarray, size: int, position: int, solved: np.ndarray) -> None:
    """Remove the variable at `position`, and restore the triangle by Givens rotations.

    `solved` is a result of `substitute_forward`, and stays one.
    """
    for i in range(size):
        row = factor[i]
        for j in range(max(position, (i - 1) // LANES * LANES), size - 1, LANES):
            store(row, j, load(row, j + 1, LANES))
    for i in range(position, size - 1):
        upper, lower = factor[i], factor[i + 1]
        scale = 1 / np.sqrt(upper[i] ** 2 + lower[i] ** 2)
        cosine, sine = upper[i] * scale, lower[i] * scale
        for j in range(i // LANES * LANES, size - 1, LANES):
            above, below = load(upper, j, LANES), load(lower, j, LANES)
            store(upper, j, above * cosine + below * sine)
            store(lower, j, below * cosine - above * sine)
        first, second = solved[i], solved[i + 1]
        solved[i], solved[i + 1] = first * cosine + second * sine, second * cosine - first * sine
