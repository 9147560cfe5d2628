"""Holm's correction for testing many pairs."""

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05


def holm(p_values: ArrayLike) -> np.ndarray:
    """Return adjusted p-values. NaN stands for no test: it stays, and is not counted."""
    adjusted = np.array(p_values, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    scaled = adjusted[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
