"""How far two networks agree, as between the runs of one method."""

import math

import numpy as np
import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.core.names import locate
from scintime_bench.core.network import Network
from scintime_bench.scoring.align import Aligned, collect_scores
from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.top_edges import TopEdges, find_top_edges

MAX_RANKED = 2_000_000
"""If a network predicts more candidates, Spearman is estimated on a fixed sample of this many."""


def stability_metrics(first: Aligned, second: Aligned, *, n_top: int) -> dict[str, float]:
    """Return the Jaccard index of the best `n_top` edges, and Spearman over all the candidates.

    Jaccard is NaN if both networks are empty, and Spearman if either is constant.
    """
    candidates = first.candidates
    first_top, first_size = _top_and_size(first, n_top)
    second_top, second_size = _top_and_size(second, n_top)
    if max(first_size, second_size) > MAX_RANKED:
        numbers = np.random.default_rng(0).choice(candidates.n_pairs, MAX_RANKED, replace=False)
        pairs, n_pairs = candidates.pairs_at(np.sort(numbers)), MAX_RANKED
    else:
        # NumPy's union hashes, which is many times slower than sorting.
        pairs = np.sort(np.append(first.predicted_pairs(), second.predicted_pairs()))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        n_pairs = candidates.n_pairs
    return {
        "stability_jaccard": _jaccard(first_top, second_top),
        "stability_spearman": _spearman(first.scores_at(pairs), second.scores_at(pairs), n_pairs),
    }


def own_candidates(first: Network, second: Network) -> Candidates:
    """Return the regulators of either network x the genes of either, with no true edge."""
    own, others = (network.regulators.union(network.targets) for network in (first, second))
    is_shared = locate(others, own) >= 0
    require(is_shared.any(), "The networks share no genes. Use the same gene identifiers in both.")
    genes = own.union(others[~is_shared]).sort_values()
    regulators = np.unique(locate(first.regulators.append(second.regulators), genes))
    nothing = np.empty(0, dtype=np.int64)
    return Candidates("none", genes, regulators, nothing, nothing)


def _top_and_size(aligned: Aligned, n_top: int) -> tuple[TopEdges, int]:
    scores = collect_scores(aligned)[0]
    scores.sort()
    return find_top_edges(aligned, scores, n_top), len(scores)


def _jaccard(first: TopEdges, second: TopEdges) -> float:
    """A tied pair counts as its chance of being in the top, so equal networks always give 1."""
    chances = [pd.Series(top.chances, top.pairs) for top in (first, second)]
    one, other = chances[0].align(chances[1], fill_value=0)
    n_either = math.fsum(np.maximum(one, other))
    return math.fsum(np.minimum(one, other)) / n_either if n_either else math.nan


def _spearman(first: np.ndarray, second: np.ndarray, n_pairs: int) -> float:
    """The rest of the `n_pairs` score 0 in both, and are held as one entry of that weight."""
    weights = np.append(np.ones(len(first)), n_pairs - len(first))
    one, other = (_centred_ranks(np.append(scores, 0), n_pairs) for scores in (first, second))
    spread = math.sqrt(np.sum(weights * one * one) * np.sum(weights * other * other))
    return float(np.sum(weights * one * other)) / spread if spread else math.nan


def _centred_ranks(scores: np.ndarray, n_pairs: int) -> np.ndarray:
    is_predicted = scores != 0
    n_last = n_pairs - np.count_nonzero(is_predicted)
    ranks = np.full(len(scores), (n_last + 1) / 2)
    ranks[is_predicted] = n_last + pd.Series(scores[is_predicted]).rank().to_numpy()
    return ranks - (n_pairs + 1) / 2
