"""Time ONIDsc on two threads at the sizes of its paper's patient data, with its peak memory.

Usage: uv run python benchmarks/granger_scale.py

The counts are simulated, with 90% zeros. Each size runs in a process of its own: the whole penalty
search, and then some whole members through `infer`, whose wall time is scaled up to the 160 members
of 8 replicates. What `infer` does only once is scaled up with them, so the estimate errs high.
The paper's times are from its authors' hardware. Its networks are not public, so the check is that
a sample of the fits meets the lasso's optimality conditions over all columns.
"""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from granger_solver import first_design
from measurement import Measurement, peak_memory_gb, require_agreement

import scintime_bench as sb
from scintime_bench.algorithms.granger.design import Design
from scintime_bench.algorithms.granger.lasso import fit_lasso
from scintime_bench.algorithms.granger.penalty_search import search_penalty
from scintime_bench.core.parallel import use_threads
from scintime_bench.data.preprocess import log_expression

N_THREADS, N_MEMBERS, N_CHECKED = 2, 160, 8
MEAN_COUNT = 0.12


class Size(NamedTuple):
    n_genes: int
    n_cells: int
    published_h: float
    limit_h: float
    limit_gb: float
    kernel_widths: tuple[float, ...]
    sample: str


SIZES = (
    Size(15_873, 1_022, 287, 2, 8, (0.5, 1, 2, 4), "one whole replicate"),
    Size(22_550, 1_765, 2_421, 6, 12, (1,), "five whole members, one for each lag setting,"),
)


def worst_violation(design: Design, penalty: float) -> float:
    """Return how far the first targets' gradients are from optimal, as a share of the penalty."""
    fitted = fit_lasso(design, [penalty], slice(1))[0][:N_CHECKED].toarray() * design.scales
    n_genes, worst = len(design.responses), 0.0
    for target, slopes in enumerate(fitted):
        kept, used = design.kept[target], np.flatnonzero(slopes)
        residual = design.responses[target, kept] - slopes[used] @ design.columns[used][:, kept]
        residual -= residual.mean()
        for part in np.array_split(np.arange(len(slopes)), 200):
            columns = design.columns[part][:, kept].astype(np.float64)
            deviations = columns.std(axis=1)
            deviations[deviations <= design.floors[part]] = np.inf
            gradients = columns @ residual / deviations / len(residual)
            limits = penalty * n_genes / (n_genes - 1) * (part // design.n_lags != target)
            signs = np.sign(slopes[part])
            excess = np.where(signs, np.abs(gradients - limits * signs), np.abs(gradients) - limits)
            worst = max(worst, excess.max() / penalty)
    return worst


def run(size: Size) -> Measurement:
    sb.infer("onidsc", sb.simulate().dataset, replicates=1)  # Compiles.
    data = sb.simulate(n_genes=size.n_genes, n_cells=size.n_cells, mean_count=MEAN_COUNT).dataset
    start = time.perf_counter()
    with use_threads(N_THREADS):
        penalty = search_penalty(log_expression(data), 0).penalty
    searched = time.perf_counter()
    sample = {"penalties": [penalty], "kernel_widths": size.kernel_widths, "replicates": 1}
    n_run = sb.infer("onidsc", data, n_threads=N_THREADS, **sample).extras["n_members"]
    search_s, members_s = searched - start, time.perf_counter() - searched
    peak_gb = peak_memory_gb()

    expression = log_expression(data)
    violation = worst_violation(first_design(expression, data.pseudotime), penalty)
    work = f"ONIDsc, {size.n_genes:,} genes x {size.n_cells:,} cells, 8 replicates, two threads"
    evidence = f"{N_CHECKED} sampled fits optimal to {violation:.0e} of the penalty"
    return Measurement(
        work=work,
        ours=(search_s + members_s * N_MEMBERS / n_run) / 3600,
        unit="h",
        peer="published",
        theirs=size.published_h,
        limit=size.limit_h,
        peak_gb=peak_gb,
        limit_gb=size.limit_gb,
        agreement=require_agreement(violation <= 0.002, work, evidence),
        note=f"extrapolated from {size.sample} in {members_s:.0f} s, plus the search in "
        f"{search_s:.0f} s; {(expression == 0).to_numpy().mean():.0%} zeros",
    )


def measure() -> Iterator[Measurement]:
    for size in SIZES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield pool.submit(run, size).result()


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
