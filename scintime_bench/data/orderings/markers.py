"""Order cells by marker genes."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, quote_some, require
from scintime_bench.core.names import locate
from scintime_bench.data.preprocess import log_expression

logger = logging.getLogger(__name__)


def markers(dataset: Dataset) -> pd.DataFrame:
    """Order cells by their summed log expression of the dataset's markers, as ONIDsc does."""
    if not dataset.markers:
        raise UnsuitableDataError(
            f"Dataset {dataset.name!r} has no markers. Name them with 'dataset.markers=[A,B]'."
        )
    return marker_sum(dataset, dataset.markers).to_frame("markers")


def marker_sum(dataset: Dataset, genes: Sequence[str]) -> pd.Series:
    """Sum each cell's log expression over those of the genes that the dataset has."""
    positions = locate(genes, dataset.genes)
    require(
        (positions >= 0).any(),
        f"None of the markers {quote_some(genes)} is in dataset {dataset.name!r}, whose genes look "
        f"like {dataset.genes[0]!r}. Use the same gene identifiers in both.",
    )
    if absent := [gene for gene, position in zip(genes, positions, strict=True) if position < 0]:
        logger.info("Markers that are not in %s: %s", dataset.name, quote_some(absent))
    return log_expression(dataset, np.unique(positions[positions >= 0])).sum(axis=1)
