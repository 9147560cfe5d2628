"""Run a method on planted data, and compare the networks that it gives."""

from functools import cached_property

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.workflows.contract.planted import (
    planted_pairs,
)
from scintime_bench.workflows.rows import Choice, Inference
from scintime_bench.workflows.single import infer_one

ROUNDING = 1e-4
"""Of the largest weight: enough for float32 arithmetic."""


def _all_inputs(inference: Inference) -> dict[str, bool]:
    inputs = dict(inference.method.inputs)
    for member in inference.members:
        inputs |= _all_inputs(member)
    return inputs


class Subject:
    """A method under test, and its network on the planted pairs."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        inputs = _all_inputs(inference)
        self.is_seeded = "seed" in inputs
        self.dataset, self.pairs = planted_pairs(counts=inputs.get("counts", False))

    def run(self, dataset: Dataset, *, seed: int = 0, n_threads: int = 2) -> pd.DataFrame:
        choice = Choice(dataset.name, lambda: (dataset, None))
        return infer_one(self.inference, choice, seed=seed, n_threads=n_threads).to_frame()

    @cached_property
    def network(self) -> pd.DataFrame:
        return self.run(self.dataset)

    @cached_property
    def reseeded(self) -> pd.DataFrame:
        return self.run(self.dataset, seed=1)

    def equals(self, other: pd.DataFrame) -> bool:
        gap = (self.network - other.reindex_like(self.network)).abs().to_numpy().max()
        return bool(gap <= ROUNDING * self.network.abs().to_numpy().max())

    def resembles(self, other: pd.DataFrame) -> bool:
        """Allow a seeded method, whose draws follow the names, to move as it does with the seed."""
        if not self.is_seeded:
            return self.equals(other)
        return self._distance(other) <= 2 * self._distance(self.reseeded) + 0.02

    def _distance(self, other: pd.DataFrame) -> float:
        ranks = [
            frame.reindex_like(self.network).abs().stack().rank() for frame in (self.network, other)
        ]
        return 1 - np.corrcoef(ranks)[0, 1]
