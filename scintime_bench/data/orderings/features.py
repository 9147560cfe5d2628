"""Scaled expression and its principal components, at a cost linear in cells and in genes."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.preprocess import log_matrix, to_dense, varying_genes

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

MIN_CELLS = 10
# Up to this size, a direct decomposition is quicker than an iterative one.
_SMALL = 200


def scaled_expression(dataset: Dataset) -> "LinearOperator":
    """Return cells x features with the geometry of the varying genes' z-scored log expression."""
    from scipy.sparse.linalg import aslinearoperator

    matrix = log_matrix(dataset)
    matrix = matrix[:, np.flatnonzero(varying_genes(dataset.expression) & varying_genes(matrix))]
    n_cells, n_genes = matrix.shape
    if n_cells < MIN_CELLS or n_genes < 2:
        raise UnsuitableDataError(
            f"A trajectory needs {MIN_CELLS} cells and 2 genes that vary, but {dataset.name!r} "
            f"has {n_cells:,} and {n_genes:,}. Choose another pseudotime."
        )
    means = matrix.mean(axis=0)
    if isinstance(matrix, np.ndarray) or min(n_cells, n_genes) <= _SMALL:
        scaled = to_dense(matrix)
        scaled -= means
        scaled /= scaled.std(axis=0, ddof=1)
        if n_cells <= _SMALL < n_genes:
            # A rotation keeps every distance, and leaves no more features than cells.
            scaled = np.linalg.qr(scaled.T).R.T
        return aslinearoperator(scaled)
    deviations = np.sqrt(((matrix**2).sum(axis=0) - n_cells * means**2) / (n_cells - 1))
    # Centring would fill the matrix in, so it is applied within each product.
    offsets = aslinearoperator(np.ones((n_cells, 1))) @ aslinearoperator(means / deviations[None])
    return aslinearoperator(matrix @ sparse.diags_array(1 / deviations)) - offsets


def top_eigenvectors(
    symmetric: "LinearOperator", n_vectors: int, *, guess: np.ndarray | None = None
) -> np.ndarray:
    """Return the leading eigenvectors as columns, each with its largest entry positive."""
    from scipy.sparse.linalg import eigsh

    size = symmetric.shape[0]
    if size <= max(_SMALL, 2 * n_vectors):
        _, vectors = np.linalg.eigh(symmetric @ np.eye(size))
    else:
        start = np.random.default_rng(0).normal(size=size) if guess is None else guess
        _, vectors = eigsh(symmetric, n_vectors, which="LA", v0=start, tol=1e-10)
    vectors = vectors[:, ::-1][:, :n_vectors]
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def principal_components(dataset: Dataset, n_components: int) -> np.ndarray:
    """Return cells x components, with fewer components if the data have no more."""
    scaled = scaled_expression(dataset)
    return scaled @ top_eigenvectors(scaled.T @ scaled, min(n_components, scaled.shape[0] - 1))
