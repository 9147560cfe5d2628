"""A random, signed, scale-free regulatory network below a few master regulators."""

import numpy as np
from scipy import sparse

HUB_EXPONENT = 0.7
"""The regulator of rank i is chosen in proportion to i^-0.7: a degree exponent of 1 + 1 / 0.7."""
FEEDBACK_SHARE = 0.1
"""Of the regulators, those that also take an input from further down the hierarchy."""


def plant_network(
    n_genes: int,
    n_masters: int,
    *,
    mean_in_degree: float,
    repressor_share: float,
    rng: np.random.Generator,
) -> sparse.csc_array:
    """Return regulators x genes signed strengths, whose magnitudes sum to 1 for each target.

    Genes are in hierarchical order: the masters, which nothing regulates, then the other
    regulators, then the genes that regulate nothing. Every gene descends from a master.
    """
    n_regulators = max(n_masters, min(round(n_genes**0.7), n_genes - 1))
    appeal = np.arange(1, n_regulators + 1) ** -HUB_EXPONENT
    # No master may be left without a target.
    pairs = {(master, n_masters + master % (n_genes - n_masters)) for master in range(n_masters)}
    for target in range(n_masters, n_genes):
        above = appeal[:target]
        n_inputs = min(1 + rng.poisson(mean_in_degree - 1), len(above))
        chosen = rng.choice(len(above), n_inputs, replace=False, p=above / above.sum())
        pairs.update((int(regulator), target) for regulator in chosen)
        if target + 1 < n_regulators and rng.random() < FEEDBACK_SHARE:
            pairs.add((int(rng.integers(target + 1, n_regulators)), target))

    regulators, targets = np.array(sorted(pairs)).T
    strengths = rng.uniform(1, 2, len(pairs))
    strengths /= np.bincount(targets, strengths)[targets]
    strengths[rng.random(len(pairs)) < repressor_share] *= -1
    return sparse.csc_array((strengths, (regulators, targets)), shape=(n_regulators, n_genes))
