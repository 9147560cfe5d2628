"""Fit the curves behind the estimates that users see before a large job, and rewrite their table.

    uv run python benchmarks/cost_curves.py [METHOD ...]

Each method runs on one thread, on simulated counts of several shapes, with its ensemble cut down.
CPU time and traced memory are then fitted to the terms of its known complexity.
"""

import logging
import math
import sys
import time
import tracemalloc

import numpy as np
import pandas as pd
from scipy.optimize import nnls

import scintime_bench as sb
from scintime_bench.engine.estimate import CURVES

SHAPES = [(150, 100), (150, 1000), (150, 2000), (500, 400), (500, 1000), (1500, 100), (1500, 400)]
# A term is the powers of the numbers of cells, regulators and genes.
ENTRIES, PAIRS, PRODUCT = (1, 0, 1), (0, 1, 1), (1, 1, 1)
ALL_PAIRS, ALL_PRODUCT = (0, 0, 2), (1, 0, 2)
PLAIN = [ENTRIES, PAIRS, PRODUCT]
GRANGER = {"replicates": 1, "kernel_widths": [1.0], "lags": [(5, 9)]}
# For each method: the terms of its time, and the hyperparameters that multiply it.
METHODS = {
    "random": ([ENTRIES, PAIRS], {}),
    "variance": ([ENTRIES, PAIRS], {}),
    "pearson": (PLAIN, {}),
    "spearman": (PLAIN, {}),
    "pcnet": (PLAIN, {}),
    "scintime": (PLAIN, {"n_windows": 3}),
    "ppcor": ([ENTRIES, ALL_PRODUCT, (0, 0, 3)], {}),
    "pidc": ([ENTRIES, ALL_PAIRS, ALL_PRODUCT], {}),
    "leap": ([PRODUCT, (2, 1, 1)], {}),
    "sincerities": ([ENTRIES, PAIRS, (0, 0, 3)], {}),
    "scode": ([ENTRIES, PAIRS, (1, 0, 0)], {"n_trials": 100}),
    "jump3": ([ENTRIES, (2, 0, 1)], {"n_trees": 1}),
    "genie3": ([(1, 0.5, 1)], {"n_trees": 10}),
    "grnboost2": ([ENTRIES, PRODUCT], {}),
    "singe": (PLAIN, GRANGER | {"penalties": [0.1, 0.05, 0.02, 0.01, 0]}),
    "onidsc": (PLAIN, GRANGER),
}
# The penalty search samples the same number of genes at any size, so it is left out.
FIXED = {"onidsc": {"penalties": [0.02]}}
# Boosting has no ensemble to cut down, so it skips the widest shape.
MOST_GENES = {"grnboost2": 1000}


def measure(method, dataset, params):
    tracemalloc.start()
    sb.infer(method, dataset, n_threads=1, **params)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    started = time.process_time()
    sb.infer(method, dataset, n_threads=1, **params)
    return time.process_time() - started, peak_bytes


def fit(shapes, values, terms):
    """Fit a constant and the terms, none negative, weighting towards relative error."""
    terms = [(0, 0, 0), *terms]
    design = np.array([[n**a * float(p) ** (b + c) for a, b, c in terms] for n, p in shapes])
    weights = 1 / np.sqrt(values)
    norms = design.max(axis=0)
    coefficients = nnls(design / norms * weights[:, None], values * weights)[0] / norms
    # The constant is start-up, which matters to no job that is worth an estimate.
    return [(term, value) for term, value in zip(terms[1:], coefficients[1:], strict=True) if value]


def fit_method(method, datasets):
    time_terms, scaled = METHODS[method]
    params = scaled | FIXED.get(method, {})
    shapes = [shape for shape in SHAPES if shape[1] <= MOST_GENES.get(method, math.inf)]
    sb.infer(method, datasets[shapes[0]], n_threads=1, **params)
    times, peaks = np.transpose([measure(method, datasets[shape], params) for shape in shapes])
    scale = math.prod(len(value) if isinstance(value, list) else value for value in scaled.values())
    pairs = ALL_PAIRS if method in ("ppcor", "pidc", "sincerities") else PAIRS
    for term, value in fit(shapes, times, time_terms):
        yield method, "cpu_time_s", *term, value / scale, " ".join(scaled)
    for term, value in fit(shapes, peaks, [ENTRIES, pairs]):
        yield method, "memory_bytes", *term, value, ""


def main():
    logging.disable()
    datasets = {(n, p): sb.simulate(n_cells=n, n_genes=p, mean_count=2).dataset for n, p in SHAPES}
    table = pd.read_table(CURVES, keep_default_na=False)
    for method in sys.argv[1:] or METHODS:
        rows = pd.DataFrame(fit_method(method, datasets), columns=table.columns)
        print(rows.to_string(header=False, index=False))
        table = pd.concat([part for part in (table[table["method"] != method], rows) if len(part)])
        table = table.sort_values("method", kind="stable")
        table.to_csv(CURVES, sep="\t", index=False, float_format="%.2g")


if __name__ == "__main__":
    main()
