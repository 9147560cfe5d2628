"""Time scInTime at the size of its largest case study: its networks, and the whole analysis.

    uv run python benchmarks/regulators_scale.py [--only networks|analysis] [--genes N] [--cells N]

The networks are timed by CPU time on one core, from simulated counts to the slopes over ten
windows. sctenifoldpy's `pc_net` is given the residuals of the first and last window, and is charged
ten times the faster of the two. It always z-scores a window, so its slope through those two is
compared with ours at `standardize=true`, for every 20th target.

The analysis is timed by the wall, as a command on an h5ad file with two threads, an empty cache,
one t-SNE seed, no gene sets and no filter. Its memory is the peak of all its processes together.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import psutil
from measurement import Measurement, best_of, require_agreement, run_peer
from scipy import sparse

import scintime_bench as sb
from scintime_bench.algorithms.windows import sliding_windows
from scintime_bench.core.parallel import use_threads
from scintime_bench.core.residuals import pearson_residuals
from scintime_bench.methods import scintime

N_GENES, N_CELLS, MEAN_COUNT = 10_378, 5_369, 1.0
N_WINDOWS, N_COMPONENTS = 10, 5
TARGET_STEP = 20
TOLERANCE = 1e-4
SAMPLING_INTERVAL_S = 0.1


def time_networks(dataset: sb.Dataset) -> Iterator[Measurement]:
    counts = pd.DataFrame(dataset.expression, dataset.cells, dataset.genes, dtype=np.float64)
    pseudotime = dataset.pseudotime.iloc[:, 0]
    infer = partial(scintime.infer, counts, pseudotime, counts.columns, counts)
    ends = sliding_windows(pseudotime.to_numpy(), n_windows=N_WINDOWS)[[0, -1]]
    targets = np.arange(0, counts.shape[1], TARGET_STEP)
    window_s, (first, last) = _run_pc_net(pearson_residuals(counts.to_numpy())[ends], targets)
    early, late = pseudotime.to_numpy()[ends].mean(axis=1)
    expected = (last - first) / (1 - early / late)
    work = f"scInTime's networks and slopes, {counts.shape[1]:,} genes"
    with use_threads(1):
        found = infer(n_windows=2, window_size=ends.shape[1], standardize=True).values[:, targets]
        error = np.abs(found - expected).max() / np.abs(expected).max()
        evidence = f"z-scored slopes differ by {error:.0e} of the largest"
        agreement = require_agreement(error < TOLERANCE, work, evidence)
        ours_s = best_of(infer, n_runs=1)[0]
        alike_s = best_of(partial(infer, standardize=True), n_runs=1)[0]
    yield Measurement(
        work=work,
        ours=ours_s,
        peer="sctenifoldpy's `pc_net` for each window",
        theirs=N_WINDOWS * window_s,
        target=4,
        agreement=agreement,
        note=f"The peer's time is {N_WINDOWS} times one window's. Z-scoring each window as it "
        f"does, we take {alike_s:.0f} s ({N_WINDOWS * window_s / alike_s:.1f}x).",
    )


def _run_pc_net(windows: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "problem.npz"), Path(folder, "answer.npz")
        np.savez(problem, windows=windows, targets=targets, n_components=N_COMPONENTS)
        run_peer("regulators_pc_net.py", problem, answer, packages=["sctenifoldpy==0.5.1"])
        with np.load(answer) as saved:
            return float(saved["seconds"].min()), saved["weights"]


def time_analysis(dataset: sb.Dataset) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        anndata.AnnData(
            sparse.csr_matrix(dataset.expression, dtype=np.float32),
            obs=dataset.pseudotime,
            var=pd.DataFrame(index=dataset.genes),
        ).write_h5ad(Path(folder, "cells.h5ad"))
        command = [sys.executable, "-m", "scintime_bench", "regulators", "cells.h5ad"]
        command += ["--pseudotime", "pseudotime", "n_seeds=1", "quality_control=false"]
        before, start, peak = os.times(), time.perf_counter(), 0
        process = psutil.Popen([*command, "n_threads=2"], cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(SAMPLING_INTERVAL_S)
        elapsed_s, after = time.perf_counter() - start, os.times()
    cpu_time_s = sum(after[2:4]) - sum(before[2:4])
    if process.returncode:
        raise SystemExit("The analysis failed.")
    yield Measurement(
        work=f"`regulators`, {len(dataset.genes):,} genes x {len(dataset.cells):,} cells",
        ours=elapsed_s,
        limit=120,
        peak_gb=peak / 1e9,
        limit_gb=3,
        note=f"Two cores, one t-SNE seed and no gene sets; {cpu_time_s:.0f} s of CPU time.",
    )


PARTS = {"networks": time_networks, "analysis": time_analysis}


def measure(
    n_genes: int = N_GENES, n_cells: int = N_CELLS, only: str | None = None
) -> Iterator[Measurement]:
    dataset = sb.simulate(n_genes=n_genes, n_cells=n_cells, mean_count=MEAN_COUNT).dataset
    for name in [only] if only else PARTS:
        yield from PARTS[name](dataset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--genes", type=int, default=N_GENES)
    parser.add_argument("--cells", type=int, default=N_CELLS)
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    for row in measure(arguments.genes, arguments.cells, arguments.only):
        print(row, flush=True)


if __name__ == "__main__":
    main()
