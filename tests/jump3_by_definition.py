"""Jump3 as its paper defines it: a dense covariance, and a whole fit for every candidate."""

import numpy as np
from scipy.signal import lfilter


class DenseModel:
    def __init__(self, values, *, intrinsic_variance=1e-4, observation_variance=0.1):
        positive = np.where(values == 0, 1e-6, values)
        span = abs(positive.argmax() - positive.argmin())
        self.decay = np.log(positive.max() / positive.min()) / span
        self.retention = a = np.exp(-self.decay)
        t = np.arange(len(values))
        shape = a ** np.abs(t - t[:, np.newaxis]) - a ** (t + t[:, np.newaxis])
        covariance = intrinsic_variance / (2 * self.decay) * shape
        self.inverse = np.linalg.inv(covariance + observation_variance * np.eye(len(t)))
        self.v, self.z = (1 - a**t) / self.decay, values - values[0] * a**t

    def u(self, state):
        return lfilter([1], [1, -self.retention], np.append(0.0, state[1:]))

    def products(self, state):
        u = self.u(state)
        return u @ self.inverse @ np.column_stack([u, self.v, self.z])

    def log_likelihood(self, state):
        design = np.column_stack([self.u(state), self.v])
        weighted = design.T @ self.inverse
        kinetics = np.linalg.solve(weighted @ design + 1e-6 * np.eye(2), weighted @ self.z)
        residual = self.z - design @ kinetics
        return -residual @ self.inverse @ residual / 2


def tree_shares(model, predictors, n_candidates, rng):
    """Grow one tree, and return each regulator's share of its gain. Ties go to the first."""
    state, leaves = np.zeros(len(predictors)), [np.arange(len(predictors))]
    gains = np.zeros(predictors.shape[1])
    while True:
        current, best_gain, best = model.log_likelihood(state), 1e-10, None
        for index, cells in enumerate(leaves):
            drawn = np.sort(rng.permutation(len(gains))[:n_candidates])
            for regulator in drawn if len(cells) > 1 else []:
                values, candidate = predictors[cells, regulator], state.copy()
                low, high = values.min() + 1e-6, values.max()
                candidate[cells] = values >= (rng.uniform(low, high) if low <= high else np.inf)
                gain = model.log_likelihood(candidate) - current
                if gain > best_gain:
                    best_gain, best = gain, (index, regulator, candidate)
        if best is None:
            return gains / (gains.sum() or 1)
        index, regulator, state = best
        gains[regulator] += best_gain
        cells = leaves.pop(index)
        leaves += [cells[state[cells] == 0], cells[state[cells] == 1]]
