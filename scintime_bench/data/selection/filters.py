"""Filter out poor cells and rarely detected genes."""

import logging

import numpy as np

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.data.blocks import cell_blocks, cell_sums
from scintime_bench.data.selection.settings import Selection

logger = logging.getLogger(__name__)


def filter_cells(dataset: Dataset, selection: Selection) -> np.ndarray:
    """Mark the cells that pass every limit, each of which is inclusive."""
    is_kept = np.ones(len(dataset.cells), dtype=bool)
    for name in ("min_umis", "max_umis", "min_genes", "max_mito_share"):
        if (limit := getattr(selection, name)) is not None:
            values = _measure_cells(dataset, name, selection.mito_prefix)
            is_kept = _apply(dataset, is_kept, values, name, limit, "cells")
    return is_kept


def filter_genes(
    dataset: Dataset, rows: np.ndarray, is_kept: np.ndarray, selection: Selection
) -> np.ndarray:
    """Narrow `is_kept` to the genes that are detected in enough of the `rows`."""
    if selection.min_cells is None and selection.min_cell_share is None:
        return is_kept
    _require_zero_is_undetected(dataset, "min_cells or min_cell_share")
    n_detected = np.zeros(len(dataset.genes))
    for _, block in cell_blocks(dataset.expression, rows):
        n_detected += np.bincount(block.indices, minlength=len(dataset.genes))
    for name, values in (("min_cells", n_detected), ("min_cell_share", n_detected / len(rows))):
        if (limit := getattr(selection, name)) is not None:
            is_kept = _apply(dataset, is_kept, values, name, limit, "genes")
    return is_kept


def _measure_cells(dataset: Dataset, setting: str, mito_prefix: str) -> np.ndarray:
    matrix = dataset.expression
    if setting == "min_genes":
        _require_zero_is_undetected(dataset, setting)
        blocks = cell_blocks(matrix, np.arange(len(dataset.cells)))
        return np.concatenate([np.diff(block.indptr) for _, block in blocks])
    if not dataset.is_counts:
        raise UnsuitableDataError(
            f"dataset.{setting} needs raw counts, but {dataset.name!r} holds other values. "
            "Choose the counts with dataset.layer, or leave the filter out."
        )
    totals = cell_sums(matrix, np.ones(len(dataset.genes), dtype=bool))
    if setting != "max_mito_share":
        return totals
    is_mito = np.array([gene.upper().startswith(mito_prefix.upper()) for gene in dataset.genes])
    if not is_mito.any():
        raise UnsuitableDataError(
            f"No gene of {dataset.name!r} starts with {mito_prefix!r}, so it has no mitochondrial "
            "share. Set dataset.mito_prefix, or leave dataset.max_mito_share out."
        )
    return cell_sums(matrix, is_mito) / np.where(totals > 0, totals, 1)


def _require_zero_is_undetected(dataset: Dataset, setting: str) -> None:
    if dataset.has_negative_values:
        raise UnsuitableDataError(
            f"dataset.{setting} counts the values above 0, but {dataset.name!r} has negative ones, "
            "as scaled data do. Choose unscaled data with dataset.layer, or leave the filter out."
        )


def _apply(
    dataset: Dataset, is_kept: np.ndarray, values: np.ndarray, name: str, limit: float, unit: str
) -> np.ndarray:
    passes = is_kept & (values >= limit if name.startswith("min") else values <= limit)
    summary = f"{name}={limit:g} keeps {passes.sum():,} of {is_kept.sum():,} {unit}"
    if passes.sum() < 2:
        raise UnsuitableDataError(
            f"Dataset {dataset.name!r}: {summary}, whose values run from "
            f"{values[is_kept].min():g} to {values[is_kept].max():g}. Loosen it."
        )
    logger.info("Dataset %r: %s.", dataset.name, summary)
    return passes
