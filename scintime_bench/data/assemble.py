"""Build a `Dataset` from values in memory: the one place where a dataset is validated."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset, Normalization
from scintime_bench.core.errors import quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.data.annotated import Annotated, without_other_features
from scintime_bench.data.cell_tables import join_metadata, join_pseudotime
from scintime_bench.data.expression import (
    as_annotated,
    check_expression,
    decide_counts,
    mark_best_of_each_name,
)
from scintime_bench.data.gene_names import name_genes, translate
from scintime_bench.data.labels import as_names
from scintime_bench.data.orientation import orient
from scintime_bench.data.selection.apply import select
from scintime_bench.data.selection.settings import Selection

logger = logging.getLogger(__name__)

SCALES: dict[Normalization, str] = {
    True: "counts, scaled for library size and log-transformed before a method sees them",
    "pearson": "counts, turned into Pearson residuals before a method sees them",
    False: "counts, used as given",
}


def make_dataset(
    expression: Any,
    *,
    name: str = "data",
    pseudotime: pd.Series | pd.DataFrame | np.ndarray | str | None = None,
    regulators: Iterable[str] | None = None,
    markers: Iterable[str] = (),
    metadata: pd.DataFrame | None = None,
    layer: str | None = None,
    gene_names: str | None = None,
    counts: bool | None = None,
    normalize: Normalization = True,
    recall_limit: float = 0.1,
) -> Dataset:
    """Check cells x genes `expression`, a DataFrame or an AnnData, and join the rest to it.

    `pseudotime` is joined by cell name, or is an array in the cells' order, or names a column of
    `metadata` or of an AnnData's `obs`. `layer` may be "raw", and `gene_names` names a column of
    `var`. `counts=None` takes non-negative whole numbers as counts.
    """
    dataset, is_usable = assemble(
        as_annotated(expression, f"Dataset {name!r}", layer=layer),
        name=name,
        pseudotime=pseudotime,
        regulators=regulators,
        markers=markers,
        metadata=metadata,
        gene_names=gene_names,
        counts=counts,
        normalize=normalize,
        recall_limit=recall_limit,
    )
    return select(dataset, Selection(), is_usable=is_usable)


def assemble(
    data: Annotated,
    *,
    name: str,
    pseudotime: Any,
    regulators: Iterable[str] | None,
    markers: Iterable[str],
    metadata: pd.DataFrame | None,
    gene_names: str | None,
    counts: bool | None,
    normalize: Normalization,
    recall_limit: float,
    known_genes: Iterable[str] = (),
) -> tuple[Dataset, np.ndarray]:
    """Return a dataset that shares the matrix, and a mask that leaves out repeated gene names.

    `select` drops those along with the rest, which spares a copy of a large matrix.
    `known_genes` serve only to tell which side of a table holds the genes.
    """
    source = f"Dataset {name!r}"
    require(
        isinstance(recall_limit, Real) and 0 < recall_limit <= 1,
        f"{source}: recall_limit is {recall_limit!r}. It must be above 0 and at most 1.",
    )
    require(normalize in SCALES, f"{source}: normalize must be true, false or 'pearson'.")
    listed = None if regulators is None else distinct_names(regulators)
    markers = distinct_names(markers)
    if data.may_be_transposed:
        gene_lists = [listed or (), markers, known_genes]
        data = orient(data, source, cell_tables=[pseudotime, metadata], gene_lists=gene_lists)
    data = without_other_features(data, source)
    labels, aliases = name_genes(data.genes, gene_names, source)
    cells, genes = (
        as_names(data.cells.index, f"{source}: cell"),
        as_names(labels, f"{source}: gene"),
    )
    check_expression(data.matrix, cells, genes, source)
    is_usable = mark_best_of_each_name(data.matrix, genes, source)
    is_counts = decide_counts(data.matrix, counts, source)
    scale = SCALES[normalize] if is_counts else "not counts, used as given"
    logger.info("%s: %d cells x %d genes; %s.", source, len(cells), is_usable.sum(), scale)
    dataset = Dataset(
        name=name,
        expression=data.matrix,
        cells=cells,
        genes=genes.where(is_usable, [f"{gene} ({place})" for place, gene in enumerate(genes)]),
        is_counts=is_counts,
        markers=tuple(translate(markers, aliases)),
        metadata=join_metadata(data.cells.set_axis(cells), metadata, source),
        normalize=normalize,
        recall_limit=recall_limit,
        aliases=aliases,
    )
    return with_inputs(dataset, pseudotime=pseudotime, regulators=listed), is_usable


def with_inputs(
    dataset: Dataset,
    *,
    pseudotime: pd.Series | pd.DataFrame | np.ndarray | str | None = None,
    regulators: Iterable[str] | None = None,
) -> Dataset:
    """Return the dataset with this pseudotime and these regulators. None keeps its own."""
    source = f"Dataset {dataset.name!r}"
    if pseudotime is not None:
        branches = join_pseudotime(pseudotime, dataset.cells, dataset.metadata, source)
        dataset = replace(dataset, pseudotime=branches)
    if regulators is not None:
        names = translate(distinct_names(regulators), dataset.aliases)
        matched = _match_regulators(names, dataset.genes, source)
        dataset = replace(dataset, regulators=matched)
    return dataset


def distinct_names(names: Iterable[object]) -> list[str]:
    """Return each name once, from one name, a collection or a table of one column."""
    if isinstance(names, pd.DataFrame):
        require(names.shape[1] == 1, "Give genes as a list, or as a table of one column.")
        names = names.iloc[:, 0]
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names)))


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
