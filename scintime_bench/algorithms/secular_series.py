"""A shortcut through the secular equation, for vectors that barely move the leading eigenvalues.

Among thousands of genes that is nearly every one. Let g be the gap from d[k] to its nearest pole,
mu = d[k] - g t, and u_j = g / (d_j - d[k]), with u_k = 0. For j other than k,

    1 / (d_j - mu) = sum_n u_j^(n + 1) (-t)^n / g,

so the sums over j become two matrix products, and the equation becomes t (1 - S(t)) = z_k^2 / g
for a polynomial S.
"""

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

N_TERMS = 16
N_NEWTON_STEPS = 5
MAX_SHIFT = 0.5
"""Of the gap. The series converges up to 1."""
TOLERANCE = 1e-9


def solve_by_series(
    spectrum: np.ndarray, vectors: np.ndarray, *, n_components: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return what `solve_downdated` does, and mark the rows in which that can be trusted."""
    leading = spectrum[:n_components]
    places = np.arange(len(leading))
    differences = spectrum - leading[:, np.newaxis]
    differences[places, places] = np.inf
    gaps = np.minimum(np.abs(differences).min(axis=1), leading)
    squares = np.square(vectors, dtype=np.float64)
    # Tied eigenvalues and diverging rows give NaN, which fails the checks below.
    with np.errstate(all="ignore"):
        ratios = gaps[:, np.newaxis] / differences
        powers = np.cumprod(np.broadcast_to(-ratios, (N_TERMS, *ratios.shape)), axis=0)
        powers = -powers.reshape(-1, len(spectrum))
        series = (powers @ squares.T).reshape(N_TERMS, len(leading), -1) / gaps[:, np.newaxis]
        derivative = polyder(series)
        own = squares[:, places].T / gaps[:, np.newaxis]
        shifts = np.zeros_like(own)
        for _ in range(N_NEWTON_STEPS):
            rest = 1 - polyval(shifts, series, tensor=False)
            slopes = rest - shifts * polyval(shifts, derivative, tensor=False)
            steps = (own - shifts * rest) / slopes
            shifts += steps
        truncation = shifts**N_TERMS * squares.sum(axis=1) / gaps[:, np.newaxis]
        is_solved = (
            (np.abs(steps) <= TOLERANCE * shifts)
            & (shifts <= MAX_SHIFT)
            & (truncation < TOLERANCE * rest)
        ).all(axis=0)
        scales = 1 / (slopes * (leading[:, np.newaxis] - gaps[:, np.newaxis] * shifts))
        terms = scales * np.cumprod(np.broadcast_to(shifts, series.shape), axis=0)
        filters = terms.reshape(len(powers), -1).T @ powers
        filters[:, places] += scales.T
        return np.multiply(filters, vectors, out=filters), is_solved
