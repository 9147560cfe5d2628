"""Score pairs of genes, whichever way their edge points."""

import numpy as np

from scintime_bench.scoring import curve
from scintime_bench.scoring.align import Aligned


def undirected_metrics(aligned: Aligned) -> dict[str, float]:
    """A pair is judged, or true, if either direction is. It takes the better of its two scores."""
    candidates, backward = aligned.candidates, aligned.reversed()
    n_genes, n_regulators = len(candidates.genes), len(candidates.regulators)

    def scores_at(pairs: np.ndarray) -> np.ndarray:
        scores = _better(aligned.scores_at(pairs), backward.scores_at(pairs))
        return scores[scores != 0]

    n_pairs = candidates.n_pairs - n_regulators * (n_regulators - 1) // 2
    if candidates.listed_pairs is not None:
        listed = _unordered(candidates.listed_pairs, n_genes)
        scores, n_pairs = scores_at(listed), len(listed)
    elif isinstance(aligned.weights, np.ndarray):
        scores = _dense_scores(aligned, backward, n_pairs)
    else:
        stored = _unordered(aligned.stored_pairs(), n_genes)
        is_judged = np.isin(np.divmod(stored, n_genes), candidates.regulators).any(axis=0)
        scores = scores_at(stored[is_judged])
    scores.sort()
    true_pairs = _unordered(candidates.true_pairs, n_genes)
    steps = curve.find_steps(scores, scores_at(true_pairs), n_pairs=n_pairs, n_true=len(true_pairs))
    average_precision = curve.mean_precision(steps)
    return {
        "undirected_average_precision": average_precision,
        "undirected_average_precision_ratio": average_precision / (len(true_pairs) / n_pairs),
        "undirected_auroc": curve.area_under_roc(steps),
    }


def _dense_scores(forward: Aligned, backward: Aligned, n_pairs: int) -> np.ndarray:
    scores, n_scores = np.empty(min(n_pairs, forward.weights.size), dtype=forward.dtype), 0
    is_left = np.ones(len(forward.candidates.genes), dtype=bool)
    for regulator, outgoing, incoming in zip(
        forward.candidates.regulators, forward.dense_rows(), backward.dense_rows(), strict=True
    ):
        # Its pairs with earlier regulators were taken in their turn.
        is_left[regulator] = False
        row = _better(outgoing, incoming)
        row = row[is_left & (row != 0)]
        scores[n_scores : n_scores + len(row)] = row
        n_scores += len(row)
    return scores[:n_scores]


def _better(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the higher scores, where 0 is below even a negative one."""
    higher = np.maximum(first, second)
    return np.where(higher == 0, np.minimum(first, second), higher)


def _unordered(pairs: np.ndarray, n_genes: int) -> np.ndarray:
    regulators, targets = np.divmod(pairs, n_genes)
    return np.unique(np.minimum(pairs, targets * n_genes + regulators))
