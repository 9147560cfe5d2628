"""Read the count matrices of 10x Genomics' Cell Ranger: a folder, or one HDF5 file."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import h5py
import pandas as pd

from scintime_bench.core.errors import quote_some, require
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.expression import as_annotated, as_floats

FILTERED_FOLDERS = ("filtered_feature_bc_matrix", "filtered_gene_bc_matrices")


def read_10x_h5(path: Path, *, genome: str | None = None) -> Annotated:
    """Read one genome of a file from Cell Ranger 2, or from 3 and later."""
    import scanpy

    with h5py.File(path, "r") as file:
        groups = [name for name in file if f"{name}/barcodes" in file]
    require(
        groups,
        f"{path} is HDF5, but not a Cell Ranger matrix, h5ad or loom. Convert it to one of those.",
    )
    if groups != ["matrix"]:
        chosen = _choose_genome(groups, genome, path)
        return as_annotated(scanpy.read_10x_h5(path, genome=chosen), str(path))
    data = as_annotated(scanpy.read_10x_h5(path, gex_only=False), str(path))
    genomes = [name for name in dict.fromkeys(data.genes.get("genome", ())) if name]
    if len(genomes) < 2 and genome is None:
        return data
    chosen = _choose_genome(genomes, genome, path)
    data = data.keep_genes((data.genes["genome"] == chosen).to_numpy(bool))

    # With several genomes, names read `mm10___Sox2`.
    def strip(name: str) -> str:
        return name.removeprefix(f"{chosen}_").lstrip("_")

    genes = data.genes.assign(gene_ids=data.genes["gene_ids"].map(strip)).rename(index=strip)
    return replace(data, genes=genes)


def find_10x_matrix(folder: Path, *, genome: str | None = None) -> Path:
    """Return the matrix file in a folder, in its filtered subfolder, or in a genome's."""
    folder = next((folder / name for name in FILTERED_FOLDERS if (folder / name).is_dir()), folder)
    found = _matrices(folder)
    inner = {path.name: path for path in sorted(folder.iterdir()) if _matrices(path)}
    if inner and not found:
        found = _matrices(inner[_choose_genome(list(inner), genome, folder)])
    require(
        found,
        f"{folder} has neither BEELINE's ExpressionData.csv nor Cell Ranger's matrix.mtx. "
        "Name the expression file itself.",
    )
    require(
        len({path.name.removesuffix(".gz") for path in found}) == 1,
        f"{folder} has several matrices: {quote_some(path.name for path in found)}. Name one.",
    )
    return found[0]


def read_10x_matrix(path: Path) -> Annotated:
    """Read a matrix.mtx with the barcodes and the genes or features beside it, gzipped or not."""
    from anndata.io import read_mtx

    # scanpy's reader would lose a gene called NA, and refuses STARsolo's unzipped features.tsv.
    cells, genes = _read_beside(path, "barcodes"), _read_beside(path, "features", "genes")
    matrix = read_mtx(path).X.T
    require(
        matrix.shape == (len(cells), len(genes)),
        f"{path} has {matrix.shape[1]:,} rows and {matrix.shape[0]:,} columns, but beside it are "
        f"{len(genes):,} genes and {len(cells):,} barcodes. Use the three files of one run.",
    )
    names = genes[1 if 1 in genes else 0].to_numpy()
    annotations = genes.rename(columns={0: "gene_ids", 2: "feature_types"}).set_axis(names)
    return Annotated(
        as_floats(matrix),
        pd.DataFrame(index=cells[0].to_numpy()),
        annotations.filter(["gene_ids", "feature_types"]),
    )


def _matrices(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*matrix.mtx"), *folder.glob("*matrix.mtx.gz")])


def _read_beside(matrix: Path, *stems: str) -> pd.DataFrame:
    # GEO puts the sample's name before each file's.
    prefix = matrix.name.rpartition("matrix.mtx")[0]
    names = [f"{prefix}{stem}.tsv{suffix}" for stem in stems for suffix in ("", ".gz")]
    found = [path for path in map(matrix.with_name, names) if path.is_file()]
    require(found, f"There is no {names[0]} beside {matrix}. Put it there, gzipped or not.")
    return pd.read_csv(
        found[0], sep="\t", header=None, dtype=str, na_filter=False, quoting=csv.QUOTE_NONE
    )


def _choose_genome(genomes: Sequence[str], genome: str | None, path: Path) -> str:
    problem = "holds several genomes" if genome is None else f"has no genome {genome!r}"
    require(
        len(genomes) == 1 if genome is None else genome in genomes,
        f"{path} {problem}. Set dataset.genome to one of {quote_some(genomes, limit=30)}.",
    )
    return genome or genomes[0]
