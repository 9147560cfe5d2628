"""Look up the cell annotations that an ordering names."""

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, pick, quote_some, require


def metadata_column(dataset: Dataset, column: str | None, *, setting: str) -> pd.Series:
    """Return the column of cell metadata that the setting of that name chose."""
    if dataset.metadata.empty:
        raise UnsuitableDataError(
            f"Dataset {dataset.name!r} has no cell metadata for pseudotime.{setting}. "
            "Name a table with dataset.metadata=FILE."
        )
    columns = {str(name): values for name, values in dataset.metadata.items()}
    require(column is not None, f"Set pseudotime.{setting} to one of {quote_some(columns)}.")
    return pick("metadata column", str(column), columns)


def as_label(value: object) -> str:
    """Write a value so that 2, 2.0 and "2" are the same label."""
    return str(value).strip().removesuffix(".0")
