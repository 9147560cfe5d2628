"""Read a loom file: HDF5 with a dense genes x cells matrix, most of it zeros."""

from pathlib import Path

import h5py
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import InputError, quote_some
from scintime_bench.data.annotated import Annotated, check_layer
from scintime_bench.data.expression import as_floats

CELL_NAMES = ("CellID", "obs_names", "cell_id", "cell_names", "Barcode")
GENE_NAMES = ("Gene", "var_names", "gene_names", "gene_name", "Accession")
CELLS_PER_BLOCK = 512


def read_loom(path: Path, *, layer: str | None = None) -> Annotated:
    """Read the main matrix or a layer as a sparse matrix, with the cells' and genes' attributes."""
    with h5py.File(path, "r") as file:
        check_layer(layer, file.get("layers", ()), str(path), has_main="matrix" in file)
        stored = file["matrix" if layer is None else f"layers/{layer}"]
        blocks = [
            as_floats(sparse.csr_array(stored[:, start : start + CELLS_PER_BLOCK].T))
            for start in range(0, stored.shape[1], CELLS_PER_BLOCK)
        ]
        cells = _attributes(file["col_attrs"], CELL_NAMES, path)
        genes = _attributes(file["row_attrs"], GENE_NAMES, path)
    return Annotated(as_floats(sparse.vstack(blocks, format="csr")), cells, genes)


def _attributes(group: h5py.Group, names: tuple[str, ...], path: Path) -> pd.DataFrame:
    """Return the attributes with one value a row, indexed by the first of `names` among them."""
    columns = {
        name: (node.asstr("utf-8") if h5py.check_string_dtype(node.dtype) else node)[()]
        for name, node in group.items()
        if node.ndim == 1 and node.dtype.names is None
    }
    for name in names:
        if name in columns:
            index = columns.pop(name)
            return pd.DataFrame(columns, index=index)
    raise InputError(
        f"{path} has no names in {group.name}, only {quote_some(columns) or 'nothing'}. "
        f"Save them as {names[0]!r}."
    )
