"""Regulator importances from a tree ensemble per target."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from scintime_bench.algorithms.seeds import gene_seed
from scintime_bench.algorithms.totals import set_column
from scintime_bench.algorithms.trees.boosting import boosting_importances
from scintime_bench.algorithms.trees.forest import forest_importances
from scintime_bench.algorithms.trees.ranks import rank_regulators
from scintime_bench.core.errors import require
from scintime_bench.core.network import Network
from scintime_bench.core.parallel import accumulate

ENSEMBLES: dict[str, Callable[..., np.ndarray]] = {
    "RF": forest_importances,
    "GBM": boosting_importances,
    "paired GBM": partial(boosting_importances, paired=True),
}


def tree_importances(
    predictors: pd.DataFrame,
    targets: pd.DataFrame,
    *,
    ensemble: Literal["RF", "GBM", "paired GBM"],
    engine: Literal["numba", "arboreto"],
    n_trees: int,
    seed: int,
) -> Network:
    """Return regulators x targets importances, from two cells x genes frames.

    "RF" is GENIE3's random forest, and "GBM" GRNBoost2's boosting, which may stop before
    `n_trees`. No gene predicts itself, and a constant target gets zeros.
    """
    require(n_trees >= 1, f"The number of trees is {n_trees}, but must be 1 or more.")
    require(engine in ("numba", "arboreto"), f"engine={engine} must be numba or arboreto.")
    if engine == "numba":
        fit = partial(ENSEMBLES[ensemble], rank_regulators(predictors.to_numpy()))
    else:
        require(ensemble != "paired GBM", "paired_stop=true needs engine=numba.")
        # arboreto imports Dask, which is slow.
        from scintime_bench.algorithms.trees.reference import arboreto_importances

        # The trees split on float32, and read one gene at a time.
        fit = partial(arboreto_importances, ensemble, np.asfortranarray(predictors, np.float32))
    n_regulators = predictors.shape[1]
    own_rows = predictors.columns.get_indexer(targets.columns)
    seeds = (gene_seed(seed, gene) for gene in targets.columns)
    tasks = list(zip(targets.to_numpy(np.float64).T, own_rows, seeds, strict=True))
    importances = np.zeros((n_regulators, len(tasks)))
    # scikit-learn swaps the process's warning filters round every tree, and threads that do so
    # at once can leave the wrong ones behind.
    with warnings.catch_warnings():
        fit_target = partial(_fit_target, fit, n_regulators, n_trees)
        accumulate(fit_target, tasks, importances, set_column, unit="targets")
    return Network(importances, predictors.columns, targets.columns, {"engine": engine})


def _fit_target(
    fit: Callable[..., np.ndarray],
    n_regulators: int,
    n_trees: int,
    target: tuple[np.ndarray, int, int],
) -> np.ndarray:
    response, own_row, seed = target
    others = np.flatnonzero(np.arange(n_regulators) != own_row)
    if len(others) == 0 or np.ptp(response) == 0:
        return np.zeros(n_regulators)
    return fit(response, others, n_trees=n_trees, seed=seed)
