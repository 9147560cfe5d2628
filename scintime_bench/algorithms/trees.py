"""Regulator importances from a random forest per target (GENIE3), fitted through arboreto."""

import hashlib
import warnings
from collections.abc import Mapping
from functools import partial
from importlib import import_module

import numpy as np

from scintime_bench.core.errors import require
from scintime_bench.core.parallel import spread


def forest_importances(
    expression: np.ndarray,
    regulators: np.ndarray,
    targets: Mapping[str, int],
    *,
    n_trees: int,
    seed: int,
) -> np.ndarray:
    """Return regulators x targets importances, which sum to 1 for each target that varies.

    `expression` is cells x genes, `regulators` holds column positions, and `targets` maps names to
    them. Each target gets `n_trees` fully grown trees on bootstrap samples, with the square root of
    the number of other regulators as candidates at each split (Huynh-Thu et al. 2010).
    """
    require(n_trees >= 1, f"n_trees={n_trees} must be 1 or more.")
    # Imported late as it loads Dask, but before the threads, which would race to import it.
    import_module("arboreto.core")
    # The trees split on float32, and read one gene at a time.
    predictors = np.asfortranarray(expression[:, regulators], dtype=np.float32)
    tasks = [
        (expression[:, position], regulators != position, _target_seed(seed, gene))
        for gene, position in targets.items()
    ]
    fit = partial(_fit_target, predictors, n_trees)
    # scikit-learn swaps the process's warning filters round every tree, and threads that do so
    # at once can leave the wrong ones behind.
    with warnings.catch_warnings():
        return np.column_stack(list(spread(fit, tasks, unit="targets")))


def _target_seed(seed: int, gene: str) -> int:
    """Seed by name, so that a forest does not depend on its target's position or thread."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{gene}".encode()).digest()[:4])


def _fit_target(
    predictors: np.ndarray, n_trees: int, target: tuple[np.ndarray, np.ndarray, int]
) -> np.ndarray:
    from arboreto import core
    from sklearn import config_context

    response, is_other, seed = target
    importances = np.zeros(len(is_other))
    if is_other.any() and np.ptp(response) > 0:
        settings = core.RF_KWARGS | {"n_estimators": n_trees}
        # The checks would be repeated for every tree, holding the GIL. The setting is per thread.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            forest = core.fit_model("RF", settings, predictors[:, is_other], response, seed=seed)
            importances[is_other] = core.to_feature_importances("RF", settings, forest)
    return importances
