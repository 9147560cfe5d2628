"""Seeded dropout and subsampling, which show how a method copes with poorer data."""

import logging
from dataclasses import replace

import numpy as np
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.preprocess import library_sizes, subset

logger = logging.getLogger(__name__)


def add_dropout(dataset: Dataset, share: float, *, seed: int) -> Dataset:
    """Zero each non-zero value with probability `share`. A higher share zeroes these and more."""
    if dataset.has_negative_values:
        raise UnsuitableDataError(
            f"dataset.added_dropout turns values into 0, but {dataset.name!r} has negative ones, "
            "as scaled data do. Choose unscaled data with dataset.layer."
        )
    matrix = sparse.csr_array(dataset.expression, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    is_lost = np.random.default_rng([seed, 0]).random(matrix.nnz) < share
    matrix.data[is_lost] = 0
    matrix.eliminate_zeros()
    logger.info(
        f"Dataset {dataset.name!r}: added_dropout={share:g} zeroes {is_lost.sum():,} of "
        f"{len(is_lost):,} non-zero values."
    )
    expression = matrix.toarray() if isinstance(dataset.expression, np.ndarray) else matrix
    degraded = replace(dataset, expression=expression, library_sizes=None)
    if dataset.library_sizes is None:
        return degraded
    # The genes that are gone would have lost the same share.
    unseen = dataset.library_sizes - library_sizes(replace(dataset, library_sizes=None))
    return replace(degraded, library_sizes=library_sizes(degraded) + (1 - share) * unseen)


def subsample_cells(dataset: Dataset, n_cells: int, *, seed: int) -> Dataset:
    """Keep `n_cells` at random, or all if there are no more. A larger sample holds a smaller."""
    rows = np.sort(np.random.default_rng([seed, 1]).permutation(len(dataset.cells))[:n_cells])
    logger.info(
        f"Dataset {dataset.name!r}: max_cells={n_cells} keeps {len(rows):,} of "
        f"{len(dataset.cells):,} cells."
    )
    return subset(dataset, rows, np.arange(len(dataset.genes)))
