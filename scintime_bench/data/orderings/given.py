"""The dataset's own pseudotime, the controls made from it, and agreement with it."""

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, require


def given(dataset: Dataset) -> pd.DataFrame:
    """Use the pseudotime that came with the dataset."""
    if dataset.pseudotime is None:
        raise UnsuitableDataError(
            f"Dataset {dataset.name!r} has no pseudotime. "
            "Give a file with --pseudotime, or choose an ordering with pseudotime=NAME."
        )
    return dataset.pseudotime


def shuffled(dataset: Dataset, *, seed: int = 0) -> pd.DataFrame:
    """Deal each branch's given times out at random among that branch's cells."""
    require(seed >= 0, f"seed={seed} must be 0 or more.")
    pseudotime = given(dataset)
    rng = np.random.default_rng(seed)
    times = pseudotime.to_numpy(dtype=np.float64, copy=True)
    for branch in times.T:
        present = ~np.isnan(branch)
        branch[present] = rng.permutation(branch[present])
    return pd.DataFrame(times, index=pseudotime.index, columns=pseudotime.columns)


def reversed_given(dataset: Dataset) -> pd.DataFrame:
    """Run the given pseudotime backwards, over the same range."""
    pseudotime = given(dataset)
    return pseudotime.max().max() - pseudotime + pseudotime.min().min()


def agreement(pseudotime: pd.DataFrame, given: pd.DataFrame) -> float | None:
    """Return the Spearman correlation of two orderings, or None where it is undefined.

    A cell's time is its mean over its branches. Only cells that have a time in both count.
    """
    times = pd.concat([pseudotime.mean(axis=1), given.mean(axis=1)], axis=1).dropna()
    if (times.nunique() < 2).any():
        return None
    return float(np.corrcoef(times.rank().to_numpy().T)[0, 1])
