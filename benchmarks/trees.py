"""Time GENIE3 and GRNBoost2 beside their peers, on one core, and check that they agree.

Usage: uv run python benchmarks/trees.py

All clocks count CPU time, once compiled. The data are used as published, except in the one row
that normalises the counts, as a benchmark run does.

- GENIE3 has every gene as a regulator. Both sides grow 100 trees for a few evenly spaced targets,
  and the time is given per tree. Ours includes those targets' share of ranking the regulators.
- rustscenic cannot fit only some targets, so GRNBoost2 infers the whole network of up to 200 evenly
  spaced genes. arboreto fits a few of those targets.

Agreement is Pearson's correlation with arboreto's importances, averaged over pairs of seeds. Ours
may fall short of arboreto's agreement with itself by at most 0.05.
"""

import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, mean, median

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.trees.importances import tree_importances
from scintime_bench.algorithms.trees.ranks import rank_regulators
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files

SINGE_FILES = {
    "ESC to endoderm": "data1/X_SCODE_data.mat",
    "retinoic acid": "data2/X_DiffGenesAllCells.mat",
    "bone marrow": "data3/X_BMTF.mat",
}
BEELINE_FILE = "Murali-group/Beeline/inputs/Synthetic/dyn-LL/dyn-LL_2000_0/ExpressionData.csv"
N_FOREST_TREES, N_FOREST_TARGETS = 100, 3
N_BOOSTED_GENES, N_BOOSTED_TARGETS = 200, 12
TOLERANCE = 0.05
PEER = ["uv", "run", "--quiet", "--no-project", "--isolated", "--with", "rustscenic==0.5.1"]
PEER += ["python", str(Path(__file__).with_name("trees_rustscenic.py"))]


def load_datasets() -> dict[str, pd.DataFrame]:
    datasets = {}
    for name, file in SINGE_FILES.items():
        genes = f"gitter-lab/SINGE/{file.split('/')[0]}/gene_list.mat"
        datasets[name] = read_singe_files(fetch(f"gitter-lab/SINGE/{file}"), fetch(genes))[0]
    counts = datasets["retinoic acid"]
    sizes = counts.sum(axis=1)
    datasets["retinoic acid, normalised"] = np.log1p(counts.div(sizes / sizes.median(), axis=0))
    datasets["BEELINE, long linear"] = pd.read_csv(fetch(BEELINE_FILE), index_col=0).T
    return datasets


def spaced(n_genes: int, n_wanted: int) -> np.ndarray:
    return np.unique(np.linspace(0, n_genes - 1, n_wanted).astype(int))


def run_seeds(
    expression: pd.DataFrame, targets: pd.DataFrame, ensemble: str, engine: str, n_trees: int
) -> tuple[float, list[np.ndarray]]:
    """Return the median seconds of a run, and each seed's regulators x targets importances."""
    settings = {"ensemble": ensemble, "engine": engine}
    tree_importances(expression, targets.iloc[:, :1], **settings, n_trees=1, seed=0)
    seconds, answers = [], []
    for seed in range(3 if engine == "numba" else 2):
        start = time.process_time()
        network = tree_importances(expression, targets, **settings, n_trees=n_trees, seed=seed)
        seconds.append(time.process_time() - start)
        answers.append(network.weights)
    return median(seconds), answers


def run_rustscenic(expression: pd.DataFrame) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "expression.npy"), Path(folder, "answer.npz")
        np.save(problem, expression.to_numpy(np.float32))
        one_thread = {"RAYON_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([*PEER, problem, answer], check=True, env=os.environ | one_thread)
        with np.load(answer) as saved:
            return float(saved["seconds"]), saved["weights"]


def correlation(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    return mean(np.corrcoef(one.ravel(), other.ravel())[0, 1] for one, other in pairs)


def check_agreement(name: str, ours: list[np.ndarray], reference: list[np.ndarray]) -> str:
    """Return two cells of the table: our agreement with arboreto, and its own."""
    found = correlation(itertools.product(ours, reference))
    expected = correlation(itertools.combinations(reference, 2))
    if not found >= expected - TOLERANCE:
        raise SystemExit(
            f"{name}: we agree at {found:.3f}, and arboreto's seeds at {expected:.3f}."
        )
    return f"{found:.3f} | {expected:.3f}"


def compare_forests(name: str, expression: pd.DataFrame) -> float:
    """Print one row of the table, and return the speed-up."""
    n_cells, n_genes = expression.shape
    targets = expression.iloc[:, spaced(n_genes, N_FOREST_TARGETS)]
    our_s, ours = run_seeds(expression, targets, "RF", "numba", N_FOREST_TREES)
    peer_s, reference = run_seeds(expression, targets, "RF", "arboreto", N_FOREST_TREES)
    # A whole network ranks the regulators once for all its targets.
    start = time.process_time()
    rank_regulators(expression.to_numpy())
    our_s -= (time.process_time() - start) * (1 - N_FOREST_TARGETS / n_genes)
    to_ms = 1e3 / (N_FOREST_TREES * N_FOREST_TARGETS)
    print(
        f"| {name} | {n_genes:,} | {n_cells:,} | {our_s * to_ms:.3f} | {peer_s * to_ms:.2f} "
        f"| {check_agreement(name, ours, reference)} | {peer_s / our_s:.1f}x |",
        flush=True,
    )
    return peer_s / our_s


def compare_boosting(name: str, expression: pd.DataFrame) -> None:
    """Print one row of the table."""
    expression = expression.iloc[:, spaced(expression.shape[1], N_BOOSTED_GENES)]
    n_genes = expression.shape[1]
    some = spaced(n_genes, N_BOOSTED_TARGETS)
    our_s, ours = run_seeds(expression, expression, "GBM", "numba", 5000)
    arboreto_s, reference = run_seeds(expression, expression.iloc[:, some], "GBM", "arboreto", 5000)
    peer_s, theirs = run_rustscenic(expression)
    print(
        f"| {name} | {n_genes} | {our_s / n_genes * 1e3:.2f} | {peer_s / n_genes * 1e3:.2f} "
        f"| {arboreto_s / len(some) * 1e3:.0f} "
        f"| {check_agreement(name, [weights[:, some] for weights in ours], reference)} "
        f"| {correlation(itertools.product([theirs[:, some]], reference)):.3f} "
        f"| {peer_s / our_s:.1f}x |",
        flush=True,
    )


def main() -> None:
    datasets = load_datasets()
    with threadpool_limits(1):
        print(
            "| GENIE3 | Genes | Cells | Ours, ms per tree | arboreto, ms per tree | Our agreement "
            "| arboreto's own | Speed-up |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        )
        speedups = {name: compare_forests(name, data) for name, data in datasets.items()}
        overall = geometric_mean(speedups[name] for name in SINGE_FILES)
        print(f"| Geometric mean of the first three | | | | | | | {overall:.1f}x |\n")
        print(
            "| GRNBoost2 | Genes | Ours, ms per target | rustscenic | arboreto | Our agreement "
            "| arboreto's own | rustscenic's | Speed-up on rustscenic |\n"
            "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
        )
        for name, data in datasets.items():
            compare_boosting(name, data)


if __name__ == "__main__":
    main()
