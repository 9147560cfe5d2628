"""Counts of any size along one trajectory, a truth, a network, and files that hold them."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import io, sparse

import scintime_bench as sb

CELLS_PER_BLOCK = 500
TRUE_EDGES_PER_GENE = 5
SPARSE_EDGES_PER_GENE = 100


def make_counts(n_cells: int, n_genes: int, storage: str, seed: int = 0) -> sb.Dataset:
    """Draw Poisson counts of waves along pseudotime: a quarter zeros if dense, 90% if sparse.

    The simulator would take longer than most of what is timed.
    """
    rng = np.random.default_rng([seed, n_cells, n_genes])
    times = rng.random(n_cells)
    angles = np.outer(times, [2, 5, 9])
    waves = np.hstack([np.sin(angles), np.cos(angles)])
    loadings = rng.normal(0, 0.4, (6, n_genes))
    levels = rng.normal(-2.7 if storage == "sparse" else 0.6, 0.6, n_genes)
    pack = sparse.csr_array if storage == "sparse" else np.asarray
    blocks = [
        pack(rng.poisson(np.exp(levels + rows @ loadings)).astype(np.float32))
        for rows in np.array_split(waves, -(-n_cells // CELLS_PER_BLOCK))
    ]
    counts = sparse.vstack(blocks, format="csr") if storage == "sparse" else np.vstack(blocks)
    cells = pd.Index([f"cell{cell:06}" for cell in range(n_cells)])
    genes = gene_names(n_genes)
    return sb.Dataset(
        "waves",
        counts,
        cells,
        genes,
        is_counts=True,
        pseudotime=pd.DataFrame({"time": times}, index=cells),
        markers=tuple(genes[:10]),
        metadata=pd.DataFrame({"day": (8 * times).round()}, index=cells),
    )


def gene_names(n_genes: int) -> pd.Index:
    return pd.Index([f"G{gene:05}" for gene in range(n_genes)])


def make_truth(n_genes: int, seed: int = 0) -> sb.GoldStandard:
    """Draw a complete gold standard, so that every ordered pair is a candidate."""
    rng, genes = np.random.default_rng([seed, 1]), gene_names(n_genes)
    ends = genes.to_numpy()[rng.integers(n_genes, size=(TRUE_EDGES_PER_GENE * n_genes, 2))]
    edges = pd.DataFrame(ends, columns=["regulator", "target"]).drop_duplicates()
    edges = edges.query("regulator != target").assign(sign=1)
    return sb.GoldStandard("truth", edges, complete=True, genes=genes)


def make_network(n_genes: int, storage: str, seed: int = 0) -> sb.Network:
    """Draw signed weights for all pairs, or if sparse for about 100 targets of each regulator."""
    rng, genes = np.random.default_rng([seed, 2]), gene_names(n_genes)
    if storage == "dense":
        return sb.Network(rng.standard_normal((n_genes, n_genes), np.float32), genes, genes)
    density = min(0.1, SPARSE_EDGES_PER_GENE / n_genes)
    weights = sparse.random_array((n_genes, n_genes), density=density, rng=rng, format="csr")
    return sb.Network(weights, genes, genes)


def write_h5ad(dataset: sb.Dataset, folder: Path) -> Path:
    cells, genes = (pd.DataFrame(index=names) for names in (dataset.cells, dataset.genes))
    anndata.AnnData(dataset.expression, cells, genes).write_h5ad(folder / "counts.h5ad")
    return folder / "counts.h5ad"


def write_csv(dataset: sb.Dataset, folder: Path) -> Path:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(_gene_rows(dataset), folder / "counts.csv", options)
    return folder / "counts.csv"


def write_parquet(dataset: sb.Dataset, folder: Path) -> Path:
    _gene_rows(dataset).to_pandas().to_parquet(folder / "counts.parquet", index=False)
    return folder / "counts.parquet"


def write_loom(dataset: sb.Dataset, folder: Path) -> Path:
    with h5py.File(folder / "counts.loom", "w") as file:
        file.create_dataset("matrix", data=_dense(dataset).T, chunks=(50, 50))
        file["col_attrs/CellID"], file["row_attrs/Gene"] = list(dataset.cells), list(dataset.genes)
    return folder / "counts.loom"


def write_mtx(dataset: sb.Dataset, folder: Path) -> Path:
    """Write a folder as Cell Ranger 2 does."""
    io.mmwrite(folder / "matrix.mtx", sparse.coo_array(dataset.expression.T, dtype=np.int32))
    (folder / "barcodes.tsv").write_text("".join(f"{cell}\n" for cell in dataset.cells))
    (folder / "genes.tsv").write_text("".join(f"id{gene}\t{gene}\n" for gene in dataset.genes))
    return folder


def write_10x_h5(dataset: sb.Dataset, folder: Path) -> Path:
    """Write a file as Cell Ranger 2 does."""
    counts = sparse.csr_array(dataset.expression, dtype=np.int32)
    with h5py.File(folder / "counts.h5", "w") as file:
        genome = file.create_group("genome")
        for name in ("data", "indices", "indptr"):
            genome[name] = getattr(counts, name)
        genome["shape"], genome["barcodes"] = counts.shape[::-1], np.array(dataset.cells, "S")
        genome["genes"] = np.array("id" + dataset.genes, "S")
        genome["gene_names"] = np.array(dataset.genes, "S")
    return folder / "counts.h5"


WRITERS = {
    "csv": write_csv,
    "parquet": write_parquet,
    "h5ad": write_h5ad,
    "loom": write_loom,
    "mtx": write_mtx,
    "10x_h5": write_10x_h5,
}


def _dense(dataset: sb.Dataset) -> np.ndarray:
    counts = dataset.expression
    return counts if isinstance(counts, np.ndarray) else counts.toarray()


def _gene_rows(dataset: sb.Dataset) -> pa.Table:
    columns = [pa.array(list(dataset.genes)), *_dense(dataset).astype(np.int32)]
    return pa.table(columns, names=["gene", *dataset.cells])
