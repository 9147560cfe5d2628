"""A matrix with its rows' and columns' annotations: what every expression reader gives."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Matrix
from scintime_bench.core.errors import quote_some, require

logger = logging.getLogger(__name__)

GENE_FEATURE = "Gene Expression"


@dataclass(frozen=True, eq=False)
class Annotated:
    """Cells x genes, not yet checked. The tables are indexed by name, as AnnData's are."""

    matrix: Matrix
    cells: pd.DataFrame
    genes: pd.DataFrame
    may_be_transposed: bool = False
    """True of a plain table, which does not say which of its sides holds the genes."""

    def transpose(self) -> "Annotated":
        return replace(self, matrix=self.matrix.T, cells=self.genes, genes=self.cells)

    def keep_genes(self, is_kept: np.ndarray) -> "Annotated":
        matrix = self.matrix[:, np.flatnonzero(is_kept)]
        return replace(self, matrix=matrix, genes=self.genes[is_kept])


def without_other_features(data: Annotated, source: str) -> Annotated:
    """Leave out the antibodies, guides and peaks that Cell Ranger lists among the genes."""
    kinds = data.genes.get("feature_types")
    if kinds is None or (is_gene := (kinds == GENE_FEATURE).to_numpy(bool)).all():
        return data
    others = quote_some(kinds[~is_gene].unique())
    if not is_gene.any():
        logger.warning("%s has no %r features. Took %s as genes.", source, GENE_FEATURE, others)
        return data
    logger.info("%s: left out %d features that are not genes: %s.", source, sum(~is_gene), others)
    return data.keep_genes(is_gene)


def check_layer(layer: str | None, layers: Iterable[str], source: str, *, has_main: bool) -> None:
    """Refuse a layer that is not there. None stands for the main matrix."""
    names = list(layers)
    choice = f"Set dataset.layer to one of {quote_some(names, limit=30)}."
    if layer is not None:
        fix = choice if names else "It has none, so leave dataset.layer out."
        require(layer in names, f"{source} has no layer {layer!r}. {fix}")
        return
    fix = choice if names else "It has no layers either, so save it again with its expression."
    require(has_main, f"{source} has no X. {fix}")
    if names:
        logger.info("%s: read the main matrix. dataset.layer picks %s.", source, quote_some(names))
