"""Score as the SINGE paper does (Deshpande et al., 2022). See docs/protocols.md."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from scintime_bench.core.names import locate
from scintime_bench.core.network import Network
from scintime_bench.scoring import curve
from scintime_bench.scoring.align import Aligned, collect_scores
from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.lenient import align_leniently
from scintime_bench.scoring.metrics import Evaluation

RECALL_LIMIT = 0.1
_N_BUCKETS = 1 << 22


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

    own_pairs = candidates.regulators * (n_genes + 1)
    own_scores = aligned.scores_at(own_pairs)
    own_pairs, own_scores = own_pairs[own_scores != 0], own_scores[own_scores != 0]

    def predicted() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield positions and scores a regulator at a time, as all at once may not fit."""
        yield positions_of(own_pairs), own_scores
        for regulator, targets, scores in aligned.score_rows():
            yield places[targets] * len(candidates.regulators) + row_places[regulator], scores

    true_positions = positions_of(candidates.true_pairs)
    true_scores = aligned.scores_at(candidates.true_pairs)
    is_found = true_scores != 0
    levels, level_of = np.unique(true_scores[is_found], return_inverse=True)
    n_above, n_edges = _count_above(levels, collect_scores(aligned)[0], own_scores.copy())
    n_tied_before = _count_tied_before(
        levels, level_of, true_positions[is_found], predicted(), _count_pairs(candidates)
    )
    # The rest follow in their own order, so a sparse network need not list them.
    missed = true_positions[~is_found]
    n_passed = _count_below(missed, (positions for positions, _ in predicted()))
    ranks = np.append(n_above[level_of] + n_tied_before, n_edges + missed - n_passed)
    return 1 + np.sort(ranks), n_edges


def _count_above(levels: np.ndarray, *parts: np.ndarray) -> tuple[np.ndarray, int]:
    """Sort the parts in place. Return how many scores are above each level, and their number."""
    n_scores = sum(map(len, parts))
    n_above = np.full(len(levels), n_scores)
    for scores in parts:
        scores.sort()
        n_above -= np.searchsorted(scores, levels, side="right")
    return n_above, n_scores


def _count_tied_before(
    levels: np.ndarray,
    level_of: np.ndarray,
    positions: np.ndarray,
    predicted: Iterable[tuple[np.ndarray, np.ndarray]],
    n_pairs: int,
) -> np.ndarray:
    """For each true edge, count the predicted pairs of equal score and an earlier position."""
    may_tie = np.zeros(_N_BUCKETS, dtype=bool)
    may_tie[_buckets(levels)] = True

    def tied_keys() -> Iterator[np.ndarray]:
        for row_positions, scores in predicted:
            # One look-up rules out most scores, at a fraction of the cost of a search.
            near = np.flatnonzero(may_tie[_buckets(scores)])
            found = np.searchsorted(levels, scores[near]).clip(max=len(levels) - 1)
            yield (found * n_pairs + row_positions[near])[levels[found] == scores[near]]

    firsts = level_of * n_pairs
    before_level, before_edge = np.split(
        _count_below(np.append(firsts, firsts + positions), tied_keys()), 2
    )
    return before_edge - before_level


def _buckets(scores: np.ndarray) -> np.ndarray:
    bits = scores.view(f"u{scores.itemsize}")
    return (bits ^ (bits >> (4 * scores.itemsize))) & (_N_BUCKETS - 1)


def _count_below(bounds: np.ndarray, batches: Iterable[np.ndarray]) -> np.ndarray:
    """For each bound, count the numbers in all the batches that are below it."""
    distinct, inverse = np.unique(bounds, return_inverse=True)
    counts = np.zeros(len(distinct) + 1, dtype=np.int64)
    for numbers in batches if len(bounds) else ():
        np.add.at(counts, np.searchsorted(distinct, numbers, side="right"), 1)
    return counts.cumsum()[inverse]
