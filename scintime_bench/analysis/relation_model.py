"""Fit the chance that each sample has each relation, if the groups do not differ.

The model is logit P(present) = the relation's intercept + the sample's effect + the relation's
slopes x the sample's covariates. `present` and `measured` are (n_relations, n_samples).
"""

import math

import numpy as np
from scipy.special import expit

SAMPLE_RIDGE = 0.1
"""Weak: it is for a sample that has none of the relations."""
SLOPE_RIDGE = 10.0
"""Strong, as a relation has a few dozen samples at most to fit its slopes on."""
_N_ROUNDS = 30
_MAX_ENTRIES = 2**20


def varies(present: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Mark the relations that some samples have and others lack. The rest hold no evidence."""
    return present.any(axis=1) & (measured & ~present).any(axis=1)


def sample_effects(present: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Return what each sample's edge count does to the log odds, fitted with the intercepts.

    The logit of a sample's share of the relations would be too near 0, as some relations are
    common and others rare, and would leave a little of the difference in every one of them.
    """
    rows = np.flatnonzero(varies(present, measured))
    rows = rows[:: max(1, math.ceil(len(rows) * present.shape[1] / _MAX_ENTRIES))]
    present, measured = present[rows], measured[rows]
    intercepts, effects = np.zeros((len(rows), 1)), np.zeros((1, present.shape[1]))
    for _ in range(_N_ROUNDS):
        for own, axis, ridge in ((intercepts, 1, 1e-9), (effects, 0, SAMPLE_RIDGE)):
            chances = expit(intercepts + effects) * measured
            slope = (present - chances).sum(axis=axis, keepdims=True) - ridge * own
            curvature = (chances * (1 - chances)).sum(axis=axis, keepdims=True) + ridge
            own += np.clip(slope / curvature, -1, 1)
    return effects[0] - effects.mean()


def fit_chances(
    present: np.ndarray, measured: np.ndarray, effects: np.ndarray, design: np.ndarray
) -> np.ndarray:
    """Return the fitted chances, 0 where not measured. `design` is ones, and then covariates."""
    size = design.shape[1]
    ridges = np.array([1e-9, *[SLOPE_RIDGE] * (size - 1)])
    products = np.einsum("si,sj->sij", design, design).reshape(len(design), -1)
    weights = np.zeros((len(present), size))
    moving = np.flatnonzero(varies(present, measured))
    for _ in range(_N_ROUNDS):
        chances = expit(weights[moving] @ design.T + effects) * measured[moving]
        slopes = (present[moving] - chances) @ design - ridges * weights[moving]
        curvatures = ((chances * (1 - chances)) @ products).reshape(-1, size, size)
        steps = np.linalg.solve(curvatures + np.diag(ridges), slopes[..., np.newaxis])[..., 0]
        # A whole Newton step can overshoot.
        lengths = np.abs(steps).max(axis=1, keepdims=True)
        weights[moving] += steps / np.maximum(lengths, 1)
        moving = moving[lengths[:, 0] > 1e-7]
    fitted = expit(weights @ design.T + effects) * measured
    return np.where(varies(present, measured)[:, np.newaxis], fitted, present)
