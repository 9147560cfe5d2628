"""Time each heavy method on two threads against one, by the wall, through `infer`.

Usage: uv run python benchmarks/two_threads.py [METHOD ...]

The clock includes normalising the counts and checking the network. Each size takes a few seconds.
The first row is the machine's own limit: matrix products that share no data.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from measurement import Measurement, require_agreement
from scaling_data import make_counts

import scintime_bench as sb
from scintime_bench.core.parallel import map_threads, use_threads

N_ROUNDS = 3
CASES = {
    "onidsc": (300, 500, {}),
    "singe": (200, 500, {"replicates": 2}),
    "genie3": (100, 500, {"n_trees": 150}),
    "grnboost2": (400, 1000, {}),
    "jump3": (100, 500, {"n_trees": 40}),
    "scode": (600, 2000, {}),
    "sincerities": (1200, 1000, {}),
    "pidc": (1400, 1000, {}),
    "leap": (1200, 1500, {}),
    "scintime": (3000, 2000, {}),
}
"""Genes, cells and hyperparameters."""


def compare(work: str, run: Callable[[int], np.ndarray], target: float | None) -> Measurement:
    seconds, answers = {1: [], 2: []}, {}
    for n_threads in [1, 2] * N_ROUNDS:
        start = time.perf_counter()
        answers[n_threads] = run(n_threads)
        seconds[n_threads].append(time.perf_counter() - start)
    gap = np.abs(answers[1] - answers[2]).max() / np.abs(answers[1]).max()
    evidence = f"differ by {gap:.0e} of the largest" if gap else "identical"
    return Measurement(
        work=f"Two threads: {work}",
        ours=min(seconds[2]),
        peer="one thread",
        theirs=min(seconds[1]),
        target=target,
        agreement=require_agreement(gap < 1e-6, work, evidence),
    )


def multiply(n_threads: int) -> np.ndarray:
    def trace(seed: int) -> float:
        matrix = np.random.default_rng(seed).random((200, 200))
        return sum((matrix @ matrix.T.copy()).trace() for _ in range(100))

    with use_threads(n_threads):
        return np.array(list(map_threads(trace, range(40))))


def infer(method: str, dataset: sb.Dataset, params: dict, n_threads: int) -> np.ndarray:
    return sb.infer(method, dataset, pseudotime="given", n_threads=n_threads, **params).weights


def measure(methods: Iterable[str] = CASES) -> Iterator[Measurement]:
    logging.disable()
    yield compare("the machine's limit", multiply, None)
    for method in methods:
        n_genes, n_cells, params = CASES[method]
        infer(method, make_counts(200, 30, "dense"), params, 1)
        run = partial(infer, method, make_counts(n_cells, n_genes, "dense"), params)
        settings = "".join(f", {name}={value}" for name, value in params.items())
        yield compare(f"`{method}`, {n_genes:,} genes x {n_cells:,} cells{settings}", run, 1.8)


if __name__ == "__main__":
    for row in measure(sys.argv[1:] or CASES):
        print(row, flush=True)
