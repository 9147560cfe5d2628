"""Stochastic Hill kinetics: each cell lives its own history, and is sampled once.

Time is in units of the trajectory's length. docs/simulator.md gives the equations.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

BRANCH_TIME = 0.4
SWITCH_TIME = 0.02
"""The time scale on which a signal turns on or off."""
TIME_STEP = 0.01
N_STEPS = 130
"""The whole trajectory, and time before it in which to forget the starting state."""
MRNA_LIFETIME = 0.02
PROTEIN_LIFETIMES = (0.02, 0.05)
FLUCTUATION_TIME = 0.2
BASAL_RATE = 0.1
HALF_ACTIVATION = 0.5
HILL_COEFFICIENT = 4

Signals = Callable[[np.ndarray], np.ndarray]
"""Maps each cell's time to masters x cells inputs between 0 and 1."""


def draw_signals(
    n_masters: int, fates: np.ndarray, *, n_branches: int, rng: np.random.Generator
) -> Signals:
    """Draw the external inputs of the masters, for cells that are bound for branches `fates`.

    On a branching trajectory, master b turns on along branch b alone. The rest are on for
    successive, overlapping stages: the first from the start, and the last to the end.
    """
    n_deciding = n_branches if n_branches > 1 else 0
    n_staged = n_masters - n_deciding
    centres = np.linspace(0.1, 0.9, n_staged) + rng.uniform(-0.05, 0.05, n_staged)
    half_lengths = rng.uniform(0.2, 0.3, n_staged)
    onsets = np.append(np.full(n_deciding, BRANCH_TIME + 4 * SWITCH_TIME), centres - half_lengths)
    ends = np.append(np.full(n_deciding, np.inf), centres + half_lengths)
    masters = np.arange(n_masters)[:, np.newaxis]
    is_reached = (masters >= n_deciding) | (masters == fates)

    def signals(times: np.ndarray) -> np.ndarray:
        from scipy.special import expit

        has_begun = expit((times - onsets[:, np.newaxis]) / SWITCH_TIME)
        return is_reached * has_begun * expit((ends[:, np.newaxis] - times) / SWITCH_TIME)

    return signals


def simulate_log_levels(
    network: sparse.csc_array,
    signals: Signals,
    times: np.ndarray,
    *,
    noise: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return genes x cells log mRNA levels, as float32, with each cell stopped at its own time.

    `network` is regulators x genes, with the masters first among the regulators, and the
    regulators first among the genes.
    """
    n_regulators, n_genes = network.shape
    n_masters, n_cells = signals(times).shape
    # A master's signal is one more input. A repressor contributes strength * (1 - activity).
    inputs = sparse.vstack([network, sparse.eye_array(n_masters, n_genes)]).T.tocsr()
    gains = ((1 - BASAL_RATE) * inputs).astype(np.float32)
    resting = (BASAL_RATE - gains.minimum(0).sum(axis=1)).reshape(-1, 1)
    regulator_gains = gains[:n_regulators]

    lifetimes = rng.uniform(*PROTEIN_LIFETIMES, (n_regulators, 1))
    protein_turnover = -np.expm1(-TIME_STEP / lifetimes).astype(np.float32)
    mrna_turnover = float(-np.expm1(-TIME_STEP / MRNA_LIFETIME))
    persistence = float(np.exp(-TIME_STEP / FLUCTUATION_TIME))

    def draw_noise(n_rows: int) -> np.ndarray:
        return noise * rng.standard_normal((n_rows, n_cells), dtype=np.float32)

    # mRNA is linear in the inputs, so it is enough to track their averages over its lifetime.
    # Genes that regulate nothing then need no time steps at all.
    recent_inputs = np.full((n_regulators + n_masters, n_cells), 0.5, dtype=np.float32)
    protein = np.full((n_regulators, n_cells), HALF_ACTIVATION, dtype=np.float32)
    fluctuations = draw_noise(n_regulators)
    for n_left in reversed(range(N_STEPS)):
        mrna = (resting[:n_regulators] + regulator_gains @ recent_inputs) * np.exp(fluctuations)
        protein += protein_turnover * (mrna - protein)
        activity = 1 / (1 + (HALF_ACTIVATION / protein) ** HILL_COEFFICIENT)
        outside = signals(np.maximum(times - n_left * TIME_STEP, 0))
        current_inputs = np.vstack([activity, outside], dtype=np.float32)
        recent_inputs += mrna_turnover * (current_inputs - recent_inputs)
        fluctuations *= persistence
        fluctuations += (1 - persistence**2) ** 0.5 * draw_noise(n_regulators)

    log_levels = np.log(resting + gains @ recent_inputs)
    log_levels[:n_regulators] += fluctuations
    log_levels[n_regulators:] += draw_noise(n_genes - n_regulators)
    return log_levels
