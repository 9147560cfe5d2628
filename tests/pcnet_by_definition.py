"""pcNet as it is defined, with one SVD per gene."""

import numpy as np


def pcnet_by_definition(expression, regulators, n_components):
    weights = np.zeros((len(regulators), expression.shape[1]))
    for target, response in enumerate(expression.T):
        others = regulators != target
        u, s, vt = np.linalg.svd(expression[:, regulators[others]], full_matrices=False)
        rank = min(n_components, np.count_nonzero(s > 1e-9 * s.max(initial=0)))
        weights[others, target] = vt[:rank].T @ (u[:, :rank].T @ response / s[:rank])
    largest = np.abs(weights).max()
    return weights / largest if largest > 1e-12 else np.zeros_like(weights)
