"""Score a network on a gold standard's candidates. docs/metrics.md defines each metric."""

import logging
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.core.network import Network
from scintime_bench.scoring import curve
from scintime_bench.scoring.align import candidate_weights
from scintime_bench.scoring.candidates import Candidates

logger = logging.getLogger(__name__)

HEADLINES: dict[str, tuple[str, ...]] = {
    "default": ("average_precision", "early_precision", "early_recall", "top_k_precision", "auroc"),
    "beeline": ("auprc", "top_k_precision_ratio", "auroc"),
    "singe": ("auprc", "early_auprc"),
}
"""For each protocol, the metrics that its tables lead with, the lead metric first."""

HEADLINE_METRICS = HEADLINES["default"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One network's scores on one set of candidates."""

    metrics: dict[str, float]
    """NaN only where undefined: `precision` with no edge, `auroc` with no false candidate."""
    curve: pd.DataFrame
    """Columns `recall` and `precision`, in at most 1,000 rows."""


def evaluate(
    network: Network,
    candidates: Candidates,
    *,
    recall_limit: float = 0.1,
    rank_by: Literal["magnitude", "value"] | None = None,
) -> Evaluation:
    """Rank the candidates by the network's weights; zero or absent ones tie for last.

    `rank_by=None` ranks by magnitude, but refuses to guess when all weights are negative.
    """
    _check_recall_limit(recall_limit)
    _check_weights(network, rank_by)
    scores, true_scores = candidate_weights(network, candidates)
    if len(scores) == 0:
        logger.warning(
            f"The network predicts none of the {candidates.n_pairs:,} pairs that gold standard "
            f"{candidates.name!r} judges, so it scores the random level."
        )
    if rank_by != "value":
        np.abs(scores, out=scores)
        np.abs(true_scores, out=true_scores)
    # Sorting the values alone is several times faster than an argsort, and needs no more memory.
    scores.sort()
    n_pairs, n_true = candidates.n_pairs, candidates.n_true
    steps = curve.find_steps(scores, true_scores, n_pairs=n_pairs, n_true=n_true)

    n_edges, n_found = len(scores), len(true_scores)
    metrics = _ranking_metrics(steps, recall_limit) | {
        "precision": n_found / n_edges if n_edges else math.nan,
        "recall": n_found / n_true,
        "accuracy": _accuracy(steps, n_edges, n_found),
        "f1": 2 * n_found / (n_edges + n_true),
        "n_edges": n_edges,
        "n_candidates": n_pairs,
        "n_true_edges": n_true,
    }
    return Evaluation(metrics, curve.precision_recall_curve(steps, recall_limit=recall_limit))


def random_level(candidates: Candidates, *, recall_limit: float = 0.1) -> dict[str, float]:
    """Return the ranking metrics with every candidate tied.

    `precision`, `recall`, `accuracy` and `f1` are left out: they depend on the number of edges.
    """
    _check_recall_limit(recall_limit)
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


def _accuracy(steps: curve.Steps, n_called: int, n_found: float) -> float:
    n_wrong = (n_called - n_found) + (steps.n_true - n_found)
    return 1 - n_wrong / steps.n_pairs


def _check_recall_limit(recall_limit: float) -> None:
    require(0 < recall_limit <= 1, f"recall_limit={recall_limit} must be above 0 and at most 1.")


def _check_weights(network: Network, rank_by: str | None) -> None:
    require(
        rank_by in (None, "magnitude", "value"),
        f"rank_by={rank_by} is unknown. Use rank_by=magnitude or rank_by=value.",
    )
    weights = network.weights if isinstance(network.weights, np.ndarray) else network.weights.data
    largest = weights.max(initial=0)
    require(
        not np.isnan(largest),
        "The network has NaN weights. Use 0 for an edge that is not predicted, or leave it out.",
    )
    require(
        rank_by is not None or largest > 0 or not weights.any(),
        "All the network's weights are negative. Set rank_by=value if they are logarithms or "
        "other scores where nearer zero is stronger, or rank_by=magnitude if further is stronger.",
    )
