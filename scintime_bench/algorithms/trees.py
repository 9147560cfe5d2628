"""Regulator importances from a tree ensemble per target, fitted through arboreto."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from arboreto import core
from sklearn import config_context

from scintime_bench.algorithms.seeds import gene_seed
from scintime_bench.core.errors import require
from scintime_bench.core.parallel import spread

SETTINGS = {"RF": core.RF_KWARGS, "GBM": core.SGBM_KWARGS}


def tree_importances(
    predictors: pd.DataFrame,
    targets: pd.DataFrame,
    *,
    ensemble: Literal["RF", "GBM"],
    n_trees: int,
    seed: int,
) -> pd.DataFrame:
    """Return regulators x targets importances, from two cells x genes frames.

    "RF" is GENIE3's random forest, and "GBM" GRNBoost2's boosting, which may stop before
    `n_trees`. No gene predicts itself, and a constant target gets zeros.
    """
    require(n_trees >= 1, f"The number of trees is {n_trees}, but must be 1 or more.")
    # The trees split on float32, and read one gene at a time.
    values = np.asfortranarray(predictors, dtype=np.float32)
    fit = partial(_fit_target, values, ensemble, SETTINGS[ensemble] | {"n_estimators": n_trees})
    tasks = [
        (response.to_numpy(), predictors.columns != gene, gene_seed(seed, gene))
        for gene, response in targets.items()
    ]
    # scikit-learn swaps the process's warning filters round every tree, and threads that do so
    # at once can leave the wrong ones behind.
    with warnings.catch_warnings():
        importances = np.column_stack(list(spread(fit, tasks, unit="targets")))
    return pd.DataFrame(importances, index=predictors.columns, columns=targets.columns, copy=False)


def _fit_target(
    predictors: np.ndarray,
    ensemble: str,
    settings: Mapping[str, Any],
    target: tuple[np.ndarray, np.ndarray, int],
) -> np.ndarray:
    response, is_other, seed = target
    importances = np.zeros(len(is_other))
    if is_other.any() and np.ptp(response) > 0:
        # The checks would be repeated for every tree, holding the GIL. The setting is per thread.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model = core.fit_model(ensemble, settings, predictors[:, is_other], response, seed=seed)
            importances[is_other] = core.to_feature_importances(ensemble, settings, model)
    return importances
