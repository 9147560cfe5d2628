"""Read a network's weights at the candidate pairs, without copying a dense one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.core.network import Network
from scintime_bench.scoring.candidates import Candidates

RankBy: TypeAlias = Literal["magnitude", "value"] | None

BLOCK_SIZE = 1 << 21
"""How many dense weights are copied at a time."""


@dataclass(frozen=True, eq=False)
class Aligned:
    """A network on the candidates' genes. A higher score ranks first, but 0 always ranks last."""

    candidates: Candidates
    weights: np.ndarray | sparse.csr_array
    rows: np.ndarray
    """Each of the candidates' genes' row in `weights`, or -1."""
    columns: np.ndarray
    by_value: bool = False
    """Whether a score is the weight itself, and not its magnitude."""

    @property
    def dtype(self) -> np.dtype:
        return np.result_type(self.weights.dtype, np.float32)

    @property
    def shares_genes(self) -> bool:
        return max(self.rows.max(), self.columns.max()) >= 0

    def reversed(self) -> "Aligned":
        """Return the same network with every edge turned round."""
        weights = self.weights.T if isinstance(self.weights, np.ndarray) else self.weights.T.tocsr()
        return replace(self, weights=weights, rows=self.columns, columns=self.rows)

    def weights_at(self, pairs: np.ndarray) -> np.ndarray:
        """Return a weight a pair, 0 where the network has none."""
        regulators, targets = np.divmod(pairs, len(self.rows))
        rows, columns = self.rows[regulators], self.columns[targets]
        values = np.zeros(len(pairs), dtype=self.dtype)
        if (present := (rows >= 0) & (columns >= 0)).any():
            values[present] = np.ravel(self.weights[rows[present], columns[present]])
        return values

    def scores_at(self, pairs: np.ndarray) -> np.ndarray:
        return self._scores(self.weights_at(pairs))

    def score_rows(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each judged regulator, its predicted candidate targets, and their scores."""
        candidates = self.candidates
        if isinstance(self.weights, np.ndarray) and candidates.listed_pairs is None:
            for regulator, scores in zip(candidates.regulators, self.dense_rows(), strict=True):
                scores[regulator] = 0
                targets = np.flatnonzero(scores != 0)
                yield regulator, targets, scores[targets]
            return
        pairs = self.stored_pairs() if candidates.listed_pairs is None else candidates.listed_pairs
        scores = self.scores_at(pairs)
        pairs, scores = pairs[scores != 0], scores[scores != 0]
        targets, spans = pairs % len(self.rows), candidates.spans(pairs)
        for regulator, (start, stop) in zip(candidates.regulators, spans, strict=True):
            yield regulator, targets[start:stop], scores[start:stop]

    def predicted_pairs(self) -> np.ndarray:
        """Return the candidates whose score is not 0."""
        rows = self.score_rows()
        return np.concatenate([gene * len(self.rows) + targets for gene, targets, _ in rows])

    def dense_rows(self) -> Iterator[np.ndarray]:
        """Yield each judged regulator's scores for all the genes. The weights must be dense."""
        rows = self.rows[self.candidates.regulators]
        n_columns = self.weights.shape[1]
        step = max(1, BLOCK_SIZE // max(1, n_columns))
        for start in range(0, len(rows), step):
            wanted = rows[start : start + step]
            # The extra column of zeros is what position -1 reads.
            block = np.zeros((len(wanted), n_columns + 1), dtype=self.dtype)
            block[wanted >= 0, :-1] = self.weights[wanted[wanted >= 0]]
            for row in self._scores(block):
                yield row.take(self.columns)

    def stored_pairs(self) -> np.ndarray:
        """Return the sorted pairs of different genes that sparse weights have an entry for."""
        entries = sparse.coo_array(self.weights)
        regulators = _invert(self.rows, entries.shape[0])[entries.row]
        targets = _invert(self.columns, entries.shape[1])[entries.col]
        kept = (regulators >= 0) & (targets >= 0) & (regulators != targets)
        return np.sort(regulators[kept] * len(self.rows) + targets[kept])

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        return weights if self.by_value else np.abs(weights, out=weights)


def align(network: Network, candidates: Candidates, *, rank_by: RankBy = None) -> Aligned:
    """Match a network to the candidates, and refuse one that cannot be ranked on them.

    `rank_by=None` ranks by magnitude, but refuses to guess when all weights are negative.
    """
    require(
        rank_by in (None, "magnitude", "value"),
        f"rank_by={rank_by} is unknown. Use rank_by=magnitude or rank_by=value.",
    )
    require(
        not has_nan(network),
        "The network has NaN weights. Use 0 for an edge that is not predicted, or leave it out.",
    )
    require(
        rank_by is not None or not is_all_negative(network),
        "All the network's weights are negative. Set rank_by=value if they are logarithms or "
        "other scores where nearer zero is stronger, or rank_by=magnitude if further is stronger.",
    )
    aligned = match_genes(network, candidates)
    names = network.regulators.append(network.targets)
    if len(names) and not aligned.shares_genes:
        raise InputError(
            f"The network shares no genes with gold standard {candidates.name!r} "
            f"({quote_some(names[:2])} against {quote_some(candidates.genes[:2])}). "
            "Use the same gene identifiers in both."
        )
    return replace(aligned, by_value=rank_by == "value")


def match_genes(network: Network, candidates: Candidates, *, exactly: bool = False) -> Aligned:
    """Find the candidates' genes in a network, ignoring letter case unless `exactly`."""
    rows, columns = (
        _match_axis(names, candidates.genes, exactly=exactly)
        for names in (network.regulators, network.targets)
    )
    weights = network.weights
    if not isinstance(weights, np.ndarray):
        weights = sparse.csr_array(weights, copy=True)
        weights.sum_duplicates()
    return Aligned(candidates, weights, rows, columns)


def collect_scores(aligned: Aligned) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return a new array of the predicted candidates' scores, and a view of it a regulator."""
    # The size of a sparse array is its number of entries.
    scores = np.empty(min(aligned.candidates.n_pairs, aligned.weights.size), dtype=aligned.dtype)
    by_regulator, n_scores = [], 0
    for _, _, row in aligned.score_rows():
        by_regulator.append(scores[n_scores : n_scores + len(row)])
        by_regulator[-1][:] = row
        n_scores += len(row)
    return scores[:n_scores], by_regulator


def stored_values(weights: np.ndarray | sparse.csr_array) -> np.ndarray:
    return weights if isinstance(weights, np.ndarray) else weights.data


def has_nan(network: Network) -> bool:
    # The maximum shows any NaN, with no mask the size of the matrix.
    return bool(np.isnan(stored_values(network.weights).max(initial=0)))


def is_all_negative(network: Network) -> bool:
    values = stored_values(network.weights)
    return bool(values.max(initial=0) == 0 and values.any())


def _match_axis(names: pd.Index, genes: pd.Index, *, exactly: bool) -> np.ndarray:
    """Return each gene's position in `names`, or -1."""
    if not names.is_unique:
        raise InputError(
            f"The network has several rows or columns for {quote_some(names[names.duplicated()])}. "
            "Name each gene once."
        )
    if exactly:
        return names.get_indexer(genes)
    positions = locate(genes, names)
    # The match must hold both ways, or genes "Dl" and "dl" would share one prediction.
    matched_back = np.append(locate(names, genes), -1)[positions]
    return np.where(matched_back == np.arange(len(genes)), positions, -1)


def _invert(positions: np.ndarray, size: int) -> np.ndarray:
    inverse = np.full(size, -1, dtype=np.int64)
    inverse[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
    return inverse
