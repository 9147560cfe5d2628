"""What scaling.py times. A case prepares its input off the clock, and returns the work."""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scaling_data import WRITERS, make_network, make_truth, write_h5ad

import scintime_bench as sb
from scintime_bench.algorithms.granger.penalty_search import search_penalty
from scintime_bench.cli.main import main
from scintime_bench.data.edges import read_network
from scintime_bench.data.preprocess import log_expression
from scintime_bench.data.pseudotime import ORDERINGS

Work = Callable[[], object]

PLAIN = ["random", "variance", "pearson", "spearman", "ppcor", "pcnet", "pidc", "leap"]
PLAIN += ["sincerities", "grnboost2"]
ONE_MEMBER = {"replicates": 1, "kernel_widths": [1.0], "lags": [(5, 9)]}
MULTIPLIERS = {
    **{method: {} for method in PLAIN},
    "scintime": {"n_windows": 10},
    "scode": {"n_trials": 1000},
    "genie3": {"n_trees": 10},
    "jump3": {"n_trees": 1},
    "singe": ONE_MEMBER | {"penalties": [0.1, 0.05, 0.02, 0.01, 0]},
    "onidsc": ONE_MEMBER | {"penalties": [0.02]},
}
"""For each method, the values taken of the hyperparameters that multiply its time."""
SCORINGS = {
    "metrics": {"views": False, "n_permutations": 0},
    "views": {"n_permutations": 0},
    "nulls": {"views": False},
    "protocol=beeline": {"protocol": "beeline"},
    "protocol=singe": {"protocol": "singe"},
}


@dataclass(frozen=True)
class Case:
    prepare: Callable[[sb.Dataset, Path], Work]
    uses_cells: bool = True
    patience: float = 1
    """Multiplies the cap, for work that has no small piece to sample."""


def storage_of(dataset: sb.Dataset) -> str:
    return "dense" if isinstance(dataset.expression, np.ndarray) else "sparse"


def _infer(method: str, dataset: sb.Dataset, folder: Path) -> Work:
    return partial(
        sb.infer, method, dataset, pseudotime="given", n_threads=1, **MULTIPLIERS[method]
    )


def _search(dataset: sb.Dataset, folder: Path) -> Work:
    return partial(search_penalty, log_expression(dataset), 0)


def _order(name: str, dataset: sb.Dataset, folder: Path) -> Work:
    settings = {"column": "day"} if name == "time_points" else {}
    if name == "ccat":
        make_truth(len(dataset.genes)).edges.iloc[:, :2].to_csv(folder / "ppi.csv", index=False)
        settings = {"network": str(folder / "ppi.csv"), "min_common_genes": 3}
    return partial(ORDERINGS[name], dataset, **settings)


def _read(kind: str, dataset: sb.Dataset, folder: Path) -> Work:
    return partial(sb.load_dataset, WRITERS[kind](dataset, folder))


def _network(dataset: sb.Dataset, seed: int = 0) -> sb.Network:
    return make_network(len(dataset.genes), storage_of(dataset), seed)


def _score(view: str, dataset: sb.Dataset, folder: Path) -> Work:
    return partial(sb.score, _network(dataset), make_truth(len(dataset.genes)), **SCORINGS[view])


def _stability(dataset: sb.Dataset, folder: Path) -> Work:
    truth = make_truth(len(dataset.genes))
    return partial(sb.stability, _network(dataset), _network(dataset, 1), truth)


def _write_edges(dataset: sb.Dataset, folder: Path) -> Work:
    return partial(sb.write_network, _network(dataset), folder / "edges.tsv")


def _read_edges(dataset: sb.Dataset, folder: Path) -> Work:
    _write_edges(dataset, folder)()
    return partial(read_network, folder / "edges.tsv")


def _command(*arguments: object) -> None:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as log,
    ):
        if main([str(argument) for argument in arguments]):
            raise RuntimeError(log.getvalue())


def _verb(verb: str, dataset: sb.Dataset, folder: Path) -> Work:
    """Run a verb on files. Inference is Pearson's from 100 regulators, so that the rest shows."""
    truth, regulators = folder / "truth.csv", folder / "regulators.txt"
    make_truth(len(dataset.genes)).edges.to_csv(truth, index=False)
    if verb == "score":
        _write_edges(dataset, folder)()
        return partial(_command, "score", folder / "edges.tsv", truth)
    pd.Series(dataset.genes[:100]).to_csv(regulators, index=False, header=False)
    inputs = [
        write_h5ad(dataset, folder),
        "--regulators",
        regulators,
        "method=pearson",
        "n_threads=1",
    ]
    if verb == "infer":
        return partial(_command, "infer", *inputs, "--output", folder / "edges.tsv")
    run = partial(_command, "run", "--expression", *inputs, "--gold", truth)
    if verb == "run":
        return run
    run()
    return partial(_command, "report")


CASES = {
    **{method: Case(partial(_infer, method)) for method in MULTIPLIERS},
    **{method: Case(partial(_infer, method), patience=4) for method in ("pidc", "singe", "onidsc")},
    # The search runs once, however many members there are.
    "onidsc search": Case(_search, patience=2),
    **{f"pseudotime {name}": Case(partial(_order, name)) for name in ORDERINGS},
    **{f"read {kind}": Case(partial(_read, kind)) for kind in WRITERS},
    "read edges": Case(_read_edges, uses_cells=False),
    "write edges": Case(_write_edges, uses_cells=False),
    **{f"score {view}": Case(partial(_score, view), uses_cells=False) for view in SCORINGS},
    "score stability": Case(_stability, uses_cells=False),
    **{f"verb {verb}": Case(partial(_verb, verb), patience=2) for verb in ("infer", "run")},
    **{
        f"verb {verb}": Case(partial(_verb, verb), uses_cells=False) for verb in ("score", "report")
    },
}
