"""Exploit the design's low numerical rank.

Its columns are smooth in pseudotime, so a few hundred directions span them however many cells
and genes there are.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

_FIRST_SKETCH_SIZE = 320
_OVERSAMPLING = 1.2
_TYPICAL_RANK = 100
_SCREENING_CUT = 2e-8
"""Directions with a smaller share of the total sum of squares are left to the error bound."""
_ROUNDING = 2e-6
"""Allows for the error of a float32 product, relative to the lengths of its two vectors."""
_COLUMNS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Compressed:
    """Columns in a form that is quick to multiply, with a bound on what was lost."""

    basis: np.ndarray | None
    """(n_rows, rank), or None if the columns are held as they are."""
    coordinates: np.ndarray
    """(n_columns, rank)."""
    errors: np.ndarray
    """A column's product with any vector v is off by at most its error times the length of v."""

    def multiply(self, vectors: np.ndarray, *, out: np.ndarray | None = None) -> np.ndarray:
        """Return the (n_vectors, n_columns) products with float32 `vectors` (n_vectors, n_rows)."""
        reduced = vectors if self.basis is None else vectors @ self.basis
        return np.matmul(reduced, self.coordinates.T, out=out)


def compress(columns: np.ndarray, *, n_products: int) -> Compressed:
    """Project float32 `columns` (n_columns, n_rows) on a basis, if `n_products` repay the cost."""
    n_columns, n_rows = columns.shape
    squares = np.vecdot(columns, columns)
    errors = _ROUNDING * np.sqrt(squares)
    saving = n_products * (n_columns * n_rows - _TYPICAL_RANK * (n_columns + n_rows))
    cost = 3 * _TYPICAL_RANK * n_columns * n_rows + 30 * _FIRST_SKETCH_SIZE**3
    if saving < cost:
        return Compressed(None, columns, errors)
    basis = find_basis(columns, cut=_SCREENING_CUT * float(squares.sum())).astype(np.float32)
    coordinates = columns @ basis
    for start in range(0, n_columns, _COLUMNS_AT_ONCE):
        part = slice(start, start + _COLUMNS_AT_ONCE)
        lost = coordinates[part] @ basis.T
        lost -= columns[part]
        errors[part] += np.sqrt(np.vecdot(lost, lost))
    return Compressed(basis, coordinates, errors)


def find_basis(columns: np.ndarray, *, cut: float) -> np.ndarray:
    """Return (n_rows, rank) orthonormal directions, those with a sum of squares above `cut`.

    They come from a sketch that adds the columns, with random signs, into a few hundred sums.
    Unlike a sample of the columns, it cannot miss a direction that only one of them has.
    """
    n_columns, n_rows = columns.shape
    # The sketch affects only how closely the basis fits, so it does not follow the user's seed.
    rng = np.random.default_rng(0)
    size = _FIRST_SKETCH_SIZE
    while size * _OVERSAMPLING < min(n_columns, n_rows):
        signs = rng.choice(np.array([-1, 1], dtype=np.float32), n_columns)
        sums = rng.permutation(n_columns) % size
        mixer = sparse.csc_array((signs, sums, np.arange(n_columns + 1)), shape=(size, n_columns))
        basis = principal_directions(mixer @ columns, cut=cut)
        if basis.shape[1] * _OVERSAMPLING <= size:
            return basis
        size += size // 2
    return principal_directions(columns, cut=cut)


def principal_directions(vectors: np.ndarray, *, cut: float) -> np.ndarray:
    """Return, as columns, the right singular vectors whose squared value is above `cut`."""
    vectors = vectors.astype(np.float64)
    is_tall = vectors.shape[0] > vectors.shape[1]
    values, directions = np.linalg.eigh(vectors.T @ vectors if is_tall else vectors @ vectors.T)
    strong = values > cut
    if is_tall:
        return directions[:, strong]
    return vectors.T @ (directions[:, strong] / np.sqrt(values[strong]))
