"""Score as BEELINE 1.1 does (Pratapa et al., 2020), quirks included. See docs/protocols.md."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.scoring import curve
from scintime_bench.scoring.align import collect_scores
from scintime_bench.scoring.candidates import CandidateRule, Candidates, find_candidates
from scintime_bench.scoring.lenient import align_leniently
from scintime_bench.scoring.metrics import Evaluation

SIGNS = {"activation": 1, "inhibition": -1}


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows of an edge list, strongest first. A pair may have several."""

    pairs: np.ndarray
    """Numbered as the candidates are; a pair with a foreign gene has its own negative number."""
    strengths: np.ndarray

    def where(self, kept: np.ndarray) -> "_Rows":
        return _Rows(self.pairs[kept], self.strengths[kept])


def beeline_candidates(gold_standard: GoldStandard, *, rule: CandidateRule) -> Candidates:
    """Pair all the genes of the gold standard's file, whatever the dataset has."""
    rule = "regulators" if rule == "regulators" else "all"
    return find_candidates(gold_standard, rule=rule, genes=gold_standard.genes)


def random_level(candidates: Candidates) -> dict[str, float]:
    """Return what a shuffled ranking tends to. A constant one has a far higher `auprc`."""
    density = candidates.n_true / candidates.n_pairs
    return {"auprc": density, "top_k_precision_ratio": 1.0, "auroc": 0.5}


def evaluate(
    network: Network, candidates: Candidates, *, recall_limit: float, only_candidates: bool = False
) -> Evaluation:
    """Score a network, whose sparse entries are taken as the rows of an edge list.

    `only_candidates` keeps other pairs out of the top k, as BEELINE's option for TF edges does.
    """
    aligned = align_leniently(network, candidates, exactly=True)
    scores, true_scores = collect_scores(aligned)[0], aligned.scores_at(candidates.true_pairs)
    scores.sort()
    n_pairs, n_true, n_edges = candidates.n_pairs, candidates.n_true, len(scores)
    steps = curve.find_steps(scores, true_scores[true_scores != 0], n_pairs=n_pairs, n_true=n_true)
    del scores
    n_found_above = steps.n_found - steps.n_gained
    precision_above = np.where(steps.n_above, n_found_above / np.maximum(steps.n_above, 1), 1)

    rows = _list_rows(network, candidates, only_candidates=only_candidates)
    distinct = rows.where(~pd.Index(rows.pairs).duplicated())
    precision = _top_precision(distinct, candidates.true_pairs) if len(rows.pairs) else 0.0
    metrics = {
        "auprc": float(np.sum(steps.n_gained * (precision_above + steps.precision)) / (2 * n_true)),
        "auroc": curve.area_under_roc(steps),
        "top_k_precision": precision,
        "top_k_precision_ratio": precision / (n_true / n_pairs),
    }
    for name, sign in SIGNS.items():
        if len(own := candidates.true_pairs[candidates.true_signs == sign]):
            # Here BEELINE counts a repeated row each time.
            others = candidates.true_pairs[candidates.true_signs == -sign]
            precision = _top_precision(rows.where(~np.isin(rows.pairs, others)), own)
            metrics[f"top_k_precision_ratio_{name}"] = precision / (len(own) / n_pairs)
    metrics |= {"n_edges": n_edges, "n_candidates": n_pairs, "n_true_edges": n_true}
    return Evaluation(metrics, curve.precision_recall_curve(steps, recall_limit=recall_limit))


def _top_precision(rows: _Rows, true_pairs: np.ndarray) -> float:
    """Widen the top k to the end of its tie, and leave zeros out unless there is nothing else."""
    if len(rows.pairs) == 0:
        return math.nan
    n_usable = np.count_nonzero(rows.strengths) or len(rows.pairs)
    cut = rows.strengths[min(len(true_pairs), n_usable) - 1]
    return float(np.isin(rows.pairs[rows.strengths >= cut], true_pairs).mean())


def _list_rows(network: Network, candidates: Candidates, *, only_candidates: bool) -> _Rows:
    """List the entries that are no NaN or self-edge, or of dense ones those that can matter."""
    genes = candidates.genes
    regulators, targets = genes.get_indexer(network.regulators), genes.get_indexer(network.targets)
    own_columns = network.targets.get_indexer(network.regulators)
    row_counts = np.isin(regulators, candidates.regulators) | (not only_candidates)
    column_counts = (targets >= 0) | (not only_candidates)
    if isinstance(network.weights, np.ndarray):
        # Self-edges and edges of the other sign will be dropped, so keep enough to replace them.
        n_kept = candidates.n_true + len(regulators)
        rows, columns = _strongest_entries(network.weights, row_counts, column_counts, n_kept)
        weights = network.weights[rows, columns]
    else:
        entries = sparse.coo_array(network.weights)
        rows, columns, weights = entries.row.astype(np.int64), entries.col, entries.data
    pairs = np.where(
        (regulators[rows] >= 0) & (targets[columns] >= 0),
        regulators[rows] * len(genes) + targets[columns],
        -1 - (rows * len(targets) + columns),
    )
    counts = row_counts[rows] & column_counts[columns] & (columns != own_columns[rows])
    listed = _Rows(pairs, np.abs(weights.astype(np.float64))).where(counts & ~np.isnan(weights))
    return listed.where(np.argsort(-listed.strengths))


def _strongest_entries(
    weights: np.ndarray, row_counts: np.ndarray, column_counts: np.ndarray, n_kept: int
) -> tuple[np.ndarray, ...]:
    """Locate the best `n_kept` among the rows and columns that count, and all tied with them."""
    strengths = weights[np.ix_(row_counts, column_counts)].ravel()
    np.fmax(np.abs(strengths, out=strengths), strengths.dtype.type(0), out=strengths)
    strengths.sort()
    floor = strengths[-n_kept] if len(strengths) > n_kept else 0
    del strengths
    return np.nonzero((np.abs(weights) >= floor) & row_counts[:, np.newaxis] & column_counts)
