"""The regulators as ranks, which is all that a split search needs to know of them."""

from typing import NamedTuple

import numpy as np

# scikit-learn does not cut between neighbouring values that are this close.
TIE_DISTANCE = np.float32(1e-7)


class Ranked(NamedTuple):
    """Dense ranks of each regulator. Rank 0, which holds the zeros of counts, is left unlisted."""

    values: np.ndarray
    """Regulators x cells, in float32 like scikit-learn's."""
    ranks: np.ndarray
    """Regulators x cells."""
    ranks_by_cell: np.ndarray
    """The transpose. A small subtree reads only a few of its rows, which stay in the cache."""
    top_ranks: np.ndarray
    """Each regulator's highest rank."""
    starts: np.ndarray
    """Where each regulator's part of the next two begins, and lastly their length."""
    listed_cells: np.ndarray
    """The cells above rank 0, highest first."""
    listed_ranks: np.ndarray


def rank_regulators(predictors: np.ndarray) -> Ranked:
    """Rank each column of a cells x regulators array."""
    values = np.array(predictors.T, dtype=np.float32, order="C")
    index_type = np.uint16 if len(predictors) < 1 << 16 else np.uint32
    ranks = np.zeros(values.shape, dtype=index_type)
    listed_cells, listed_ranks = [np.empty(0, index_type)], [np.empty(0, index_type)]
    for row, row_ranks in zip(values, ranks, strict=True):
        order = np.argsort(row)
        row_ranks[order[1:]] = np.cumsum(row[order[1:]] > row[order[:-1]] + TIE_DISTANCE)
        cells = order[::-1][: np.count_nonzero(row_ranks)]
        listed_cells.append(cells.astype(index_type))
        listed_ranks.append(row_ranks[cells])
    ranks = ranks.astype(np.min_scalar_type(ranks.max(initial=0)), copy=False)
    return Ranked(
        values,
        ranks,
        np.ascontiguousarray(ranks.T),
        ranks.max(axis=1).astype(np.int64),
        np.cumsum([len(cells) for cells in listed_cells]),
        np.concatenate(listed_cells),
        np.concatenate(listed_ranks).astype(ranks.dtype),
    )
