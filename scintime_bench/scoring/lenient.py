"""What the papers' protocols share: they warn where the default one would refuse."""

import logging
from dataclasses import replace

import numpy as np
from scipy import sparse

from scintime_bench.core.errors import quote_some
from scintime_bench.core.network import Network
from scintime_bench.scoring.align import (
    Aligned,
    has_nan,
    is_all_negative,
    match_genes,
    stored_values,
)
from scintime_bench.scoring.candidates import Candidates

logger = logging.getLogger(__name__)


def align_leniently(network: Network, candidates: Candidates, *, exactly: bool) -> Aligned:
    """Rank by magnitude. A NaN is not predicted, and a repeated pair keeps its strongest entry."""
    if has_nan(network):
        logger.warning("The network has NaN weights. This protocol takes them as not predicted.")
    network = replace(network, weights=_one_number_a_pair(network))
    if is_all_negative(network):
        logger.warning(
            "All the network's weights are negative. This protocol ranks by magnitude, "
            "which reverses the order if they are logarithms."
        )
    aligned = match_genes(network, candidates, exactly=exactly)
    names = network.regulators.append(network.targets)
    if len(names) and not aligned.shares_genes:
        logger.warning(
            f"The network shares no genes with gold standard {candidates.name!r} "
            f"({quote_some(names[:2])} against {quote_some(candidates.genes[:2])}), "
            "so its scores say nothing about it."
        )
    elif not stored_values(network.weights).any():
        logger.warning("The network has no edge, so its scores come from this protocol's ties.")
    elif exactly:
        folded = match_genes(network, candidates)
        is_lost = (folded.rows > aligned.rows) | (folded.columns > aligned.columns)
        if len(lost := candidates.genes[is_lost]):
            logger.warning(
                f"The network has {quote_some(lost)} in another letter case, "
                "which this protocol does not match."
            )
    return aligned


def _one_number_a_pair(network: Network) -> np.ndarray | sparse.csr_array:
    weights = network.weights
    if isinstance(weights, np.ndarray):
        return np.where(np.isnan(weights), 0, weights) if has_nan(network) else weights
    entries = sparse.coo_array(weights)
    values = np.where(np.isnan(entries.data), 0, entries.data)
    order = np.argsort(-np.abs(values))
    pairs = entries.row.astype(np.int64) * weights.shape[1] + entries.col
    kept = order[np.unique(pairs[order], return_index=True)[1]]
    return sparse.csr_array((values[kept], (entries.row[kept], entries.col[kept])), weights.shape)
