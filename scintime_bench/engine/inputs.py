"""Give a method the inputs that it asked for, and nothing else."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, quote_some
from scintime_bench.core.method import Method
from scintime_bench.core.network import Network
from scintime_bench.data.preprocess import (
    gene_columns,
    normalized_expression,
    to_dense,
    varying_genes,
)


def check_suitable(method: Method, dataset: Dataset) -> None:
    """Raise `UnsuitableDataError` if the dataset lacks something that the method needs."""
    if method.datasets is not None and dataset.name not in method.datasets:
        raise UnsuitableDataError(f"{method.name} applies only to {quote_some(method.datasets)}.")
    if not dataset.is_counts and (method.inputs.get("counts") or dataset.normalize == "pearson"):
        user = method.name if method.inputs.get("counts") else "dataset.normalize=pearson"
        found = "scaled or negative" if dataset.has_negative_values else "other"
        raise UnsuitableDataError(
            f"{user} needs raw counts, but {dataset.name!r} holds {found} values."
        )
    if method.inputs.get("metadata") and dataset.metadata.empty:
        raise UnsuitableDataError(
            f"{method.name} needs cell metadata, but {dataset.name!r} has none. "
            "Give a table with --metadata."
        )


def gather_inputs(
    method: Method, dataset: Dataset, *, seed: int, networks: Sequence[Network]
) -> dict[str, Any]:
    """Build the method's arguments, without constant genes.

    A method that uses pseudotime sees only the cells that have one. If it asks for `pseudotime`,
    the dataset must hold a single branch.
    """
    branches = dataset.pseudotime if method.uses_pseudotime else None
    rows: slice | np.ndarray = slice(None)
    if branches is not None and not (has_time := branches.notna().any(axis=1)).all():
        rows = np.flatnonzero(has_time)
    raw = dataset.expression[rows]
    columns = np.flatnonzero(varying_genes(raw))
    cells = dataset.cells[rows]

    def as_given() -> pd.DataFrame:
        return pd.DataFrame(
            to_dense(gene_columns(raw, columns)),
            index=cells,
            columns=dataset.genes[columns],
            copy=False,
        )

    expression = normalized_expression(dataset, columns).iloc[rows]
    # Scaling for library size can flatten a gene, as when it holds all of every cell's counts.
    if not (varying := varying_genes(expression.to_numpy())).all():
        expression, columns = expression.loc[:, varying], columns[varying]
    genes = expression.columns
    regulators = genes if dataset.regulators is None else genes[genes.isin(dataset.regulators)]
    if len(genes) < 2 or regulators.empty:
        raise UnsuitableDataError(
            f"Inference needs two genes that vary, one of them a regulator, but the {len(cells)} "
            f"cells of {dataset.name!r} have {len(genes)}, with {len(regulators)} regulators."
        )
    available = {
        "expression": expression,
        "counts": as_given() if "counts" in method.inputs and dataset.is_counts else None,
        "pseudotime": None if branches is None else branches.iloc[rows, 0].copy(),
        "branches": None if branches is None else branches.iloc[rows].copy(),
        "regulators": regulators,
        "metadata": None if dataset.metadata.empty else dataset.metadata.iloc[rows].copy(),
        "seed": seed,
        "networks": list(networks),
    }
    return {name: available[name] for name in method.inputs}
