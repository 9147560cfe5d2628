"""Another gold standard, with an edge added for every short path through it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.edges import PAIR


def build(base: GoldStandard, *, depth: int = 2, complete: bool = False) -> GoldStandard:
    """Join each gene to all that it reaches in at most `depth` steps of `base`.

    Signs multiply along a path. A pair whose paths disagree, or have no sign, has an unknown one.
    `complete` makes every other pair false, even if `base` is experimental.
    """
    require(depth >= 1, f"gold_standard.depth={depth} must be at least 1.")
    codes, genes = pd.factorize(base.edges[PAIR].to_numpy().ravel(), sort=True)
    pairs, signs = codes.reshape(-1, 2), base.edges["sign"].to_numpy()

    def graph(rows: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows), bool), tuple(rows.T)), (len(genes),) * 2)

    reached, activated, repressed = _close(
        graph(pairs), graph(pairs[signs > 0]), graph(pairs[signs < 0]), depth
    )
    # Stored as the sign plus 2, so that a pair of unknown sign keeps its entry.
    entries = (2 * reached.astype(np.int8) + activated - repressed.astype(np.int8)).tocoo()
    edges = pd.DataFrame(
        {"regulator": genes[entries.row], "target": genes[entries.col], "sign": entries.data - 2}
    )
    edges = edges[entries.row != entries.col].astype({"sign": np.int64})
    false_edges = base.false_edges
    if false_edges is not None:
        edges = edges[_is_among(edges, base.edges) | _is_among(edges, false_edges)]
        false_edges = false_edges[~_is_among(false_edges, edges)]
    return replace(
        base,
        edges=edges.sort_values(PAIR, ignore_index=True),
        complete=base.complete or complete,
        false_edges=false_edges,
        source=f"Paths of at most {depth} steps in {base.source or base.name}",
    )


def _close(
    edges: sparse.csr_array, positive: sparse.csr_array, negative: sparse.csr_array, depth: int
) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """Return the pairs that any path joins, a positive one, and a negative one, as booleans."""
    reached, activated, repressed = edges, positive, negative
    for _ in range(depth - 1):
        n_before = reached.nnz + activated.nnz + repressed.nnz
        reached, activated, repressed = (
            reached + reached @ edges,
            activated + activated @ positive + repressed @ negative,
            repressed + activated @ negative + repressed @ positive,
        )
        if reached.nnz + activated.nnz + repressed.nnz == n_before:
            break
    return reached, activated, repressed


def _is_among(table: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(table[PAIR]).isin(pd.MultiIndex.from_frame(other[PAIR]))
