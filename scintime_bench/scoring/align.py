"""Read a network's weights at the candidate pairs."""

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import InputError, quote_some
from scintime_bench.core.names import locate
from scintime_bench.core.network import Network
from scintime_bench.scoring.candidates import Candidates

BLOCK_SIZE = 1 << 18
"""How many dense weights are copied at a time."""


def candidate_weights(network: Network, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """Return new float arrays of the non-zero weights of all candidates, and of the true ones."""
    rows = _match_axis(network.regulators, candidates.genes)
    columns = _match_axis(network.targets, candidates.genes)
    names = network.regulators.append(network.targets)
    if len(names) and max(rows.max(), columns.max()) < 0:
        raise InputError(
            f"The network shares no genes with gold standard {candidates.name!r} "
            f"({quote_some(names[:2])} against {quote_some(candidates.genes[:2])}). "
            "Use the same gene identifiers in both."
        )
    weights = network.weights
    if not isinstance(weights, np.ndarray):
        weights = sparse.csr_array(weights, copy=True)
        weights.sum_duplicates()

    if candidates.listed_pairs is not None:
        predicted = _read_pairs(weights, rows, columns, candidates.listed_pairs)
    else:
        judged = candidates.regulators[rows[candidates.regulators] >= 0]
        read_rows = _read_dense_rows if isinstance(weights, np.ndarray) else _read_sparse_rows
        predicted = read_rows(weights, rows[judged], columns[judged], columns[columns >= 0])
    true = _read_pairs(weights, rows, columns, candidates.true_pairs)
    dtype = np.result_type(weights.dtype, np.float32)
    return predicted.astype(dtype, copy=False), true.astype(dtype, copy=False)


def _match_axis(names: pd.Index, genes: pd.Index) -> np.ndarray:
    """Return each gene's position in `names`, or -1."""
    if not names.is_unique:
        raise InputError(
            f"The network has several rows or columns for {quote_some(names[names.duplicated()])}. "
            "Name each gene once."
        )
    positions = locate(genes, names)
    # The match must hold both ways, or genes "Dl" and "dl" would share one prediction.
    matched_back = np.append(locate(names, genes), -1)[positions]
    return np.where(matched_back == np.arange(len(genes)), positions, -1)


def _read_pairs(
    weights: np.ndarray | sparse.csr_array, rows: np.ndarray, columns: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    regulators, targets = np.divmod(pairs, len(rows))
    rows, columns = rows[regulators], columns[targets]
    present = (rows >= 0) & (columns >= 0)
    if not present.any():
        return np.empty(0, dtype=weights.dtype)
    values = np.ravel(weights[rows[present], columns[present]])
    return values[values != 0]


def _read_dense_rows(
    weights: np.ndarray, rows: np.ndarray, own_columns: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Read the non-zeros of `rows` x `columns`, less each row's own column (-1 if it has none)."""
    positions = np.arange(weights.shape[1])
    is_target = np.isin(positions, columns)
    values = np.empty(len(rows) * len(columns), dtype=weights.dtype)
    n_values = 0
    step = max(1, BLOCK_SIZE // max(1, weights.shape[1]))
    for start in range(0, len(rows), step):
        block = weights[rows[start : start + step]]
        is_other = positions != own_columns[start : start + step, np.newaxis]
        kept = block[(block != 0) & is_target & is_other]
        values[n_values : n_values + len(kept)] = kept
        n_values += len(kept)
    return values[:n_values]


def _read_sparse_rows(
    weights: sparse.csr_array, rows: np.ndarray, own_columns: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    block = weights[rows]
    is_target = np.isin(np.arange(weights.shape[1]), columns)
    is_other = block.indices != np.repeat(own_columns, np.diff(block.indptr))
    return block.data[(block.data != 0) & is_target[block.indices] & is_other]
