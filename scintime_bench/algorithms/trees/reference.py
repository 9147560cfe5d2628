"""One target's importances through arboreto, the reference for the numba engine."""

import numpy as np
from arboreto import core
from sklearn import config_context

SETTINGS = {"RF": core.RF_KWARGS, "GBM": core.SGBM_KWARGS}


def arboreto_importances(
    ensemble: str,
    predictors: np.ndarray,
    response: np.ndarray,
    candidates: np.ndarray,
    *,
    n_trees: int,
    seed: int,
) -> np.ndarray:
    """Return an importance for each column of `predictors`, of which `candidates` are used."""
    settings = SETTINGS[ensemble] | {"n_estimators": n_trees}
    importances = np.zeros(predictors.shape[1])
    # The checks would be repeated for every tree, holding the GIL. The setting is per thread.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model = core.fit_model(ensemble, settings, predictors[:, candidates], response, seed=seed)
        importances[candidates] = core.to_feature_importances(ensemble, settings, model)
    return importances
