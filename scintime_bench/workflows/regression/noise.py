"""How far a mean score may move by chance between two runs of a sweep."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

FALSE_ALARM_RATE = 0.005
"""The chance that an unchanged sweep fails, over all its rows and metrics together."""
ROUNDING = 0.002
"""The least tolerance. Another CPU's rounding can swap edges that are nearly tied."""
LARGEST_ROUNDING_SHARE = 0.05
"""Of a score so small that `ROUNDING` would excuse a real drop."""
COLLAPSE = 0.05
"""The least tolerance from the recorded spread alone, which knows nothing of a rare bad seed."""
MIN_SEEDS = 3
"""Fewer seeds give a tolerance so wide that no drop would fail."""


def noise_tolerance(
    recorded: Sequence[float],
    now: Sequence[float],
    *,
    paired: bool,
    n_comparisons: int,
    step: float = 0,
    overlapping: bool = False,
) -> float:
    """Return the largest drop of the mean that one-sided t tests put down to the seeds.

    Each test sees a fault that the others miss, and Bonferroni's rule shares the false alarms
    among them and the `n_comparisons`:

    - The spread of both runs, pooled, has the most degrees of freedom.
    - The recorded spread alone cannot be widened by a bug that ruins only some seeds.
    - With the same seeds (`paired`), the spread of the differences shows a small, steady drop. If
      the random stream has changed, the differences are merely noisier, and the test still holds.

    A metric that moves by whole `step`s can be equal on a few seeds by luck, so its standard
    deviation is taken to be at least half a step. `overlapping` values each share a network with
    the next, which at most doubles the variance of their mean.
    """
    n_recorded, n_now = len(recorded), len(now)
    floor = min(ROUNDING, LARGEST_ROUNDING_SHARE * abs(float(np.mean(recorded))))
    if n_recorded < 2:
        return floor
    own, other = _sum_of_squares(recorded), _sum_of_squares(now)
    scale = 1 / n_recorded + 1 / n_now
    level = FALSE_ALARM_RATE / n_comparisons / (3 if paired else 2)

    def limit(squares: float, degrees: int, scale: float) -> float:
        variance = max(squares / degrees, step**2 / 4) * scale * (2 if overlapping else 1)
        return -float(stdtrit(degrees, level)) * math.sqrt(variance)

    limits = [
        limit(own + other, n_recorded + n_now - 2, scale),
        max(limit(own, n_recorded - 1, scale), COLLAPSE),
    ]
    if paired:
        differences = np.subtract(now, recorded).tolist()
        limits.append(limit(_sum_of_squares(differences), n_now - 1, 1 / n_now))
    return max(min(limits), floor)


def _sum_of_squares(values: Sequence[float]) -> float:
    return float(np.var(values)) * len(values)
