"""Jump3's likelihood of one target's time course, given the states of its promoter.

The state mu drives dx = (A mu + b - decay x) dt + noise, which is observed with more noise at times
0, 1, 2, ... (Huynh-Thu and Sanguinetti 2015). With a = exp(-decay), the mean is
y_0 a^t + A u + b v, where u_t = a u_(t-1) + mu_t and v_t = (1 - a^t) / decay. Let z = y - y_0 a^t,
and <f, g> = f^T C^-1 g for the covariance C. The likelihood depends on mu only through <u, u>,
<u, v> and <u, z>.

The process is Markov, so a Kalman filter gives these products in linear time. Call
f_t - a f_(t-1) the drive of a series f; that of u is mu. Then <f, g> = drive(f) . pull(drive(g)).
"""

from typing import Any, NamedTuple

import numba
import numpy as np

_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"contract"}, "error_model": "numpy"}
kernel = numba.njit(cache=True, **_OPTIONS)
# For those that allocate nothing: counting references would cost more than a small leaf does.
_LEAN_OPTIONS: dict[str, Any] = _OPTIONS | {"_nrt": False}
lean_kernel = numba.njit(cache=True, **_LEAN_OPTIONS)

ZERO_EXPRESSION = 1e-6
RIDGE = 1e-6


class TargetModel(NamedTuple):
    """Everything that does not depend on the promoter. Arrays have one entry per cell."""

    precision: np.ndarray
    """One over the variance of the filter's innovation."""
    carry: np.ndarray
    """The share of the previous cell's innovation that reaches this one."""
    log_carry: np.ndarray
    """The running sum of ln(carry)."""
    self_pull: np.ndarray
    """<u, u> when the promoter is on in this cell alone."""
    v_pull: np.ndarray
    z_pull: np.ndarray
    vv: float
    vz: float


def decay_rate(values: np.ndarray) -> float:
    """Return the rate that spans the highest and lowest values, or 0 if they are equal."""
    logs = np.log(np.where(values == 0, ZERO_EXPRESSION, values))
    return float(np.ptp(logs) / max(abs(logs.argmax() - logs.argmin()), 1))


def target_model(
    values: np.ndarray, *, decay: float, intrinsic_variance: float, observation_variance: float
) -> TargetModel:
    """Run the filter for a target's `values`, in time order. `decay` must be positive."""
    retention = np.exp(-decay)
    step_variance = -intrinsic_variance * np.expm1(-2 * decay) / (2 * decay)
    precision, self_pull, carry = _filter(
        len(values), retention, step_variance, observation_variance
    )
    v_drive = np.full(len(values), -np.expm1(-decay) / decay)
    z_drive = values - retention * np.roll(values, 1)
    v_pull, z_pull = pull(v_drive, precision, carry), pull(z_drive, precision, carry)
    log_carry = np.cumsum(np.log(np.maximum(carry, np.finfo(np.float64).tiny)))
    vv, vz = float(v_drive @ v_pull), float(v_drive @ z_pull)
    return TargetModel(precision, carry, log_carry, self_pull, v_pull, z_pull, vv, vz)


@kernel
def _filter(
    n_cells: int, retention: float, step_variance: float, observation_variance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    precision, self_pull, carry = np.empty(n_cells), np.empty(n_cells), np.empty(n_cells)
    state_variance, next_carry = 0.0, 1.0
    for cell in range(n_cells):
        precision[cell], carry[cell] = 1 / (state_variance + observation_variance), next_carry
        next_carry = retention * observation_variance * precision[cell]
        state_variance = retention * next_carry * state_variance + step_variance
    later = 0.0
    for cell in range(n_cells - 1, 0, -1):
        self_pull[cell] = precision[cell] + later
        later = carry[cell] ** 2 * self_pull[cell]
    self_pull[0] = 0.0
    return precision, self_pull, carry


@kernel
def pull(drive: np.ndarray, precision: np.ndarray, carry: np.ndarray) -> np.ndarray:
    """Return how much a unit of drive in each cell adds to a product with this drive's series.

    The first cell is the initial condition, so its drive has no effect and its pull is 0.
    """
    result = np.empty(len(drive))
    result[0] = innovation = later = 0.0
    for cell in range(1, len(drive)):
        innovation = carry[cell] * innovation + drive[cell]
        result[cell] = precision[cell] * innovation
    for cell in range(len(drive) - 1, 0, -1):
        result[cell] += later
        later = carry[cell] * result[cell]
    return result


@kernel
def log_likelihood(uu: float, uv: float, uz: float, vv: float, vz: float) -> float:
    """Return the log-likelihood, up to a constant, at the best A and b."""
    # Eliminating b first stays accurate when the promoter is always on, and u is a multiple of v.
    inverse = 1 / (vv + RIDGE)
    slope = uv * inverse
    unexplained = uz - slope * vz
    activation = unexplained / (uu + RIDGE - slope * uv)
    basal = vz * inverse - slope * activation
    return (activation * unexplained + RIDGE * (activation**2 + basal**2)) / 2
