"""Ridge regression with non-negative coefficients, cross-validated as glmnet does it.

With standardised predictors Z, m rows and the response's standard deviation s, it minimises
||y - mean(y) - Z g||^2 / (2 m) + penalty ||g||^2 / (2 s) over g >= 0.
"""

from typing import NamedTuple

import numpy as np

from scintime_bench.algorithms.ridge_pivoting import solve_path

N_PENALTIES = 100
NULL_SHRINKAGE = 1e-36
"""glmnet fits the first of its own penalties as one so large that only this much is left."""
_ROUNDING = 1e-10


class _Columns(NamedTuple):
    means: np.ndarray
    scales: np.ndarray
    unit: np.ndarray
    """Centred and of length 1, or zero if constant."""


class RidgeProblem:
    """Regressions of several responses on the same predictors, both with observations in rows.

    `permitted` is responses x predictors, and says which predictors each response may use.
    """

    def __init__(self, predictors: np.ndarray, responses: np.ndarray, permitted: np.ndarray):
        self._x, self._y = _standardise(predictors), _standardise(responses)
        self._permitted = permitted
        self._correlations = (self._y.unit.T @ self._x.unit) * permitted
        is_wide = len(predictors) < predictors.shape[1]
        self._gram = np.empty((0, 0)) if is_wide else self._x.unit.T @ self._x.unit
        largest = 1000 * np.abs(self._correlations).max(axis=1) * self._y.scales
        steps = np.geomspace(1, 0.01 if is_wide else 1e-4, N_PENALTIES)
        self.penalties = np.outer(largest, steps)

    def path(self, response: int, penalties: np.ndarray | None = None) -> np.ndarray:
        """Return penalties x predictors coefficients. By default the first is the null fit."""
        correlations, scale = self._correlations[response], self._y.scales[response]
        ridges = (self.penalties[response] if penalties is None else penalties) / scale
        path = np.zeros((len(ridges), len(correlations)))
        if correlations.max() > _ROUNDING and ridges[-1] > _ROUNDING:
            values, permitted = self._y.unit[:, response].copy(), self._permitted[response]
            solve_path(self._x.unit, self._gram, values, correlations, permitted, ridges, path)
            if penalties is None:
                path[0] = NULL_SHRINKAGE * correlations * (correlations > _ROUNDING)
        path *= scale / self._x.scales
        return path

    def predict(self, response: int, row: np.ndarray, penalties: np.ndarray | None) -> np.ndarray:
        """Return the response to one row of predictors, at each penalty."""
        return self._y.means[response] + self.path(response, penalties) @ (row - self._x.means)


def cross_validated_ridge(
    predictors: np.ndarray, responses: np.ndarray, permitted: np.ndarray, *, share_penalties: bool
) -> np.ndarray:
    """Return predictors x responses coefficients, each column at its best leave-one-out penalty.

    With `share_penalties`, every fold is fitted at the full data's penalties. Without, it has its
    own and is interpolated, as in R's cv.glmnet. Ties go to the larger penalty. If the largest
    wins, the coefficients are tiny, but still ordered by covariance over variance.
    """
    full = RidgeProblem(predictors, responses, permitted)
    errors = np.zeros_like(full.penalties)
    for left_out, row in enumerate(predictors):
        kept = np.arange(len(predictors)) != left_out
        fold = RidgeProblem(predictors[kept], responses[kept], permitted)
        for response, penalties in enumerate(full.penalties):
            predicted = fold.predict(response, row, penalties if share_penalties else None)
            if not share_penalties:
                predicted = np.interp(-penalties, -fold.penalties[response], predicted)
            errors[response] += (responses[left_out, response] - predicted) ** 2
    chosen = enumerate(errors.argmin(axis=1))
    return np.column_stack([full.path(response)[best].copy() for response, best in chosen])


def _standardise(values: np.ndarray) -> _Columns:
    means, scales = values.mean(axis=0), values.std(axis=0)
    # Evenly spaced times differ by rounding, which must not pass for variation.
    varies = scales > _ROUNDING * np.abs(means)
    scales = np.where(varies, scales, 1)
    unit = (values - means) * (varies / scales / np.sqrt(len(values)))
    return _Columns(means, scales, np.ascontiguousarray(unit))
