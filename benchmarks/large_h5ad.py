"""Measure the peak memory and time of choosing 1,000 genes from a large sparse h5ad file.

    python benchmarks/large_h5ad.py [--cells 200000] [--genes 25000] [--genes-per-cell 2000]

The file, about 3.2 GB by default, is built in a temporary folder. Like real ones, it has
mitochondrial genes and repeated symbols. A fresh process loads it, with cell and gene filters.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import optimize, sparse

import scintime_bench as sb

CELLS_PER_BLOCK = 2_000
SETTINGS = {"min_umis": 1_000, "max_mito_share": 0.2, "min_cells": 3, "n_variable_genes": 1_000}


def build(path: Path, n_cells: int, n_genes: int, genes_per_cell: int) -> int:
    """Write Poisson counts with log-normal gene means and cell sizes; return how many are not 0."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(0, 2, n_genes)
    means *= optimize.brentq(lambda scale: -np.expm1(-scale * means).sum() - genes_per_cell, 0, 99)
    symbols = [f"MT-{gene}" if gene < 13 else f"G{gene}" for gene in range(n_genes)]
    symbols[-10:] = symbols[-20:-10]
    genes = pd.DataFrame({"gene_symbols": symbols}, [f"ENSG{gene:011}" for gene in range(n_genes)])
    cells = pd.DataFrame(index=[f"cell{cell}" for cell in range(n_cells)])
    anndata.AnnData(obs=cells, var=genes).write_h5ad(path)
    sizes = rng.lognormal(0, 0.3, (CELLS_PER_BLOCK, 1))
    block = sparse.csr_matrix(rng.poisson(sizes * means), dtype=np.float32)
    with h5py.File(path, "r+") as file:
        file.pop("X", None)
        anndata.io.write_elem(file, "X", block[:n_cells])
        stored = anndata.io.sparse_dataset(file["X"])
        # Drawing every cell afresh would take minutes, and changes neither memory nor time.
        for start in range(CELLS_PER_BLOCK, n_cells, CELLS_PER_BLOCK):
            stored.append(block[rng.permutation(CELLS_PER_BLOCK)[: n_cells - start]])
        return len(file["X/data"])


def load(path: Path) -> str:
    start = time.perf_counter()
    dataset = sb.load_dataset(path, **SETTINGS)
    elapsed_s = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_gb = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{dataset}: peak memory {peak_gb:.2f} GB, {elapsed_s:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cells", type=int, default=200_000)
    parser.add_argument("--genes", type=int, default=25_000)
    parser.add_argument("--genes-per-cell", type=int, default=2_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.h5ad"
        n_values = build(path, arguments.cells, arguments.genes, arguments.genes_per_cell)
        print(
            f"{arguments.cells:,} cells x {arguments.genes:,} genes, "
            f"{n_values / arguments.cells:,.0f} genes a cell, {path.stat().st_size / 1e9:.2f} GB"
        )
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(load, path).result())


if __name__ == "__main__":
    main()
