"""Monocle 2's DDRTree (Qiu et al., 2017): a projection and a tree, fitted together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.data.orderings.centres import (
    count_centres,
    k_means,
    soft_assignment,
    tree_laplacian,
)
from scintime_bench.data.orderings.features import scaled_expression, top_eigenvectors
from scintime_bench.data.orderings.root import start_cells
from scintime_bench.data.orderings.tree import tree_pseudotime

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

# Monocle 2's constants.
_LAMBDA_PER_CELL = 5
_GAMMA = 10
_SIGMA = 0.001
_MAX_ITERATIONS = 20
_TOLERANCE = 0.001


def ddrtree(
    dataset: Dataset,
    *,
    root_markers: Sequence[str] = (),
    root_label: str | None = None,
    root_column: str | None = None,
    root_cell: str | None = None,
    branches: bool = False,
    n_dimensions: int = 2,
    n_centres: int | None = None,
    min_branch_centres: int = 1,
) -> pd.DataFrame:
    """Order cells along a tree fitted in a linear projection of their scaled log expression."""
    require(n_dimensions >= 1, f"n_dimensions={n_dimensions} must be 1 or more.")
    scaled = scaled_expression(dataset)
    n_centres = count_centres(n_centres, len(dataset.cells))
    is_start = start_cells(dataset, root_markers, root_label, root_column, root_cell)
    # More threads would change the rounding, and with it the keys of cached networks.
    with threadpool_limits(1):
        points, centres = fit_ddrtree(scaled, n_dimensions=n_dimensions, n_centres=n_centres)
        times = tree_pseudotime(
            points, centres, is_start, min_branch_centres=min_branch_centres, branches=branches
        )
    return times.set_axis(dataset.cells)


def fit_ddrtree(
    scaled: "LinearOperator", *, n_dimensions: int, n_centres: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells Z and the centres Y, a row each, for cells x genes X.

    With R the cells' soft assignment to the centres and L the tree's Laplacian, each step takes
        H = diag(column sums of R) + (lambda / gamma) L
        M = (I + R ((1 + gamma) / gamma H - R^T R)^-1 R^T) / (1 + gamma)
        W = top eigenvectors of X^T M X;    Z = M X W;    Y = H^-1 R^T Z
    Neither M (cells x cells) nor, for many genes, X^T M X is ever formed.
    """
    stiffness = _LAMBDA_PER_CELL * scaled.shape[0]
    axes = top_eigenvectors(scaled.T @ scaled, n_dimensions)
    points = scaled @ axes
    centres = k_means(points, n_centres)
    previous = np.inf
    for _ in range(_MAX_ITERATIONS):
        laplacian = tree_laplacian(centres)
        assignment, misfit = soft_assignment(points, centres, _SIGMA)
        # The original's test for convergence follows these two terms of the objective alone.
        objective = stiffness * np.sum(centres * (laplacian @ centres)) + _GAMMA * misfit
        if abs(objective - previous) < _TOLERANCE * abs(previous):
            break
        previous = objective
        coupling = np.diag(assignment.sum(axis=0)) + stiffness / _GAMMA * laplacian
        smoother = _smoother(assignment, coupling)
        axes = top_eigenvectors(scaled.T @ smoother @ scaled, n_dimensions, guess=axes.sum(axis=1))
        points = smoother @ (scaled @ axes)
        centres = np.linalg.solve(coupling, assignment.T @ points)
    return points, centres


def _smoother(assignment: np.ndarray, coupling: np.ndarray) -> "LinearOperator":
    """Return M, which draws each cell towards the tree."""
    from scipy.sparse.linalg import LinearOperator

    inner = np.linalg.inv((1 + _GAMMA) / _GAMMA * coupling - assignment.T @ assignment)

    def smooth(values: np.ndarray) -> np.ndarray:
        return (values + assignment @ (inner @ (assignment.T @ values))) / (1 + _GAMMA)

    shape = (len(assignment), len(assignment))
    return LinearOperator(shape, matvec=smooth, matmat=smooth, dtype=np.float64)
