"""Time the Granger lasso beside adelie and R glmnet, per target on one core.

Usage: uv run python benchmarks/granger_solver.py

All are given one member's design matrix, with every gene as a regulator, and all clocks
count CPU time.

- Ours covers all that follows the design, for every target: the low-rank basis, each target's
  column means and deviations, and the fits. It is the best of five runs.
- adelie's covers only its `grpnet` calls, on evenly spaced targets. Selecting a target's rows and
  standardising its columns are left off the clock. It runs under twelve settings of precision,
  path length and tolerance, and the fastest one whose answers agree with ours is reported.
- glmnet's covers only its own call, at its default threshold, with or without a short path.

Answers agree if every target's objective is within 0.1% of ours; glmnet, which stops early, gets
1%. Ours may never be the worse by more than rounding.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measurement import Measurement, best_of, mean_of, require_agreement, run_peer, run_r
from threadpoolctl import threadpool_limits

from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.lasso import fit_lasso
from scintime_bench.algorithms.granger.members import design_member, plan_ensemble
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files

# The file, the penalty, and how many targets a peer is timed on. The data are used as published.
DATASETS = {
    "ESC to endoderm": ("data1/X_SCODE_data.mat", 0.01, 50),
    "retinoic acid": ("data2/X_DiffGenesAllCells.mat", 0.1, 16),
    "bone marrow": ("data3/X_BMTF.mat", 0.01, 6),
}
LAGS, KERNEL_WIDTH = (5, 9), 2.0

Answers = tuple[np.ndarray, np.ndarray]
"""A peer's seconds (n_targets, n_settings) and slopes (n_targets, n_settings, n_columns)."""


def load_data(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the expression and the branches."""
    file = DATASETS[name][0]
    genes = f"gitter-lab/SINGE/{file.split('/')[0]}/gene_list.mat"
    return read_singe_files(fetch(f"gitter-lab/SINGE/{file}"), fetch(genes))[:2]


def first_design(expression: pd.DataFrame, branches: pd.DataFrame) -> Design:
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


def rescale(design: Design, penalty: float) -> float:
    """Return the penalty that glmnet applies when a target's own lags go free."""
    return penalty * design.n_regulators / (design.n_regulators - 1)


def run_adelie(design: Design, targets: np.ndarray, penalty: float, folder: Path) -> Answers:
    problem, answer = folder / "problem.npz", folder / "answer.npz"
    np.savez(
        problem,
        columns=design.columns,
        n_lags=design.n_lags,
        targets=targets,
        kept=design.kept[targets],
        responses=design.responses[targets],
        penalty=rescale(design, penalty),
    )
    run_peer("granger_adelie.py", problem, answer, packages=["adelie==1.1.52"])
    with np.load(answer) as saved:
        return saved["seconds"], saved["slopes"]


def run_glmnet(design: Design, targets: np.ndarray, penalty: float, folder: Path) -> Answers:
    n_columns, n_rows = design.columns.shape
    np.ascontiguousarray(design.columns).tofile(folder / "columns")
    np.where(design.kept[targets], design.responses[targets], np.nan).tofile(folder / "responses")
    targets.astype(np.float64).tofile(folder / "targets")
    run_r("granger_glmnet.R", folder, n_rows, design.n_lags, penalty)
    answer = np.fromfile(folder / "answer").reshape(len(targets), -1, 1 + n_columns)
    return answer[..., 0], answer[..., 1:]


# How to run each peer, by how much its objective may be worse, and the speed-up that we ask for.
PEERS = {"adelie": (run_adelie, 1e-3, 10), "R glmnet": (run_glmnet, 1e-2, None)}


def objective(design: Design, target: int, slopes: np.ndarray, penalty: float) -> float:
    used, kept = np.flatnonzero(slopes), design.kept[target]
    predictors = design.columns[used][:, kept].astype(np.float64)
    residual = design.responses[target, kept] - slopes[used] @ predictors
    sizes = np.abs(slopes[used]) * predictors.std(axis=1)
    return residual.var() / 2 + penalty * sizes[used // design.n_lags != target].sum()


def compare(name: str) -> Iterator[Measurement]:
    """Yield a row for each peer."""
    _, penalty, n_timed = DATASETS[name]
    design, work = first_design(*load_data(name)), f"Granger solver, {name}"
    with threadpool_limits(1):
        our_s, (fitted,) = best_of(lambda: fit_lasso(design, [penalty]), n_runs=5)
    targets = np.linspace(0, fitted.shape[0] - 1, n_timed).astype(int)
    our_slopes, rescaled = fitted[targets].toarray() * design.scales, rescale(design, penalty)
    for peer, (run, allowed, least_speedup) in PEERS.items():
        with tempfile.TemporaryDirectory() as folder:
            seconds, peer_slopes = run(design, targets, penalty, Path(folder))
        objectives = np.array(
            [
                [objective(design, target, slopes, rescaled) for slopes in (ours, *theirs)]
                for target, ours, theirs in zip(targets, our_slopes, peer_slopes, strict=True)
            ]
        )
        gaps = (objectives[:, 1:] - objectives[:, :1]) / np.maximum(objectives[:, :1], 1e-300)
        agrees = gaps.max(axis=0) <= allowed
        best = np.where(agrees, seconds.mean(axis=0), np.inf).argmin()
        evidence = f"its objective is at most {gaps[:, best].max():.0e} above ours"
        yield Measurement(
            work=work,
            ours=1e3 * our_s / fitted.shape[0],
            unit="ms per target",
            peer=peer,
            theirs=1e3 * seconds[:, best].mean(),
            target=least_speedup,
            agreement=require_agreement(agrees[best] and gaps.min() >= -1e-6, work, evidence),
        )


def measure() -> Iterator[Measurement]:
    rows = []
    for name in DATASETS:
        for row in compare(name):
            rows.append(row)
            yield row
    against_adelie = [row for row in rows if row.peer == "adelie"]
    yield mean_of(against_adelie, work="Granger solver, geometric mean", target=25)


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
