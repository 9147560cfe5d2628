"""Read one matrix of an h5ad file, leaving its other layers and its graphs on disk."""

from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
from scipy import sparse

from scintime_bench.data.annotated import Annotated, check_layer
from scintime_bench.data.expression import as_annotated, as_floats

VALUES_PER_BLOCK = 1 << 23


def read_h5ad(path: Path, *, layer: str | None = None) -> Annotated:
    """Read X, a layer, or `.raw` as the layer "raw", with `obs` and `var`."""
    with h5py.File(path, "r") as file:
        # Before anndata 0.7 the tables were record arrays, which only its whole-file reader takes.
        if not isinstance(file["obs"], h5py.Group):
            return as_annotated(anndata.read_h5ad(path), str(path), layer=layer)
        keys = {"raw": "raw/X"} if "raw/X" in file else {}
        keys |= {name: f"layers/{name}" for name in file.get("layers", ())}
        has_main = "X" in file and file["X"].attrs.get("encoding-type") != "null"
        check_layer(layer, keys, str(path), has_main=has_main)
        key = "X" if layer is None else keys[layer]
        cells = anndata.io.read_elem(file["obs"])
        genes = anndata.io.read_elem(file["raw/var" if key == "raw/X" else "var"])
        return Annotated(_read_matrix(file[key]), cells, genes)


def _read_matrix(node: h5py.Group | h5py.Dataset) -> Any:
    """Read a sparse matrix straight into its final types, as a second copy may not fit."""
    layout = node.attrs.get("encoding-type")
    if layout not in ("csr_matrix", "csc_matrix"):
        return as_floats(anndata.io.read_elem(node))
    value_type = np.float64 if node["data"].dtype == np.float64 else np.float32
    index_type = np.int32 if len(node["data"]) < 2**31 else np.int64
    if layout == "csc_matrix":
        arrays = _regroup_by_cell(node, value_type, index_type)
    else:
        types = {"data": value_type, "indices": index_type, "indptr": index_type}
        arrays = tuple(node[name].astype(dtype)[()] for name, dtype in types.items())
    return sparse.csr_array(arrays, shape=tuple(node.attrs["shape"]))


def _regroup_by_cell(
    node: h5py.Group, value_type: type, index_type: type
) -> tuple[np.ndarray, ...]:
    """Return the CSR arrays of a CSC matrix, which is read a few genes at a time."""
    (n_cells, n_genes), n_values = node.attrs["shape"], len(node["data"])
    starts: np.ndarray = np.zeros(n_cells + 1, index_type)
    for start in range(0, n_values, VALUES_PER_BLOCK):
        cells = node["indices"][start : start + VALUES_PER_BLOCK].astype(np.intp)
        starts[1:] += np.bincount(cells, minlength=n_cells).cumsum()
    values: np.ndarray = np.empty(n_values, value_type)
    genes: np.ndarray = np.empty(n_values, index_type)
    stored, next_free = anndata.io.sparse_dataset(node), starts[:-1].copy()
    step = max(1, VALUES_PER_BLOCK * int(n_genes) // max(n_values, 1))
    for start in range(0, n_genes, step):
        block = stored[:, start : min(start + step, n_genes)].tocsr()
        lengths = np.diff(block.indptr)
        places = np.repeat(next_free - block.indptr[:-1], lengths) + np.arange(block.nnz)
        values[places], genes[places] = block.data, block.indices + start
        next_free += lengths
    return values, genes, starts
