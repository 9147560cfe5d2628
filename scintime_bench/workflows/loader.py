"""Make each dataset, ordering and gold standard of a sweep once, and plan the jobs on them."""

import logging
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.method import Job
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.engine.plan import expression_digest, plan_job
from scintime_bench.workflows.rows import Choice, Inference

logger = logging.getLogger(__name__)

Value = TypeVar("Value")


class Loader:
    """Holds what the rows of one sweep share."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Return what `make` gave the first time that this key was seen."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def dataset(self, choice: Choice) -> Dataset:
        """Return the dataset, sorted by name."""
        return self._load(choice)[0]

    def _load(self, choice: Choice) -> tuple[Dataset, GoldStandard | None]:
        def load() -> tuple[Dataset, GoldStandard | None]:
            dataset, planted = choice.make()
            return sort_by_name(dataset), planted

        return self.once(choice, load)

    def gold_standard(self, choice: Choice | None, dataset: Choice | None) -> GoldStandard:
        """Build a gold standard for a dataset."""
        if choice is None:
            raise InputError(
                f"Dataset {dataset and dataset.name!r} has no gold standard to score against. "
                "Give one with --gold, or use `infer` for the network alone."
            )
        data, planted = (None, None) if dataset is None else self._load(dataset)
        return self.once((choice, dataset), lambda: choice.make(data, planted))

    def pseudotime(self, choice: Choice, dataset: Choice) -> pd.DataFrame:
        """Order a dataset's cells."""

        def order() -> pd.DataFrame:
            if choice.name != "given":
                logger.info("Ordering the cells of %s by pseudotime=%s.", dataset.name, choice.name)
            pseudotime = choice.make(self.dataset(dataset))
            if not (pseudotime.max() > pseudotime.min()).any():
                raise UnsuitableDataError(
                    f"Pseudotime {choice.name!r} is the same for every cell of {dataset.name!r}, "
                    "so it orders nothing. Choose another."
                )
            return pseudotime

        return self.once((choice, dataset), order)

    def job(self, inference: Inference, dataset: Choice, seed: int) -> Job:
        """Plan one inference; raise `UnsuitableDataError` if it cannot run on this dataset."""
        data, ordering = self.dataset(dataset), inference.pseudotime
        return plan_job(
            inference.method,
            data,
            expression=self.once(("digest", dataset), lambda: expression_digest(data)),
            pseudotime=None if ordering is None else self.pseudotime(ordering, dataset),
            seed=seed,
            members=[self.job(member, dataset, seed) for member in inference.members],
        )
