"""From simulated mRNA levels to counts, with library-size variation and dropout."""

import numpy as np

AMPLITUDES = (0.6, 1.0)
"""The range of a gene's standard deviation over the cells, on the log scale."""
ABUNDANCE_SPREAD = 0.5
"""The standard deviation of log mean expression between genes."""


def draw_counts(
    log_levels: np.ndarray,
    columns: np.ndarray,
    *,
    mean_count: float,
    library_spread: float,
    dropout: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return cells x genes counts, with row i of the genes x cells `log_levels` in `columns[i]`.

    A gene's mean and amplitude are drawn without regard to its place in the network. Otherwise
    the signal would fade down the cascade, and variance alone would give the regulators away.
    """
    n_genes, n_cells = len(log_levels), len(log_levels[0])
    depths = _with_mean_one(rng.normal(0, library_spread, size=n_cells))
    abundances = _with_mean_one(rng.normal(0, ABUNDANCE_SPREAD, size=n_genes))
    amplitudes = rng.uniform(*AMPLITUDES, size=n_genes)
    counts = np.empty((n_genes, n_cells), dtype=np.int32)
    for gene, log_level in enumerate(log_levels):
        stretch = amplitudes[gene] / (log_level.std() or 1)
        level = abundances[gene] * depths * _with_mean_one(stretch * log_level)
        # The odds of dropping out are inversely proportional to the level.
        is_detected = rng.random(n_cells) >= dropout / (dropout + (1 - dropout) * level)
        counts[columns[gene]] = rng.poisson(mean_count * level) * is_detected
    return counts.T


def _with_mean_one(logarithms: np.ndarray) -> np.ndarray:
    values = np.exp(logarithms - logarithms.max())
    return values / values.mean()
