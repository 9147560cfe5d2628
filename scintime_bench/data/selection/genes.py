"""Choose the highly variable genes, or BEELINE's "TFs + n". Neither sees a gold standard."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.core.names import locate
from scintime_bench.data.catalogue import encoding_of, resolve_file
from scintime_bench.data.gene_names import translate
from scintime_bench.data.read_genes import read_gene_ordering, read_regulators
from scintime_bench.data.selection.settings import Selection
from scintime_bench.data.selection.statistics import moments, normalized_dispersions, trend_p_values

logger = logging.getLogger(__name__)


def choose_genes(
    dataset: Dataset, rows: np.ndarray, columns: np.ndarray, selection: Selection, encoding: str
) -> np.ndarray:
    """Return the chosen of the `columns`. Of genes that tie, the earlier columns win."""
    if selection.n_trend_genes is not None:
        return _tfs_and_trend_genes(dataset, rows, columns, selection, encoding)
    if selection.tfs is not None:
        logger.warning("dataset.tfs has no effect without dataset.n_trend_genes.")
    if selection.n_variable_genes is None:
        return columns
    scores = pd.Series(normalized_dispersions(dataset, rows, columns), index=columns).dropna()
    chosen = _highest(scores, selection.n_variable_genes)
    logger.info(
        f"Dataset {dataset.name!r}: n_variable_genes={selection.n_variable_genes} keeps "
        f"{len(chosen):,} of {len(columns):,} genes."
    )
    return chosen


def _tfs_and_trend_genes(
    dataset: Dataset, rows: np.ndarray, columns: np.ndarray, selection: Selection, encoding: str
) -> np.ndarray:
    """Of the genes that change along pseudotime, keep all TFs and the n others that vary most.

    Pratapa et al., Nature Methods 17:147 (2020).
    """
    if selection.gene_ordering is None:
        table = pd.DataFrame({"p_value": trend_p_values(dataset, rows)})
    else:
        file = selection.gene_ordering
        table = read_gene_ordering(resolve_file(file), encoding=encoding_of(file, encoding))
        table = table.set_axis(_find(list(table.index), dataset, "the gene ordering"))
        table = table[~table.index.duplicated()]
    if "variance" not in table:
        table = table.assign(variance=pd.Series(moments(dataset, rows, log=True)[1]))
    table = table.loc[columns[np.isin(columns, table.index)]]
    n_tested = len(table)
    # BEELINE turns the test off with 0.
    if selection.max_p_value:
        n_tests = max(n_tested, 1) if selection.bonferroni else 1
        table = table[table["p_value"] < selection.max_p_value / n_tests]
    is_tf = table.index.isin(_tf_columns(dataset, selection.tfs, encoding))
    scores = table["variance"] if selection.trend_genes_by == "variance" else -table["p_value"]
    others = _highest(scores[~is_tf], selection.n_trend_genes or 0)
    logger.info(
        f"Dataset {dataset.name!r}: {len(table):,} of {n_tested:,} genes change along pseudotime, "
        f"by {selection.gene_ordering or 'an F-test of a cubic trend'}; "
        f"n_trend_genes={selection.n_trend_genes} keeps {is_tf.sum():,} TFs + {len(others):,}."
    )
    return np.append(table.index[is_tf], others)


def _tf_columns(dataset: Dataset, tfs: str | Sequence[str] | None, encoding: str) -> np.ndarray:
    if isinstance(tfs, str):
        tfs = read_regulators(resolve_file(tfs), encoding=encoding_of(tfs, encoding))
    elif tfs is None and dataset.regulators is not None:
        tfs = list(dataset.regulators)
    return _find(tfs, dataset, "the list of TFs") if tfs else np.empty(0, dtype=int)


def _find(names: Sequence[str], dataset: Dataset, what: str) -> np.ndarray:
    positions = locate(translate(names, dataset.aliases), dataset.genes)
    require(
        (positions >= 0).any(),
        f"Dataset {dataset.name!r} shares no genes with {what} ({dataset.genes[0]!r} against "
        f"{names[0]!r}). Use the same gene identifiers in both.",
    )
    return positions


def _highest(scores: pd.Series, n_genes: int) -> np.ndarray:
    return scores.sort_values(ascending=False, kind="stable").index[:n_genes].to_numpy(int)
