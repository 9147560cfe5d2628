"""Time the Granger lasso beside adelie, per target on one core, and check that they agree.

Usage: uv run python benchmarks/granger_solver.py

Both sides are given one member's design matrix, with every gene as a regulator, and both clocks
count CPU time.

- Ours covers all that follows the design, for every target: the low-rank basis, each target's
  column means and deviations, and the fits. It is the median of three runs, once compiled.
- adelie's covers only its `grpnet` calls, on evenly spaced targets. Selecting a target's rows and
  standardising its columns are left off the clock. It runs under twelve settings of precision,
  path length and tolerance, and the fastest one whose answers agree with ours is reported.

Answers agree if every target's objective is within 0.1% of ours. Ours may never be the worse by
more than rounding.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.ensemble import design_member, plan_ensemble
from scintime_bench.algorithms.granger.lasso import fit_lasso
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files

# The file, the penalty, and how many targets adelie is timed on. The data are used as published.
DATASETS = {
    "ESC to endoderm": ("data1/X_SCODE_data.mat", 0.01, 50),
    "retinoic acid": ("data2/X_DiffGenesAllCells.mat", 0.1, 16),
    "bone marrow": ("data3/X_BMTF.mat", 0.01, 6),
}
LAGS, KERNEL_WIDTH = (5, 9), 2.0
PEER = ["uv", "run", "--quiet", "--no-project", "--isolated", "--python", "3.11"]
PEER += ["--with", "adelie==1.1.52", "python", str(Path(__file__).with_name("granger_adelie.py"))]


def load_design(file: str) -> Design:
    genes = f"gitter-lab/SINGE/{file.split('/')[0]}/gene_list.mat"
    expression, branches, _ = read_singe_files(fetch(f"gitter-lab/SINGE/{file}"), fetch(genes))
    ensemble = plan_ensemble(
        expression,
        branches,
        expression.columns,
        0,
        lags=[LAGS],
        kernel_widths=[KERNEL_WIDTH],
        replicates=1,
        drop_sample_probability=0.2,
        drop_zero_probability=0.2,
    )
    return design_member(ensemble, ensemble.members[0])[0]


def time_ours(design: Design, penalty: float) -> float:
    start = time.process_time()
    fit_lasso(design, [penalty])
    return (time.process_time() - start) / len(design.responses)


def run_peer(design: Design, targets: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """Return seconds (n_targets, n_settings) and slopes (n_targets, n_settings, n_columns)."""
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "problem.npz"), Path(folder, "answer.npz")
        np.savez(
            problem,
            columns=design.columns,
            n_lags=design.n_lags,
            targets=targets,
            kept=design.kept[targets],
            responses=design.responses[targets],
            penalty=penalty,
        )
        one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        subprocess.run([*PEER, problem, answer], check=True, env=os.environ | one_thread)
        with np.load(answer) as saved:
            return saved["seconds"], saved["slopes"]


def objective(design: Design, target: int, slopes: np.ndarray, penalty: float) -> float:
    used, kept = np.flatnonzero(slopes), design.kept[target]
    predictors = design.columns[used][:, kept].astype(np.float64)
    residual = design.responses[target, kept] - slopes[used] @ predictors
    sizes = np.abs(slopes[used]) * predictors.std(axis=1)
    return residual.var() / 2 + penalty * sizes[used // design.n_lags != target].sum()


def compare(name: str, file: str, penalty: float, n_timed: int) -> float:
    """Print one row of the table, and return the speed-up."""
    design = load_design(file)
    n_genes = len(design.responses)
    targets = np.linspace(0, n_genes - 1, n_timed).astype(int)
    our_slopes = fit_lasso(design, [penalty])[0][targets].toarray() * design.scales
    our_s = median(time_ours(design, penalty) for _ in range(3))

    rescaled = penalty * n_genes / (n_genes - 1)
    seconds, peer_slopes = run_peer(design, targets, rescaled)
    objectives = np.array(
        [
            [objective(design, target, slopes, rescaled) for slopes in (ours, *theirs)]
            for target, ours, theirs in zip(targets, our_slopes, peer_slopes, strict=True)
        ]
    )
    gaps = (objectives[:, 1:] - objectives[:, :1]) / np.maximum(objectives[:, :1], 1e-300)
    agrees = gaps.max(axis=0) <= 1e-3
    if gaps.min() < -1e-6 or not agrees.any():
        raise SystemExit(f"{name}: the objectives differ, by {gaps.min():.1e} to {gaps.max():.1e}.")
    best = np.where(agrees, seconds.mean(axis=0), np.inf).argmin()
    peer_s = seconds[:, best].mean()
    print(
        f"| {name} | {n_genes:,} | {design.columns.shape[1]:,} | {penalty} | {our_s * 1e3:.3f} "
        f"| {peer_s * 1e3:.2f} | {gaps[:, best].max():.0e} | {peer_s / our_s:.1f}x |",
        flush=True,
    )
    return peer_s / our_s


def main() -> None:
    print(
        "| Dataset | Genes | Rows | Penalty | Ours, ms per target | adelie, ms per target "
        "| adelie's worst excess objective | Speed-up |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    with threadpool_limits(1):
        speedups = [compare(name, *settings) for name, settings in DATASETS.items()]
    print(f"| Geometric mean | | | | | | | {geometric_mean(speedups):.1f}x |")


if __name__ == "__main__":
    main()
