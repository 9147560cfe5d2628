"""Score as the SINGE paper does (Deshpande et al., 2022). See docs/protocols.md."""

import numpy as np
import pandas as pd

from scintime_bench.core.names import locate
from scintime_bench.core.network import Network
from scintime_bench.scoring import curve
from scintime_bench.scoring.align import Aligned
from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.lenient import align_leniently
from scintime_bench.scoring.metrics import Evaluation

RECALL_LIMIT = 0.1


def random_level(candidates: Candidates) -> dict[str, float]:
    """Return what a shuffled ranking tends to."""
    return dict.fromkeys(("auprc", "early_auprc"), candidates.n_true / _count_pairs(candidates))


def evaluate(
    network: Network, candidates: Candidates, *, recall_limit: float, gene_order: pd.Index | None
) -> Evaluation:
    """Return the paper's A and E. Ties go in the column-major order of `gene_order`'s matrix.

    Genes that `gene_order` lacks come last, by name.
    """
    aligned = align_leniently(network, candidates, exactly=False)
    ranks, n_edges = _rank_true_edges(aligned, _gene_places(candidates.genes, gene_order))
    n_pairs, n_true = _count_pairs(candidates), candidates.n_true
    steps = curve.Steps(ranks - 1, ranks, np.arange(1, n_true + 1), n_pairs)
    # Recall rises only at a true edge. The first rank has no trapezoid before it.
    precision_above = (steps.n_found - 1) / np.maximum(ranks - 1, 1)
    areas = (ranks > 1) * (precision_above + steps.precision) / (2 * n_true)
    metrics = {
        "auprc": float(areas.sum()),
        "early_auprc": float(areas[steps.recall < recall_limit].sum() / recall_limit),
        "n_edges": n_edges,
        "n_candidates": n_pairs,
        "n_true_edges": n_true,
    }
    return Evaluation(metrics, curve.precision_recall_curve(steps, recall_limit=recall_limit))


def _count_pairs(candidates: Candidates) -> int:
    return len(candidates.regulators) * len(candidates.genes)


def _gene_places(genes: pd.Index, gene_order: pd.Index | None) -> np.ndarray:
    if gene_order is None:
        return np.arange(len(genes))
    places = locate(genes, gene_order)
    return np.argsort(np.argsort(np.where(places < 0, len(gene_order), places), kind="stable"))


def _rank_true_edges(aligned: Aligned, places: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the true edges' ascending ranks from 1, and how many pairs are predicted."""
    candidates, n_genes = aligned.candidates, len(places)
    row_places = np.zeros(n_genes, dtype=np.int64)
    row_places[candidates.regulators] = np.argsort(np.argsort(places[candidates.regulators]))

    def positions_of(pairs: np.ndarray) -> np.ndarray:
        return places[pairs % n_genes] * len(candidates.regulators) + row_places[pairs // n_genes]

    pairs = np.append(aligned.predicted_pairs(), candidates.regulators * (n_genes + 1))
    scores = aligned.scores_at(pairs)
    positions, scores = positions_of(pairs[scores != 0]), scores[scores != 0]
    true_positions = positions_of(candidates.true_pairs)
    ranked = positions[np.lexsort((positions, -scores))]
    predicted_ranks = np.flatnonzero(np.isin(ranked, true_positions))
    # The rest follow in their own order, so a sparse network need not list them.
    missed = np.setdiff1d(true_positions, positions)
    missed_ranks = len(positions) + missed - np.searchsorted(np.sort(positions), missed)
    return 1 + np.append(predicted_ranks, missed_ranks), len(positions)
