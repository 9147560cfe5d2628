"""Rank genes by a matrix of slopes, and say how far the ranks depend on the seed."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from scintime_bench.analysis.embedding import cluster, mahalanobis

Profile: TypeAlias = Literal["incoming", "outgoing"]
Score: TypeAlias = Literal["mahalanobis", "norm"]

TOP_SHARE = 0.05
MIN_TOP = 3
GENES_PER_BLOCK = 256


def gene_profiles(slopes: np.ndarray, profile: Profile) -> np.ndarray:
    """Return a row a gene, from regulators x targets `slopes`. The paper's are the incoming."""
    return slopes.T if profile == "incoming" else slopes


def slope_norms(profiles: np.ndarray) -> np.ndarray:
    """Return the length of each gene's profile: how much its edges change, with no seed."""
    return np.sqrt(np.einsum("ij,ij->i", profiles, profiles, dtype=np.float64))


def count_top(n_genes: int) -> int:
    """Return how many genes count as the top of a ranking."""
    return max(MIN_TOP, round(TOP_SHARE * n_genes))


def rank_genes(
    genes: pd.Index,
    norms: np.ndarray,
    embeddings: Sequence[np.ndarray],
    *,
    score: Score,
    n_clusters: int,
    seed: int,
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Return a line a gene, best first, and the agreement between the seeds' rankings.

    As in the paper, one embedding, the first, gives the distance and the clusters. The others
    only show how much a gene's rank would have differed.
    """
    distances = [mahalanobis(points) for points in embeddings]
    scores = distances if score == "mahalanobis" else [norms]
    ranks = np.array([np.argsort(np.argsort(-own, kind="stable")) + 1 for own in scores])
    is_top = ranks <= count_top(len(genes))
    table = pd.DataFrame({"gene": genes, "rank": ranks[0]})
    agreement = {}
    if len(ranks) > 1:
        table = table.assign(
            median_rank=np.median(ranks, axis=0),
            best_rank=ranks.min(axis=0),
            worst_rank=ranks.max(axis=0),
            top_share=is_top.mean(axis=0),
        )
        shared = [(one & other).sum() / one.sum() for one, other in combinations(is_top, 2)]
        agreement = {
            "seed_spearman": float(np.corrcoef(ranks)[np.triu_indices(len(ranks), 1)].mean()),
            "seed_top_overlap": float(np.mean(shared)),
        }
    table = table.assign(
        mahalanobis=distances[0],
        norm=norms,
        cluster=cluster(embeddings[0], scores[0], n_clusters=n_clusters, seed=seed),
        x=embeddings[0][:, 0],
        y=embeddings[0][:, 1],
    )
    return table.sort_values("rank", ignore_index=True), agreement


def strongest_regulators(slopes: np.ndarray, n_regulators: int) -> np.ndarray:
    """Return targets x n row numbers of regulators x targets `slopes`, by falling magnitude."""
    n_kept = min(n_regulators, len(slopes))
    rows = np.empty((slopes.shape[1], n_kept), dtype=np.int32)
    for start in range(0, len(rows), GENES_PER_BLOCK):
        block = slice(start, start + GENES_PER_BLOCK)
        keys = -np.abs(slopes[:, block].T, order="C")
        kept = np.sort(np.argpartition(keys, n_kept - 1, axis=1)[:, :n_kept], axis=1)
        order = np.argsort(np.take_along_axis(keys, kept, axis=1), axis=1, kind="stable")
        rows[block] = np.take_along_axis(kept, order, axis=1)
    return rows
