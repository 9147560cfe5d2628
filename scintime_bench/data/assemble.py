"""Build a `Dataset` from values in memory: the one place where a dataset is validated."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, quote_some, require, suggest
from scintime_bench.core.names import locate
from scintime_bench.data.expression import as_matrix, check_expression, decide_counts
from scintime_bench.data.labels import as_names, require_unique

logger = logging.getLogger(__name__)

NORMALIZED = "counts, scaled for library size and log-transformed before a method sees them"


def make_dataset(
    expression: Any,
    *,
    name: str = "data",
    pseudotime: pd.Series | pd.DataFrame | np.ndarray | str | None = None,
    regulators: Iterable[str] | None = None,
    markers: Iterable[str] = (),
    metadata: pd.DataFrame | None = None,
    counts: bool | None = None,
    normalize: bool = True,
    recall_limit: float = 0.1,
) -> Dataset:
    """Check cells x genes `expression`, a DataFrame or an AnnData, and join the rest to it.

    `pseudotime` is joined by cell name, or is an array in the cells' order, or names a column of
    `metadata` (by default an AnnData's `obs`). `counts=None` takes non-negative whole numbers as
    counts.
    """
    source = f"Dataset {name!r}"
    require(
        isinstance(recall_limit, Real) and 0 < recall_limit <= 1,
        f"{source}: recall_limit is {recall_limit!r}. It must be above 0 and at most 1.",
    )
    matrix, cells, genes = as_matrix(expression, source)
    listed = None if regulators is None else _distinct_names(regulators)
    if isinstance(expression, pd.DataFrame):
        if _is_transposed(cells, genes, pseudotime, listed):
            logger.warning("%s: the names show that cells and genes were swapped. Fixed.", source)
            matrix, cells, genes = matrix.T, genes, cells
    elif metadata is None:
        metadata = expression.obs
    matrix, genes = check_expression(matrix, cells, genes, source)
    is_counts = decide_counts(matrix, counts, source)
    as_given = f"{'counts' if is_counts else 'not counts'}, used as given"
    scale = NORMALIZED if is_counts and normalize else as_given
    logger.info("%s: %d cells x %d genes; %s.", source, *matrix.shape, scale)
    metadata = pd.DataFrame() if metadata is None else _join(metadata, cells, "metadata", source)
    dataset = Dataset(
        name=name,
        expression=matrix,
        cells=cells,
        genes=genes,
        is_counts=is_counts,
        markers=tuple(_distinct_names(markers)),
        metadata=metadata,
        normalize=normalize,
        recall_limit=recall_limit,
    )
    return with_inputs(dataset, pseudotime=pseudotime, regulators=listed)


def with_inputs(
    dataset: Dataset,
    *,
    pseudotime: pd.Series | pd.DataFrame | np.ndarray | str | None = None,
    regulators: Iterable[str] | None = None,
) -> Dataset:
    """Return the dataset with this pseudotime and these regulators. None keeps its own."""
    source = f"Dataset {dataset.name!r}"
    if pseudotime is not None:
        branches = _as_branches(pseudotime, dataset.cells, dataset.metadata, source)
        dataset = replace(dataset, pseudotime=branches)
    if regulators is not None:
        matched = _match_regulators(_distinct_names(regulators), dataset.genes, source)
        dataset = replace(dataset, regulators=matched)
    return dataset


def _distinct_names(names: Iterable[object]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names)))


def _is_transposed(
    rows: pd.Index, columns: pd.Index, pseudotime: object, regulators: list[str] | None
) -> bool:
    if isinstance(pseudotime, pd.Series | pd.DataFrame):
        named = pseudotime.index.map(str)
        return _count_among(named, columns) > _count_among(named, rows)
    # Numbers would match a default index by chance.
    symbols = [name for name in regulators or () if not name.isdecimal()]
    return _count_among(symbols, rows) > 0 and _count_among(symbols, columns) == 0


def _count_among(names: Iterable[str], labels: pd.Index) -> int:
    return int(np.count_nonzero(locate(names, labels.unique()) >= 0))


def _join(table: pd.DataFrame, cells: pd.Index, what: str, source: str) -> pd.DataFrame:
    """Return the table's rows in the cells' order, with NaN for a cell that it lacks."""
    require(isinstance(table, pd.DataFrame), f"{source}: give the {what} as a DataFrame.")
    require(len(table), f"{source}: the {what} has no rows. Give it a row a cell.")
    names = as_names(table.index, f"{source}: in the {what}, cell")
    positions = locate(names, cells)
    is_known = positions >= 0
    matched = cells[positions[is_known]]
    require_unique(matched, f"{source}: in the {what}, cells")
    require(
        is_known.any(),
        f"{source}: the {what} shares no cell names with the expression "
        f"({names[0]!r} against {cells[0]!r}). Use the same names in both.",
    )
    if not is_known.all():
        logger.warning(
            "%s: %d cells of the %s have no expression: %s.",
            source,
            (~is_known).sum(),
            what,
            quote_some(names[~is_known]),
        )
    return table[is_known].set_axis(matched).reindex(cells)


def _as_branches(value: Any, cells: pd.Index, metadata: pd.DataFrame, source: str) -> pd.DataFrame:
    """Return cells x branches, with NaN for a time that is missing or infinite."""
    if isinstance(value, str):
        require(
            value in metadata,
            f"{source} has no cell metadata {value!r} to use as pseudotime. "
            + suggest(value, map(str, metadata.columns)),
        )
        value = metadata[value]
    if not isinstance(value, pd.Series | pd.DataFrame):
        require(
            np.shape(value) == (len(cells),),
            f"{source}: the pseudotime has shape {np.shape(value)}, but there are {len(cells):,} "
            "cells. Give one value a cell, and the expression as cells x genes.",
        )
        value = pd.Series(value, index=cells)
    if isinstance(value, pd.Series):
        value = value.to_frame("pseudotime" if value.name is None else value.name)
    names = as_names(value.columns, f"{source}: branch")
    require_unique(names, f"{source}: branches")
    joined = _join(value, cells, "pseudotime", source).set_axis(names, axis=1)
    try:
        branches = joined.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source}: pseudotime must be numbers ({error}).") from error
    branches = branches.where(np.isfinite(branches))
    is_on = branches.notna()
    require(is_on.any(axis=None), f"{source}: no cell has a finite pseudotime. Check its values.")
    if len(empty := names[~is_on.any()]):
        logger.warning("%s: left out the branches with no cells: %s.", source, quote_some(empty))
    if n_off := (~is_on.any(axis=1)).sum():
        logger.warning(
            "%s: %d of %d cells are on no branch; methods that use pseudotime leave them out.",
            source,
            n_off,
            len(cells),
        )
    return branches.drop(columns=empty)


def _match_regulators(names: list[str], genes: pd.Index, source: str) -> pd.Index:
    require(names, f"{source}: the list of regulators is empty. Leave it out to allow all genes.")
    positions = locate(names, genes)
    require(
        (positions >= 0).any(),
        f"{source}: none of the regulators is among the genes ({names[0]!r} against {genes[0]!r}). "
        "Use the same gene identifiers in both.",
    )
    if absent := [name for name, position in zip(names, positions, strict=True) if position < 0]:
        logger.warning(
            "%s: %d of %d regulators are not among the genes: %s.",
            source,
            len(absent),
            len(names),
            quote_some(absent),
        )
    return genes[np.unique(positions[positions >= 0])]
