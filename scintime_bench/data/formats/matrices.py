"""Send an expression file or folder to the reader for its format."""

import warnings
import zlib
from pathlib import Path

from scintime_bench.core.errors import InputError, require
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.read import read_annotated_table

HDF5_SUFFIXES = (".h5", ".hdf5", ".h5ad", ".loom")
SUFFIXES = (*HDF5_SUFFIXES, ".csv", ".tsv", ".txt", ".gz", ".xlsx", ".parquet", ".mat", ".mtx")


def is_path(path: Path) -> bool:
    """Tell a path, even a wrong one, from the name of an option or of a column."""
    return path.exists() or len(path.parts) > 1 or path.suffix in (*SUFFIXES, ".py")


def read_matrix(path: Path, *, layer: str | None, genome: str | None, encoding: str) -> Annotated:
    """Read an h5ad, loom or Cell Ranger matrix, or else a table."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not path.is_dir() and suffix not in (*HDF5_SUFFIXES, ".mtx"):
        refuse_unused(path, layer=layer, genome=genome)
        return read_annotated_table(path, encoding=encoding)
    require(path.exists(), f"There is no file {path}. Check the path.")
    require(
        suffix not in HDF5_SUFFIXES or path.suffix != ".gz", f"{path} is gzipped. Unzip it first."
    )
    try:
        # The libraries warn of repeated names and of old files, and both are dealt with here.
        with warnings.catch_warnings(action="ignore"):
            return _read_binary(path, suffix, layer, genome)
    except InputError:
        raise
    except (OSError, EOFError, KeyError, ValueError, zlib.error) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{path} is cut short or damaged ({cause}). Download or save it again."
        ) from error


def refuse_unused(path: Path, **settings: object) -> None:
    """Refuse settings that mean nothing for this file, rather than read something else."""
    for name, value in settings.items():
        require(value is None, f"dataset.{name} does not apply to {path}. Leave it out.")


def _read_binary(path: Path, suffix: str, layer: str | None, genome: str | None) -> Annotated:
    import h5py

    from scintime_bench.data.formats import cell_ranger

    if path.is_dir() or suffix == ".mtx":
        refuse_unused(path, layer=layer)
        matrix = cell_ranger.find_10x_matrix(path, genome=genome) if path.is_dir() else path
        if matrix.parent.name != genome:
            refuse_unused(path, genome=genome)
        return cell_ranger.read_10x_matrix(matrix)
    with h5py.File(path, "r") as file:
        is_anndata, is_loom = "obs" in file, "row_attrs" in file
    if not is_anndata and not is_loom:
        refuse_unused(path, layer=layer)
        return cell_ranger.read_10x_h5(path, genome=genome)
    from scintime_bench.data.formats.h5ad import read_h5ad
    from scintime_bench.data.formats.loom import read_loom

    refuse_unused(path, genome=genome)
    return (read_h5ad if is_anndata else read_loom)(path, layer=layer)
