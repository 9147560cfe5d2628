"""Exploit the design's low numerical rank.

Its columns are smooth in pseudotime, so a few hundred directions span them however many cells
and genes there are.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scintime_bench.algorithms.granger.dense import multiply, to_panels
from scintime_bench.algorithms.granger.simd import STRIDE, padded_zeros

_FIRST_SKETCH_SIZE = 320
_OVERSAMPLING = 1.2
_TYPICAL_RANK = 100
_SCREENING_CUT = 2e-8
"""Directions with a smaller share of the total sum of squares are left to the error bound."""
_ROUNDING = 2e-6
"""Allows for the error of a float32 product, relative to the lengths of its two vectors."""
_ENTRIES_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Compressed:
    """Columns in a form that is quick to multiply, with a bound on what was lost."""

    basis: np.ndarray | None
    """Panels of orthonormal directions, or None if the columns are held as they are."""
    coordinates: np.ndarray
    """Panels of the columns in that basis."""
    errors: np.ndarray
    """A column's product with any vector v is off by at most its error times the length of v."""

    def multiply(self, vectors: np.ndarray, *, out: np.ndarray | None = None) -> np.ndarray:
        """Return the padded (n_vectors, n_columns) products with `vectors` (n_vectors, n_rows)."""
        reduced = vectors if self.basis is None else multiply(vectors, self.basis)
        return multiply(reduced, self.coordinates, out)


def bound_rounding(columns: np.ndarray) -> np.ndarray:
    """Return the `errors` of float32 products with the columns as they are."""
    return _ROUNDING * np.sqrt(np.vecdot(columns, columns))


def compress(columns: np.ndarray, *, n_products: int) -> Compressed:
    """Project float32 `columns` (n_columns, n_rows) on a basis, if `n_products` repay the cost."""
    n_columns, n_rows = columns.shape
    errors = bound_rounding(columns)
    saving = n_products * (n_columns * n_rows - _TYPICAL_RANK * (n_columns + n_rows))
    cost = 3 * _TYPICAL_RANK * n_columns * n_rows + 30 * _FIRST_SKETCH_SIZE**3
    if saving < cost or not errors.any():
        return Compressed(None, to_panels(columns), errors)
    directions = find_basis(columns, cut=_SCREENING_CUT * float(errors @ errors) / _ROUNDING**2)
    basis, inverse = to_panels(directions.T), to_panels(directions)
    coordinates = []
    for part in _split(columns):
        reduced = multiply(columns[part], basis)
        lost = multiply(reduced, inverse)[:, :n_rows]
        lost -= columns[part]
        errors[part] += np.sqrt(np.vecdot(lost, lost))
        coordinates.append(to_panels(reduced[:, : directions.shape[1]]))
    return Compressed(basis, _join(coordinates), errors)


def compress_squares(columns: np.ndarray, like: Compressed) -> Compressed:
    """Project the squares of `columns` on the basis of `like`, which fits them more loosely."""
    if like.basis is None:
        squares = np.square(columns)
        return Compressed(None, to_panels(squares), bound_rounding(squares))
    coordinates, errors = [], np.empty_like(like.errors)
    for part in _split(columns):
        squares = np.square(columns[part])
        reduced = multiply(squares, like.basis)[:, : like.coordinates.shape[1]]
        lost = np.vecdot(squares, squares) * (1 + 10 * _ROUNDING) - np.vecdot(reduced, reduced)
        errors[part] = np.sqrt(np.abs(lost))
        coordinates.append(to_panels(reduced))
    return Compressed(like.basis, _join(coordinates), errors)


def _split(columns: np.ndarray) -> list[slice]:
    """Cut the columns into whole panels, as many at a time as stay in the cache."""
    step = 3 * STRIDE * max(1, _ENTRIES_AT_ONCE // (3 * STRIDE * columns.shape[1]))
    return [slice(start, start + step) for start in range(0, len(columns), step)]


def _join(panels: list[np.ndarray]) -> np.ndarray:
    out = padded_zeros(sum(map(len, panels)), *panels[0].shape[1:], dtype=np.float32)
    return np.concatenate(panels, out=out)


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
