"""Order cells by CCAT (Teschendorff et al., 2021): potent cells express the hub proteins."""

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, UnsuitableDataError, require
from scintime_bench.core.names import locate
from scintime_bench.data.preprocess import Matrix, log1p, log_matrix, varying_genes

# CCAT takes data with a larger value than this not to be on a log scale yet.
_LARGEST_LOG_VALUE = 100


def ccat(
    dataset: Dataset,
    *,
    network: str | None = None,
    min_common_genes: int = 5000,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Order cells by falling correlation of their log expression with the proteins' degrees.

    A cell's time is the highest correlation less its own, or NaN if its expression is flat.
    """
    if network is None:
        raise InputError("CCAT needs a table of protein interactions. Set pseudotime.network=FILE.")
    require(min_common_genes >= 3, f"min_common_genes={min_common_genes} must be 3 or more.")
    degrees = read_degrees(network, encoding=encoding)
    positions = locate(dataset.genes, degrees.index)
    common = np.flatnonzero(positions >= 0)
    if len(common) < min_common_genes:
        raise UnsuitableDataError(
            f"CCAT needs {min_common_genes:,} genes in common, but {dataset.name!r} and {network} "
            f"have {len(common):,} ({dataset.genes[0]!r} against {degrees.idxmax()!r}). Use all "
            "genes and the same identifiers, or lower pseudotime.min_common_genes."
        )
    matrix = log_matrix(dataset)
    if matrix.max() > _LARGEST_LOG_VALUE and matrix.min() >= 0:
        matrix = log1p(matrix)
    common_degrees = degrees.to_numpy(np.float64)[positions[common]]
    require(
        np.ptp(common_degrees) > 0,
        f"In {network}, every gene of {dataset.name!r} has as many partners. Use a whole network.",
    )
    potency = pd.Series(_correlate_rows(matrix[:, common], common_degrees), index=dataset.cells)
    return (potency.max() - potency).to_frame("ccat")


def read_degrees(file: str, *, encoding: str) -> pd.Series:
    """Count each protein's distinct partners, other than itself, in a table of undirected edges."""
    from scintime_bench.data.catalogue import encoding_of, resolve_file
    from scintime_bench.data.edge_list import edges_from_table
    from scintime_bench.data.table_file import read_table

    table = read_table(resolve_file(file), encoding=encoding_of(file, encoding))
    edges = edges_from_table(table, is_prediction=False)
    numbers, names = pd.factorize(np.concatenate([edges.regulators, edges.targets]))
    low, high = np.sort(numbers.reshape(2, -1), axis=0)
    pairs = np.unique((low * len(names) + high)[low != high])
    require(len(pairs), f"{file} has no interactions. List a pair of genes on each row.")
    ends = np.concatenate(np.divmod(pairs, len(names)))
    return pd.Series(np.bincount(ends, minlength=len(names)), index=names)


def _correlate_rows(matrix: Matrix, values: np.ndarray) -> np.ndarray:
    """Correlate each row with `values`, from sums alone, so that a sparse matrix stays sparse."""
    centred = values - values.mean()
    squares = (matrix**2).sum(axis=1) - matrix.sum(axis=1) ** 2 / len(values)
    squares = np.where(varying_genes(matrix.T), squares, np.nan)
    # Unlike BLAS, this sum rounds the same on any number of threads.
    return (matrix * centred).sum(axis=1) / np.sqrt(squares * (centred**2).sum())
