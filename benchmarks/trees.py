"""Time GENIE3 and GRNBoost2 beside their peers, on one core, and check that they agree.

Usage: uv run python benchmarks/trees.py

All clocks count CPU time, once compiled. The data are used as published, except in the rows that
normalise the counts, as a benchmark run does.

- GENIE3 has every gene as a regulator. Both sides grow 1,000 trees for a few evenly spaced targets.
  Ours includes those targets' share of ranking the regulators.
- rustscenic cannot fit only some targets, so GRNBoost2 infers the whole network of up to 200 evenly
  spaced genes. arboreto fits a few of those targets.

Agreement is Pearson's correlation with arboreto's importances, averaged over pairs of seeds. Ours
may fall short of arboreto's agreement with itself by at most 0.05.
"""

import itertools
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean, median

import numpy as np
import pandas as pd
from measurement import Measurement, best_of, mean_of, require_agreement, run_peer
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
NORMALISED = "retinoic acid, normalised"
N_TREES = 1000
N_FOREST_TARGETS = {"ESC to endoderm": 4, "retinoic acid": 2, "bone marrow": 2, NORMALISED: 1}
N_BOOSTED_GENES, N_BOOSTED_TARGETS = 200, 12
TOLERANCE = 0.05


def load_datasets() -> dict[str, pd.DataFrame]:
    datasets = {}
    for name, file in SINGE_FILES.items():
        genes = f"gitter-lab/SINGE/{file.split('/')[0]}/gene_list.mat"
        datasets[name] = read_singe_files(fetch(f"gitter-lab/SINGE/{file}"), fetch(genes))[0]
    counts = datasets["retinoic acid"]
    sizes = counts.sum(axis=1)
    datasets[NORMALISED] = np.log1p(counts.div(sizes / sizes.median(), axis=0))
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
    for seed in range(2):
        start = time.process_time()
        network = tree_importances(expression, targets, **settings, n_trees=n_trees, seed=seed)
        seconds.append(time.process_time() - start)
        answers.append(network.weights)
    return median(seconds), answers


def run_rustscenic(expression: pd.DataFrame) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "expression.npy"), Path(folder, "answer.npz")
        np.save(problem, expression.to_numpy(np.float32))
        run_peer("trees_rustscenic.py", problem, answer, packages=["rustscenic==0.5.1"])
        with np.load(answer) as saved:
            return float(saved["seconds"]), saved["weights"]


def correlation(pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> float:
    return mean(np.corrcoef(one.ravel(), other.ravel())[0, 1] for one, other in pairs)


def check_agreement(work: str, ours: list[np.ndarray], reference: list[np.ndarray]) -> str:
    found = correlation(itertools.product(ours, reference))
    expected = correlation(itertools.combinations(reference, 2))
    evidence = f"r = {found:.3f} with arboreto; {expected:.3f} between its seeds"
    return require_agreement(found >= expected - TOLERANCE, work, evidence)


def compare_forests(name: str, expression: pd.DataFrame) -> Measurement:
    n_genes, n_targets = expression.shape[1], N_FOREST_TARGETS[name]
    targets = expression.iloc[:, spaced(n_genes, n_targets)]
    our_s, ours = run_seeds(expression, targets, "RF", "numba", N_TREES)
    peer_s, reference = run_seeds(expression, targets, "RF", "arboreto", N_TREES)
    # A whole network ranks the regulators once for all its targets.
    our_s -= best_of(lambda: rank_regulators(expression.to_numpy()))[0] * (1 - n_targets / n_genes)
    return Measurement(
        work=f"GENIE3, {N_TREES:,} trees: {name}",
        ours=our_s / n_targets,
        unit="s per target",
        peer="arboreto",
        theirs=peer_s / n_targets,
        target=5,
        agreement=check_agreement(f"GENIE3 on {name}", ours, reference),
    )


def compare_boosting(name: str, expression: pd.DataFrame) -> Measurement:
    expression = expression.iloc[:, spaced(expression.shape[1], N_BOOSTED_GENES)]
    n_genes = expression.shape[1]
    some = spaced(n_genes, N_BOOSTED_TARGETS)
    our_s, ours = run_seeds(expression, expression, "GBM", "numba", 5000)
    _, reference = run_seeds(expression, expression.iloc[:, some], "GBM", "arboreto", 5000)
    peer_s, theirs = run_rustscenic(expression)
    agreement = check_agreement(f"GRNBoost2 on {name}", [one[:, some] for one in ours], reference)
    peer_agreement = correlation(itertools.product([theirs[:, some]], reference))
    return Measurement(
        work=f"GRNBoost2, {n_genes} genes: {name}",
        ours=1e3 * our_s / n_genes,
        unit="ms per target",
        peer="rustscenic",
        theirs=1e3 * peer_s / n_genes,
        target=2,
        agreement=f"{agreement}; rustscenic {peer_agreement:.3f}",
    )


def measure() -> Iterator[Measurement]:
    datasets, forests = load_datasets(), []
    with threadpool_limits(1):
        for name in SINGE_FILES:
            forests.append(compare_forests(name, datasets[name]))
            yield forests[-1]
        yield mean_of(forests, work="GENIE3: geometric mean of those three", target=8)
        yield compare_forests(NORMALISED, datasets[NORMALISED])
        for name, expression in datasets.items():
            yield compare_boosting(name, expression)


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
