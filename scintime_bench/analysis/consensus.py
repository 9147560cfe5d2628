"""Count the patients that have each relation, and compare what they share across cell types.

A relation is a code: its regulator's position among the genes x the number of genes + its target's.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster import hierarchy

MAX_CLUSTERED = 2000
MAX_SHUFFLES, MAX_SHUFFLED_RELATIONS = 20, 10_000_000


def tally(relations: Sequence[np.ndarray], n_genes: int) -> sparse.csr_array:
    """Return regulators x targets counts of the lists of distinct codes that hold each relation."""
    codes = np.concatenate([np.empty(0, dtype=np.int64), *relations])
    ends = tuple(end.astype(np.int32) for end in np.divmod(codes, n_genes))
    return sparse.csr_array((np.ones(len(codes), np.int32), ends), shape=(n_genes, n_genes))


def common_relations(counts: sparse.csr_array, threshold: int) -> np.ndarray:
    """Return the sorted codes of the relations that `threshold` patients or more have."""
    entries = counts.tocoo()
    kept = entries.data >= threshold
    return entries.row[kept].astype(np.int64) * counts.shape[1] + entries.col[kept]


def look_up(counts: sparse.csr_array, codes: np.ndarray) -> np.ndarray:
    """Return the counts of these relations."""
    if not len(codes):
        return np.empty(0, dtype=int)
    return np.asarray(counts[np.divmod(codes, counts.shape[1])], dtype=int)


def fixed_threshold(threshold: float, n_patients: int) -> int:
    """Turn a share of the patients, below 1, into their number."""
    return int(threshold) if threshold >= 1 else max(1, math.ceil(threshold * n_patients - 1e-9))


def variable_threshold(counts: sparse.csr_array, gene_range: tuple[int, int]) -> int:
    """Return the highest threshold of those that leave a number of genes nearest to the range.

    One patient is no consensus, so it is at least 2.
    """
    entries, strongest = counts.tocoo(), np.zeros(counts.shape[0], dtype=int)
    for end in (entries.row, entries.col):
        np.maximum.at(strongest, end, entries.data)
    thresholds = np.arange(max(strongest.max(), 2), 1, -1)
    n_genes = (strongest >= thresholds[:, np.newaxis]).sum(axis=1)
    return int(thresholds[np.abs(n_genes - np.clip(n_genes, *gene_range)).argmin()])


def count_by_chance(
    relations: Sequence[np.ndarray],
    measured: Sequence[np.ndarray],
    threshold: int,
    rng: np.random.Generator,
) -> float:
    """Return the mean size of the consensus when each patient's targets are shuffled.

    `measured` marks each patient's genes. A regulator keeps its number of targets, since a rare
    gene is a hub in every patient without any of its relations being real.
    """
    if not (n_relations := sum(map(len, relations))):
        return 0.0
    sizes = []
    for _ in range(np.clip(MAX_SHUFFLED_RELATIONS // n_relations, 1, MAX_SHUFFLES)):
        shuffled = [_shuffle_targets(*own, rng) for own in zip(relations, measured, strict=True)]
        sizes.append((tally(shuffled, len(measured[0])).data >= threshold).sum())
    return float(np.mean(sizes))


def _shuffle_targets(
    codes: np.ndarray, is_measured: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Permute the targets among the measured genes other than their regulator."""
    genes, places = np.flatnonzero(is_measured), np.cumsum(is_measured) - 1
    regulators, targets = (places[end] for end in np.divmod(codes, len(is_measured)))
    drawn = rng.permutation(len(genes) - 1)[targets - (targets >= regulators)]
    return genes[regulators] * len(is_measured) + genes[drawn + (drawn >= regulators)]


def cluster_relations(counts: pd.DataFrame) -> pd.DataFrame:
    """Order relations x types counts by Ward's clustering of both, and add a `cluster` level.

    There are as many clusters as types, or two. Only the commonest 2,000 relations are kept.
    """
    commonest = np.argsort(-counts.sum(axis=1).to_numpy(), kind="stable")[:MAX_CLUSTERED]
    counts = counts.iloc[np.sort(commonest)]
    rows, clusters = np.arange(len(counts)), np.ones(len(counts), dtype=int)
    if len(counts) > 1:
        tree = _ward(counts.to_numpy())
        rows = hierarchy.leaves_list(tree)
        clusters = hierarchy.fcluster(tree, max(counts.shape[1], 2), "maxclust")
        if counts.shape[1] > 1:
            counts = counts.iloc[:, hierarchy.leaves_list(_ward(counts.to_numpy().T))]
    return counts.set_index(pd.Index(clusters, name="cluster"), append=True).iloc[rows]


def _ward(points: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import pdist

    return hierarchy.linkage(pdist(points), "ward")


def count_overlaps(sets: Mapping[str, Collection[Hashable]]) -> list[tuple[tuple[str, ...], int]]:
    """Count the items that are in exactly each combination of the sets, the largest count first."""
    owners: dict[Hashable, list[str]] = {}
    for name, items in sets.items():
        for item in items:
            owners.setdefault(item, []).append(name)
    counts = Counter(map(tuple, owners.values()))
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
