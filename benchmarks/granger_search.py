"""Time ONIDsc's penalty search beside R's cv.glmnet, per gene on one core.

Usage: uv run python benchmarks/granger_search.py

Ours is the whole search over its sample of genes. cv.glmnet runs at its defaults, with the same
folds, on evenly spaced genes of that sample, and only its own call is timed. It follows every path
to the end, where ours stops once the error has turned upwards; both must find the same minimum.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from granger_solver import load_data
from measurement import Measurement, best_of, require_agreement, run_r

from scintime_bench.algorithms.granger.penalty_search import search_penalty
from scintime_bench.core.parallel import use_threads

N_TIMED = {"ESC to endoderm": 25, "retinoic acid": 6}
PENALTIES = ["best_penalty", "one_se_penalty"]


def run_cv_glmnet(expression: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        problem, answer = Path(folder, "expression.tsv"), Path(folder, "answer.tsv")
        ordered = expression[[*genes, *expression.columns.difference(genes)]]
        ordered.to_csv(problem, sep="\t", index=False)
        run_r("granger_cv_glmnet.R", problem, len(genes), answer)
        return pd.read_table(answer).set_axis(genes)


def compare(name: str, n_timed: int) -> Measurement:
    expression, _ = load_data(name)
    with use_threads(1):
        seconds, search = best_of(lambda: search_penalty(expression, 0), n_runs=2)
    ours = search.genes.set_index("gene").assign(error=search.curves.groupby("gene")["error"].min())
    genes = ours.index[np.linspace(0, len(ours) - 1, n_timed).astype(int)]
    theirs = run_cv_glmnet(expression, genes)
    gaps = (ours.loc[genes] / theirs[ours.columns] - 1).abs()
    error_gap, penalty_gap = gaps["error"].max(), gaps[PENALTIES].median().max()
    work = f"Penalty search, {name}"
    evidence = f"least errors within {error_gap:.1%}, median penalties within {penalty_gap:.1%}"
    return Measurement(
        work=work,
        ours=1e3 * seconds / len(ours),
        unit="ms per gene",
        peer="R cv.glmnet",
        theirs=1e3 * theirs["seconds"].mean(),
        target=20,
        agreement=require_agreement(error_gap <= 0.02 and penalty_gap < 0.1, work, evidence),
    )


def measure() -> Iterator[Measurement]:
    for name, n_timed in N_TIMED.items():
        yield compare(name, n_timed)


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
