"""Read SINGE's input files, saved as MATLAB 5 or as MATLAB 7.3 (HDF5)."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.errors import InputError, require

if TYPE_CHECKING:
    import h5py


def read_singe_files(
    expression: Path, genes: Path
) -> tuple[pd.DataFrame, pd.DataFrame, list[str] | None]:
    """Return cells x genes expression, cells x branches pseudotime, and any regulators.

    `expression` holds `X` (genes x cells), `ptime`, and optionally `branches` (cells x branches,
    0 or 1) and `regix` (gene numbers from 1). `genes` holds `gene_list`. Cells have no names in
    these files, and get ones that sort in file order.
    """
    variables = _load(expression, required=("X", "ptime"), optional=("branches", "regix"))
    gene_list = _load(genes, required=("gene_list",))["gene_list"]
    names = [str(np.squeeze(name)).strip() for name in gene_list.ravel()]
    times = variables["ptime"].ravel().astype(np.float64)
    matrix = variables["X"]
    require(
        matrix.shape == (len(names), len(times)),
        f"{expression}: X has shape {matrix.shape}, but there are {len(names):,} genes in {genes} "
        f"and {len(times):,} values in ptime. X must be genes x cells.",
    )
    width = len(str(len(times)))
    cells = pd.Index([f"cell_{number:0{width}}" for number in range(1, len(times) + 1)])
    return (
        pd.DataFrame(matrix.T, index=cells, columns=names, dtype=np.float64),
        _pseudotime(times, variables.get("branches"), expression).set_axis(cells),
        _regulators(variables["regix"], names, expression) if "regix" in variables else None,
    )


def _pseudotime(times: np.ndarray, branches: np.ndarray | None, path: Path) -> pd.DataFrame:
    if branches is None:
        return pd.DataFrame({"pseudotime": times})
    require(
        len(branches) == len(times),
        f"{path}: branches has {len(branches):,} rows for {len(times):,} cells. "
        "It must be cells x branches.",
    )
    names = [f"branch_{number}" for number in range(1, branches.shape[1] + 1)]
    return pd.DataFrame(np.where(branches != 0, times[:, np.newaxis], np.nan), columns=names)


def _regulators(numbers: np.ndarray, genes: list[str], path: Path) -> list[str]:
    require(
        np.isin(numbers, np.arange(1, len(genes) + 1)).all(),
        f"{path}: regix must hold gene numbers from 1 to {len(genes):,}.",
    )
    return [genes[int(number) - 1] for number in numbers.ravel()]


def _load(
    path: Path, *, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, np.ndarray]:
    """Return the named variables as dense arrays, in MATLAB's orientation."""
    import h5py
    from scipy.io.matlab import MatReadError, loadmat

    require(Path(path).is_file(), f"There is no file {path}. Check the path.")
    wanted = required + optional
    try:
        if h5py.is_hdf5(path):
            with h5py.File(path, "r") as file:
                found = {name: _from_hdf5(file[name]) for name in wanted if name in file}
        else:
            found = loadmat(path, variable_names=wanted, spmatrix=False)
    except (MatReadError, OSError, ValueError, IndexError) as error:
        raise InputError(f"{path} is not a whole MATLAB file ({error}). Save it again.") from error
    for name in required:
        require(name in found, f"{path} has no variable {name!r}. Save it under that name.")
    return {
        name: value if isinstance(value, np.ndarray) else value.toarray()
        for name, value in found.items()
        if name in wanted
    }


def _from_hdf5(node: "h5py.Group | h5py.Dataset") -> np.ndarray | sparse.csc_array:
    if "MATLAB_sparse" in node.attrs:
        shape = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
        return sparse.csc_array((node["data"][()], node["ir"][()], node["jc"][()]), shape=shape)
    if node.attrs.get("MATLAB_class") == b"cell":
        texts = [node.file[reference][()] for reference in node[()].ravel()]
        return np.array([text.tobytes().decode("utf-16-le") for text in texts])
    # MATLAB stores columns first, so HDF5 sees every matrix transposed.
    return node[()].T
