"""Work through chosen cells and genes a block at a time, as a second whole matrix may not fit."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from scintime_bench.core.dataset import Matrix

CELLS_PER_BLOCK = 1024


def cell_blocks(matrix: Matrix, rows: np.ndarray) -> Iterator[tuple[slice, sparse.csr_array]]:
    """Yield float64 copies of the `rows`, each with its place among them.

    Dense blocks are made sparse, so that both layouts give the same sums to the last digit.
    """
    for start in range(0, len(rows), CELLS_PER_BLOCK):
        place = slice(start, start + CELLS_PER_BLOCK)
        block = sparse.csr_array(matrix[rows[place]]).astype(np.float64)
        block.eliminate_zeros()
        yield place, block


def cell_sums(matrix: Matrix, is_counted: np.ndarray) -> np.ndarray:
    """Sum each cell's values over the marked genes."""
    weights, starts = is_counted.astype(np.float64), range(0, matrix.shape[0], CELLS_PER_BLOCK)
    return np.concatenate([matrix[start : start + CELLS_PER_BLOCK] @ weights for start in starts])


def take(matrix: Matrix, rows: np.ndarray, columns: np.ndarray) -> Matrix:
    """Return these rows and columns, sparse or dense as the matrix is."""
    if isinstance(matrix, np.ndarray):
        return matrix[np.ix_(rows, columns)]
    starts = range(0, len(rows), CELLS_PER_BLOCK)
    blocks = [matrix[rows[start : start + CELLS_PER_BLOCK]][:, columns] for start in starts]
    return sparse.csr_array(sparse.vstack(blocks, format="csr"))
