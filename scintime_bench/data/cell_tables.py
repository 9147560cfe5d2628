"""Join a pseudotime or a table of metadata to a dataset's cells, by their names."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, quote_some, require, suggest
from scintime_bench.core.names import locate
from scintime_bench.data.branches import choose_branches
from scintime_bench.data.labels import as_names, require_unique

logger = logging.getLogger(__name__)


def join_metadata(own: pd.DataFrame, given: pd.DataFrame | None, source: str) -> pd.DataFrame:
    """Add the given columns to the file's own, replacing any of the same name."""
    if given is None:
        return pd.DataFrame() if own.empty else own
    joined = _join(given, own.index, "metadata", source)
    return joined if own.empty else own.drop(columns=joined.columns, errors="ignore").join(joined)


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


def join_pseudotime(
    value: Any, cells: pd.Index, metadata: pd.DataFrame, source: str
) -> pd.DataFrame:
    """Return cells x branches, with NaN for a time that is missing or infinite."""
    if isinstance(value, pd.DataFrame):
        value = choose_branches(value, source)
    elif isinstance(value, str):
        value = _metadata_columns([value], metadata, source)
    elif (
        isinstance(value, list | tuple)
        and 0 < len(value) < len(cells)
        and isinstance(value[0], str)
    ):
        value = _metadata_columns(list(value), metadata, source)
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
        raise InputError(
            f"{source}: pseudotime must be numbers, but {quote_some(names)} holds other values. "
            "For labels such as 'day 2', use pseudotime=time_points pseudotime.column=NAME."
        ) from error
    branches = branches.where(np.isfinite(branches))
    is_on = branches.notna()
    require(is_on.any(axis=None), f"{source}: no cell has a finite pseudotime. Check its values.")
    if len(empty := names[~is_on.any()]):
        logger.warning("%s: left out the branches with no cells: %s.", source, quote_some(empty))
    if is_on.any().sum() > 1:
        sizes = ", ".join(f"{name} ({size} cells)" for name, size in is_on.sum().items() if size)
        logger.info("%s has the branches %s.", source, sizes)
    if n_off := (~is_on.any(axis=1)).sum():
        logger.warning(
            "%s: %d of %d cells are on no branch; methods that use pseudotime leave them out.",
            source,
            n_off,
            len(cells),
        )
    return branches.drop(columns=empty)


def _metadata_columns(names: list[str], metadata: pd.DataFrame, source: str) -> pd.DataFrame:
    numeric = [str(name) for name in metadata.select_dtypes("number").columns]
    for name in names:
        if name not in metadata:
            hint = suggest(name, numeric or map(str, metadata.columns))
            if numeric and not hint.startswith("Choose"):
                hint += f" The columns of numbers are {quote_some(numeric, limit=30)}."
            raise InputError(f"{source} has no cell metadata {name!r} to use as pseudotime. {hint}")
    return metadata[names]
