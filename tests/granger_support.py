"""Data, and the Granger formulas written out directly, for the tests to compare against."""

import numpy as np
import pandas as pd

from scintime_bench.algorithms.granger.design import build_design
from scintime_bench.data.matlab import read_singe_files


def read_public(public_data, folder, name):
    """Return expression, branches and regulators of one of SINGE's files."""
    root = public_data / "gitter-lab" / "SINGE" / folder
    expression, branches, regulators = read_singe_files(root / name, root / "gene_list.mat")
    return expression, branches, expression.columns if regulators is None else pd.Index(regulators)


def trajectory(seed, *, n_genes=12, n_cells=150, zeros=0.0, times=None):
    """Return genes x cells noisy waves, a mask, and sorted times up to 100."""
    rng = np.random.default_rng(seed)
    times = np.sort(rng.random(n_cells) if times is None else times)
    times = 100 * times / times[-1]
    periods, phases = rng.uniform(3, 25, (n_genes, 1)), rng.uniform(0, 7, (n_genes, 1))
    values = np.abs(
        2 + np.sin(times / periods + phases) + rng.normal(0, 0.4, (n_genes, len(times)))
    )
    values *= rng.random(values.shape) >= zeros
    return values, rng.random(values.shape) >= 0.25, times


def make_design(values, mask, times, *, n_regulators=None, step=5, n_lags=4, width=2):
    n_regulators = n_regulators or len(values)
    return build_design(
        values, mask, times, n_regulators=n_regulators, step=step, n_lags=n_lags, width=width
    )


def exact_columns(values, mask, times, *, step=5, n_lags=4, width=2):
    """Return the (n_genes * n_lags, n_rows) kernel means, with every query against every cell."""
    queries = times[times > step * n_lags] - step * np.arange(1, n_lags + 1)[:, np.newaxis]
    exponents = -((queries[..., np.newaxis] - times) ** 2) / width
    columns = np.zeros((len(values), *queries.shape))
    for gene, kept in enumerate(mask):
        if kept.any():
            # Shifting the exponents changes no ratio, and nothing underflows.
            own = exponents[..., kept]
            weights = np.exp(own - own.max(axis=-1, keepdims=True))
            columns[gene] = weights @ values[gene, kept] / weights.sum(axis=-1)
    return columns.reshape(-1, queries.shape[1])


def regression(design, columns, target):
    """Return a target's column numbers, which are its own, their kept rows, and the response."""
    genes = np.arange(len(columns)) // design.n_lags
    used = np.flatnonzero((genes < design.n_regulators) | (genes == target))
    kept = design.kept[target]
    return used, genes[used] == target, columns[used][:, kept].T, design.responses[target, kept]
