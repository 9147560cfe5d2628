"""Run the subsets' jobs: the searches for one shared penalty, and then the networks."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from scintime_bench.algorithms.granger.penalty_search import histogram_mode
from scintime_bench.core.errors import MethodError, require
from scintime_bench.core.method import Job, Method, Outcome
from scintime_bench.core.network import Network
from scintime_bench.core.progress import report_progress
from scintime_bench.engine.adapter import adapter_method
from scintime_bench.engine.plan import expression_digest, plan_job
from scintime_bench.workflows.cohort.search import search_subset
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Splitter, Subset

logger = logging.getLogger(__name__)

RunJobs: TypeAlias = Callable[[Sequence[Job]], Iterable[Outcome]]
"""Such as `Executor.outcomes`."""
VALUES_PER_BATCH = 50_000_000
"""A job holds a copy of its subset, so only so many stored values are planned at a time."""
MAX_SUBSETS_WITH_CURVES = 10


@dataclass(frozen=True, eq=False)
class SharedPenalty:
    """The modes over subsets of their own modes over genes."""

    best_mode: float
    one_se_mode: float
    modes: dict[Subset, tuple[float, float]]
    genes: pd.DataFrame
    """As in `PenaltySearch`, for a few subsets. A gene's name is followed by its subset's."""
    curves: pd.DataFrame

    @property
    def penalty(self) -> float:
        """Their geometric mean to two digits, so that one more patient seldom changes every job."""
        return float(f"{math.sqrt(self.best_mode * self.one_se_mode):.2g}")


def run_subsets(
    tasks: Sequence[tuple[Subset, Method]],
    splitter: Splitter,
    run: RunJobs,
    *,
    seed: int,
    unit: str,
) -> Iterator[Outcome]:
    """Yield the outcome of each method on its subset, in order."""
    batch: list[Job] = []
    n_values = 0
    for n_planned, (own, method) in enumerate(tasks, start=1):
        data = splitter.data_of(own)
        pseudotime = own.pseudotime if method.uses_pseudotime else None
        digest = expression_digest(data)
        batch.append(plan_job(method, data, expression=digest, pseudotime=pseudotime, seed=seed))
        n_values += data.expression.size
        if n_values >= VALUES_PER_BATCH or n_planned == len(tasks):
            report_progress(unit, n_planned - len(batch), len(tasks))
            for n_done, outcome in enumerate(run(batch), start=n_planned - len(batch) + 1):
                report_progress(unit, n_done, len(tasks))
                yield outcome
            batch, n_values = [], 0


def share_penalty(
    subsets: Sequence[Subset], splitter: Splitter, run: RunJobs, *, seed: int
) -> SharedPenalty:
    """Search every subset, and take the modes over those where the search worked."""
    method = adapter_method("penalty_search", search_subset, {})
    tasks = [(own, method) for own in subsets]
    stride = math.ceil(len(subsets) / MAX_SUBSETS_WITH_CURVES)
    modes: dict[Subset, tuple[float, float]] = {}
    tables: dict[str, list[pd.DataFrame]] = {"genes": [], "curves": []}
    outcomes = run_subsets(tasks, splitter, run, seed=seed, unit="searches")
    for own, outcome in zip(subsets, outcomes, strict=True):
        title = f"{own.sample.patient}, {own.cell_type.name}"
        if outcome.network is None:
            if outcome.status != "skipped":
                # Going on would run every network at a penalty that a second try would change.
                raise MethodError(f"The penalty search of {title} failed. {outcome.reason}")
            logger.warning("No penalty search for %s. %s", title, outcome.reason)
            continue
        extras: Any = outcome.network.extras
        if len(modes) % stride == 0:
            suffix = f" ({title}{'' if own.sample.is_case else ', control'})"
            for name, kept in tables.items():
                kept.append(extras[name].assign(gene=extras[name]["gene"] + suffix))
        modes[own] = extras["best_mode"], extras["one_se_mode"]
    require(modes, "No subset allows a penalty search. Set one, as method.params.penalties=0.01.")
    best, one_se = map(histogram_mode, np.transpose(list(modes.values())))
    genes, curves = (pd.concat(kept, ignore_index=True) for kept in tables.values())
    return SharedPenalty(best, one_se, modes, genes, curves)


def with_params(method: Method, **params: object) -> Method:
    """Return the method with other values of some hyperparameters."""
    return replace(method, params={**method.params, **params})


def relations_of(network: Network, genes: pd.Index, settings: CohortSettings) -> np.ndarray:
    """Return the codes, among the cohort's `genes`, of a network's relations."""
    limit = settings.relations_per_gene
    # By regulator, so that a short list of them keeps the same share of its possible edges.
    edges = network.edges(None if limit is None else math.ceil(limit * len(network.regulators)))
    edges = edges[edges["weight"].abs() >= settings.min_score]
    regulators, targets = (genes.get_indexer(edges[end]) for end in ("regulator", "target"))
    return regulators.astype(np.int64) * len(genes) + targets
