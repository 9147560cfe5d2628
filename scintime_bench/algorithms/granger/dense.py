"""Compiled dense algebra for problems so small that a call to LAPACK would cost more than the work.

A `factor` is the upper Cholesky factor R of a Gram matrix R^T R, held in the leading `size` rows
and columns of a larger array so that it can grow and shrink in place.

Callers write `np.int64(0)` for a size, as numba compiles a kernel again for each literal argument.
numba's cache does not notice edits to a kernel in another file: delete __pycache__ after one.
"""

from collections.abc import Callable

import numba
import numpy as np

# Reordering sums lets loops use vector instructions; NaN and infinity keep their meaning.
kernel: Callable[[Callable], Callable] = numba.njit(
    nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy"
)

GRAM_TILE = 4
"""`extend_gram` works on whole tiles, so its arrays need this many rows to spare."""

_SMALLEST_PIVOT = 1e-12


@kernel
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += np.float64(left[i]) * right[i]
    return total


@kernel
def add_scaled(total: np.ndarray, scale: float, vector: np.ndarray) -> None:
    for i in range(len(total)):
        total[i] += scale * vector[i]


@kernel
def extend_gram(gram: np.ndarray, vectors: np.ndarray, start: int, stop: int) -> None:
    """Fill in the products of `vectors[start:stop]` with `vectors[:stop]`, on both sides.

    Sixteen sums run at once so that each value loaded is used four times.
    """
    for i in range(start, stop, GRAM_TILE):
        for j in range(0, min(i + GRAM_TILE, stop), GRAM_TILE):
            s00 = s01 = s02 = s03 = s10 = s11 = s12 = s13 = 0.0
            s20 = s21 = s22 = s23 = s30 = s31 = s32 = s33 = 0.0
            for k in range(vectors.shape[1]):
                a0, a1, a2, a3 = (
                    vectors[i, k],
                    vectors[i + 1, k],
                    vectors[i + 2, k],
                    vectors[i + 3, k],
                )
                b0, b1, b2, b3 = (
                    vectors[j, k],
                    vectors[j + 1, k],
                    vectors[j + 2, k],
                    vectors[j + 3, k],
                )
                s00, s01, s02, s03 = s00 + a0 * b0, s01 + a0 * b1, s02 + a0 * b2, s03 + a0 * b3
                s10, s11, s12, s13 = s10 + a1 * b0, s11 + a1 * b1, s12 + a1 * b2, s13 + a1 * b3
                s20, s21, s22, s23 = s20 + a2 * b0, s21 + a2 * b1, s22 + a2 * b2, s23 + a2 * b3
                s30, s31, s32, s33 = s30 + a3 * b0, s31 + a3 * b1, s32 + a3 * b2, s33 + a3 * b3
            tile = (s00, s01, s02, s03, s10, s11, s12, s13, s20, s21, s22, s23, s30, s31, s32, s33)
            for entry in range(len(tile)):
                row, column = i + entry // GRAM_TILE, j + entry % GRAM_TILE
                gram[row, column] = gram[column, row] = tile[entry]


@kernel
def _substitute_forward(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    for i in range(size):
        vector[i] /= factor[i, i]
        add_scaled(vector[i + 1 : size], -vector[i], factor[i, i + 1 : size])


@kernel
def solve_factored(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Overwrite `vector[:size]` with the solution of R^T R x = vector."""
    _substitute_forward(factor, size, vector)
    for i in range(size - 1, -1, -1):
        known = dot(factor[i, i + 1 : size], vector[i + 1 : size])
        vector[i] = (vector[i] - known) / factor[i, i]


@kernel
def grow_factor(factor: np.ndarray, size: int, products: np.ndarray) -> None:
    """Add a variable, given its products with the others and then itself (which are overwritten).

    A variable that depends on the others gets a tiny pivot, so the factor stays invertible.
    """
    _substitute_forward(factor, size, products)
    remainder = products[size]
    for i in range(size):
        factor[i, size] = products[i]
        remainder -= products[i] ** 2
    factor[size, size] = np.sqrt(max(remainder, _SMALLEST_PIVOT * products[size]))


@kernel
def shrink_factor(factor: np.ndarray, size: int, position: int) -> None:
    """Remove the variable at `position`, and restore the triangle by Givens rotations."""
    for i in range(size):
        row = factor[i, max(position, i - 1) : size]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for i in range(position, size - 1):
        upper, lower = factor[i, i : size - 1], factor[i + 1, i : size - 1]
        length = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cosine, sine = upper[0] / length, lower[0] / length
        for j in range(len(upper)):
            above, below = upper[j], lower[j]
            upper[j], lower[j] = cosine * above + sine * below, cosine * below - sine * above
