"""Small datasets whose order and branches are known."""

import numpy as np
import pandas as pd
from published_baselines import esc_endoderm

from scintime_bench.core.dataset import Dataset


def dataset_of(expression, *, is_counts=False, pseudotime=None, metadata=None, markers=()):
    cells = pd.Index([f"c{number:04}" for number in range(expression.shape[0])])
    genes = pd.Index([f"g{number:03}" for number in range(expression.shape[1])])
    return Dataset(
        "planted",
        expression,
        cells,
        genes,
        is_counts,
        pseudotime=None if pseudotime is None else pd.DataFrame(pseudotime, index=cells),
        metadata=pd.DataFrame() if metadata is None else pd.DataFrame(metadata, index=cells),
        markers=markers,
    )


def planted(*, n_arms=1, n_cells=300, n_genes=30, seed=0):
    """A straight trunk from time 0 to 1, then straight arms to time 2. g000 falls, g001 rises."""
    rng = np.random.default_rng(seed)
    times = rng.uniform(0, 2, n_cells)
    arms = np.where(times > 1, rng.integers(n_arms, size=n_cells), -1)
    headings = np.linspace(-1, 1, n_arms)[arms] * (n_arms > 1)
    plane = np.column_stack([times, headings * (times - 1).clip(0) * 1.5])
    loadings = np.column_stack([[-1, 0], [1, 0], rng.normal(size=(2, n_genes - 2))])
    return dataset_of(
        plane @ loadings + rng.normal(scale=0.1, size=(n_cells, n_genes)),
        pseudotime={"time": times},
        metadata={"arm": arms, "stage": np.where(times < 0.4, "early", "late")},
    )


def assert_finds_both_arms(branches, dataset):
    """Two columns share the trunk, and each holds one arm alone."""
    times, arms = dataset.pseudotime["time"], dataset.metadata["arm"]
    assert branches.shape[1] == 2
    assert branches.notna().any(axis=1).all()
    assert branches[times < 0.6].notna().all(axis=None)
    held = [tuple(set(arms[(times > 1.4) & branches[name].notna()])) for name in branches]
    assert sorted(held) == [(0,), (1,)]


def esc_dataset():
    expression, times = esc_endoderm()
    markers = ("UTF1", "MYC", "KLF4", "SOX2", "POU5F1")
    values, cells, genes = expression.to_numpy(), expression.index, expression.columns
    return Dataset("esc_endoderm", values, cells, genes, False, times.to_frame(), markers=markers)
