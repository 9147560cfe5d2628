"""Score a network on a gold standard's candidates. docs/metrics.md defines each metric."""

import logging
import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.core.network import Network
from scintime_bench.scoring import curve, nulls, structure
from scintime_bench.scoring.align import Aligned, RankBy, align, collect_scores
from scintime_bench.scoring.candidates import Candidates
from scintime_bench.scoring.per_regulator import score_regulators
from scintime_bench.scoring.top_edges import find_top_edges
from scintime_bench.scoring.undirected import undirected_metrics

logger = logging.getLogger(__name__)

HEADLINES: dict[str, tuple[str, ...]] = {
    "default": ("average_precision", "early_precision", "early_recall", "top_k_precision", "auroc"),
    "beeline": ("auprc", "top_k_precision_ratio", "auroc"),
    "singe": ("auprc", "early_auprc"),
}
"""For each protocol, the metrics that its tables lead with, the lead metric first."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One network's scores on one set of candidates."""

    metrics: dict[str, float]
    """NaN where undefined, such as `precision` with no edge. A view leaves such a metric out."""
    curve: pd.DataFrame
    """Columns `recall` and `precision`, in at most 1,000 rows."""
    per_regulator: pd.DataFrame | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"precision_recall": self.curve, "per_regulator": self.per_regulator}
        return {name: table for name, table in tables.items() if table is not None}


def evaluate(
    network: Network,
    candidates: Candidates,
    *,
    recall_limit: float = 0.1,
    rank_by: RankBy = None,
    n_permutations: int = 0,
    views: bool = False,
) -> Evaluation:
    """Rank the candidates by the network's weights; zero or absent ones tie for last."""
    check_recall_limit(recall_limit)
    aligned = align(network, candidates, rank_by=rank_by)
    n_permutations = nulls.affordable_permutations(n_permutations, candidates.n_true)
    evaluation = _evaluate_directed(aligned, recall_limit, n_permutations, views=views)
    if not views:
        return evaluation
    # This needs its own copy of the scores, so it waits until the first is freed.
    return replace(evaluation, metrics=evaluation.metrics | _defined(undirected_metrics(aligned)))


def _evaluate_directed(
    aligned: Aligned, recall_limit: float, n_permutations: int, *, views: bool
) -> Evaluation:
    """Sort one copy of the scores in place: first within each regulator, then as a whole."""
    candidates = aligned.candidates
    scores, by_regulator = collect_scores(aligned)
    true_scores = aligned.scores_at(candidates.true_pairs)
    if len(scores) == 0:
        logger.warning(
            f"The network predicts none of the {candidates.n_pairs:,} pairs that gold standard "
            f"{candidates.name!r} judges, so it scores the random level."
        )
    for own_scores in by_regulator if views or n_permutations else ():
        own_scores.sort()
    per_regulator = score_regulators(candidates, by_regulator, true_scores) if views else None
    if n_permutations:
        shuffles = nulls.Shuffles(scores, by_regulator, true_scores, candidates, n_permutations)

    scores.sort()
    n_pairs, n_true = candidates.n_pairs, candidates.n_true
    steps = curve.find_steps(scores, true_scores[true_scores != 0], n_pairs=n_pairs, n_true=n_true)
    metrics = _ranking_metrics(steps, recall_limit)
    metrics |= _edge_metrics(steps, len(scores), int(np.count_nonzero(true_scores)))
    if n_permutations:
        metrics |= shuffles.compare()
        metrics["n_permutations"] = n_permutations
    if per_regulator is not None:
        means = per_regulator[["average_precision", "auroc"]].mean()
        metrics |= _defined(means.add_prefix("mean_regulator_").to_dict())
        top = find_top_edges(aligned, scores, n_true)
        metrics |= structure.sign_agreement(aligned, top)
        metrics |= structure.motifs(candidates, top) | structure.paths(candidates, top)
    points = curve.precision_recall_curve(steps, recall_limit=recall_limit)
    return Evaluation(metrics, points, per_regulator)


def random_level(candidates: Candidates, *, recall_limit: float = 0.1) -> dict[str, float]:
    """Return the ranking metrics with every candidate tied.

    `precision`, `recall`, `accuracy` and `f1` are left out: they depend on the number of edges.
    """
    check_recall_limit(recall_limit)
    nothing = np.empty(0)
    steps = curve.find_steps(nothing, nothing, n_pairs=candidates.n_pairs, n_true=candidates.n_true)
    return _ranking_metrics(steps, recall_limit)


def _ranking_metrics(steps: curve.Steps, recall_limit: float) -> dict[str, float]:
    density = steps.n_true / steps.n_pairs
    # In floating point 0.07 * 100 exceeds 7, and would round up to 8.
    n_early = math.ceil(Fraction(str(recall_limit)) * steps.n_pairs)
    n_found_early = curve.expected_true_in_top(steps, n_early)
    average_precision = curve.mean_precision(steps)
    top_k_precision = curve.expected_true_in_top(steps, steps.n_true) / steps.n_true
    return {
        "average_precision": average_precision,
        "average_precision_ratio": average_precision / density,
        "early_precision": curve.mean_precision(steps, recall_limit=recall_limit),
        "early_recall": n_found_early / steps.n_true,
        "early_accuracy": _accuracy(steps, n_early, n_found_early),
        "top_k_precision": top_k_precision,
        "top_k_precision_ratio": top_k_precision / density,
        "auroc": curve.area_under_roc(steps),
    }


def _edge_metrics(steps: curve.Steps, n_edges: int, n_found: int) -> dict[str, float]:
    return {
        "precision": n_found / n_edges if n_edges else math.nan,
        "recall": n_found / steps.n_true,
        "accuracy": _accuracy(steps, n_edges, n_found),
        "f1": 2 * n_found / (n_edges + steps.n_true),
        "n_edges": n_edges,
        "n_candidates": steps.n_pairs,
        "n_true_edges": steps.n_true,
    }


def _defined(metrics: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if not math.isnan(value)}


def _accuracy(steps: curve.Steps, n_called: int, n_found: float) -> float:
    n_wrong = (n_called - n_found) + (steps.n_true - n_found)
    return 1 - n_wrong / steps.n_pairs


def check_recall_limit(recall_limit: float) -> None:
    """Refuse a limit that is no recall."""
    require(0 < recall_limit <= 1, f"recall_limit={recall_limit} must be above 0 and at most 1.")
