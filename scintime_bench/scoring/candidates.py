"""The pairs that a gold standard can judge. They never depend on a prediction."""

import logging
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, quote_some
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.names import locate

logger = logging.getLogger(__name__)

CandidateRule: TypeAlias = Literal["default", "regulators", "all"]


@dataclass(frozen=True, eq=False, repr=False)
class Candidates:
    """`regulators` x `genes` without self-pairs, or the `listed_pairs` alone where there are some.

    A pair is one number: the regulator's position in `genes` times `len(genes)`, plus the target's.
    """

    name: str
    """The gold standard's."""
    genes: pd.Index
    """Sorted, so that a pair's number depends on no file's order."""
    regulators: np.ndarray
    """Sorted positions in `genes`."""
    true_pairs: np.ndarray
    """Sorted and distinct."""
    true_signs: np.ndarray
    """For each true pair 1, -1, or 0 for unknown."""
    listed_pairs: np.ndarray | None = None
    """Every pair, true or false, of a table with 0/1 labels. Sorted and distinct."""

    @property
    def n_pairs(self) -> int:
        if self.listed_pairs is not None:
            return len(self.listed_pairs)
        return len(self.regulators) * (len(self.genes) - 1)

    @property
    def n_true(self) -> int:
        return len(self.true_pairs)

    @property
    def n_pairs_by_regulator(self) -> list[int]:
        if self.listed_pairs is not None:
            return [stop - start for start, stop in self.spans(self.listed_pairs)]
        return [len(self.genes) - 1] * len(self.regulators)

    def spans(self, pairs: np.ndarray) -> list[list[int]]:
        """Return where each regulator's part of some sorted `pairs` starts and stops."""
        bounds = np.add.outer(self.regulators, [0, 1]) * len(self.genes)
        return np.searchsorted(pairs, bounds).tolist()

    def pairs_at(self, numbers: np.ndarray) -> np.ndarray:
        """Return the pairs at these positions among all the sorted candidates."""
        if self.listed_pairs is not None:
            return self.listed_pairs[numbers]
        rows, targets = np.divmod(numbers, len(self.genes) - 1)
        regulators = self.regulators[rows]
        return regulators * len(self.genes) + targets + (targets >= regulators)

    def __repr__(self) -> str:
        return f"Candidates({self.name!r}, {self.n_true} true of {self.n_pairs} pairs)"


def find_candidates(
    gold_standard: GoldStandard,
    dataset: Dataset | None = None,
    *,
    rule: CandidateRule = "default",
    genes: pd.Index | None = None,
) -> Candidates:
    """Match a gold standard to a dataset's genes, or else to `genes`, or else to its own.

    The rule `regulators` keeps only those with a true edge, and `all` takes every ordered pair.
    """
    named = _named_genes(gold_standard)
    genes = genes if dataset is None else dataset.genes
    genes = named if genes is None else genes.sort_values()
    may_regulate = np.ones(len(genes), dtype=bool)
    if dataset is not None and dataset.regulators is not None:
        may_regulate = genes.isin(dataset.regulators)

    true_pairs, true_signs = _match_pairs(gold_standard.edges, genes, may_regulate)
    n_matched = int(np.count_nonzero(locate(named, genes) >= 0))
    if len(true_pairs) == 0:
        raise InputError(_explain_no_truth(gold_standard, dataset, named, n_matched))

    has_true_edge = np.isin(np.arange(len(genes)), true_pairs // len(genes))
    if rule == "regulators":
        may_regulate = has_true_edge
    listed_pairs = None
    if rule == "all" or (gold_standard.complete and gold_standard.false_edges is None):
        regulators = np.flatnonzero(may_regulate)
    elif gold_standard.false_edges is not None:
        false_pairs, _ = _match_pairs(gold_standard.false_edges, genes, may_regulate)
        listed_pairs = np.union1d(true_pairs, false_pairs)
        regulators = np.unique(listed_pairs // len(genes))
    else:
        is_chosen = np.isin(np.arange(len(genes)), locate(gold_standard.regulators, genes))
        regulators = np.flatnonzero(has_true_edge | (is_chosen & may_regulate))

    candidates = Candidates(
        gold_standard.name, genes, regulators, true_pairs, true_signs, listed_pairs
    )
    logger.info(
        f"Gold standard {gold_standard.name!r}: {candidates.n_true:,} of its "
        f"{len(gold_standard.edges):,} edges and {n_matched:,} of its {len(named):,} genes "
        f"matched; it judges {candidates.n_pairs:,} pairs from {len(regulators):,} regulators."
    )
    return candidates


def _named_genes(gold_standard: GoldStandard) -> pd.Index:
    tables = [gold_standard.edges, gold_standard.false_edges]
    names = set(gold_standard.regulators)
    for table in tables:
        if table is not None:
            names.update(table["regulator"].unique(), table["target"].unique())
    return pd.Index(sorted(names), dtype=object)


def _match_pairs(
    table: pd.DataFrame, genes: pd.Index, may_regulate: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs of an allowed regulator and another gene, and their signs."""
    regulators = _locate_column(table["regulator"], genes)
    targets = _locate_column(table["target"], genes)
    kept = (regulators >= 0) & (targets >= 0) & (regulators != targets) & may_regulate[regulators]
    pairs, merged = np.unique(regulators[kept] * len(genes) + targets[kept], return_inverse=True)
    signs = table["sign"].to_numpy()[kept] if "sign" in table else np.zeros(len(merged))
    activates, represses = np.zeros((2, len(pairs)), dtype=np.int8)
    activates[merged[signs > 0]] = represses[merged[signs < 0]] = 1
    return pairs, activates - represses


def _locate_column(names: pd.Series, genes: pd.Index) -> np.ndarray:
    # A long table repeats few names, so each is matched once.
    codes, distinct = pd.factorize(names)
    return locate(distinct, genes).astype(np.int64)[codes]


def _explain_no_truth(
    gold_standard: GoldStandard, dataset: Dataset | None, named: pd.Index, n_matched: int
) -> str:
    subject = f"Gold standard {gold_standard.name!r}"
    if dataset is None or gold_standard.edges.empty:
        return f"{subject} has no true edge between two different genes. Give it at least one."
    if n_matched == 0:
        return (
            f"{subject} shares no genes with dataset {dataset.name!r} "
            f"({quote_some(named[:2])} against {quote_some(dataset.genes[:2])}). "
            "Use the same gene identifiers in both."
        )
    limited = dataset.regulators is not None
    return (
        f"{subject} shares {n_matched:,} genes with dataset {dataset.name!r}, but no true edge "
        f"joins {'one of its regulators to another gene' if limited else 'two of them'}. "
        f"Keep more {'regulators or ' if limited else ''}genes, or choose another gold standard."
    )
