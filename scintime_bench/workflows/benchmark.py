"""The main job: check every row of a sweep, then infer and score them in order."""

import logging
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import pandas as pd

from scintime_bench.core.errors import InputError, UnsuitableDataError, require
from scintime_bench.core.method import Cost, Job, Outcome
from scintime_bench.core.network import Network
from scintime_bench.core.progress import report_progress
from scintime_bench.data.orderings.given import agreement
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.fingerprint import digest
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Row
from scintime_bench.workflows.scorer import Scorer, prepare_scorer

logger = logging.getLogger(__name__)

N_TOP_EDGES = 1000


@dataclass(frozen=True, eq=False)
class PlannedRow:
    """A row whose inputs are loaded and checked. With no job, it is skipped for `reason`."""

    row: Row
    model: str
    """What the dataset is a replicate of."""
    scorer: Scorer
    known_metrics: Mapping[str, float | None]
    """Those that need no network: the random level, and how the ordering fits the given one."""
    digests: Mapping[str, str]
    job: Job | None
    reason: str


@dataclass(frozen=True, eq=False)
class Result:
    """All that is kept of one row."""

    labels: Mapping[str, Any]
    """What the row is, and how it ended."""
    metrics: Mapping[str, float | None]
    tables: Mapping[str, pd.DataFrame]
    config: Mapping[str, Any]
    provenance: Mapping[str, Any]
    log: str


def plan_benchmark(rows: Sequence[Row]) -> list[PlannedRow]:
    """Load and check everything, so that bad input fails before any inference."""
    loader = Loader()
    plan = [_plan_row(row, loader) for row in rows]
    asked_for = [planned for planned in plan if not planned.row.is_control] or plan
    require(any(planned.job for planned in asked_for), asked_for[0].reason)
    return plan


def _plan_row(row: Row, loader: Loader) -> PlannedRow:
    dataset = loader.dataset(row.dataset)
    gold_standard = loader.gold_standard(row.gold_standard, row.dataset)
    gold_digest = loader.once(("digest", gold_standard), lambda: digest(gold_standard.edges))
    scorer = loader.once(
        (gold_standard, row.dataset, row.scoring),
        lambda: prepare_scorer(gold_standard, dataset, row.scoring),
    )
    try:
        job, reason = loader.job(row.inference, row.dataset, row.seed), ""
    except UnsuitableDataError as error:
        job, reason = None, str(error)
    digests = {**(job.digests if job else {}), "gold_standard": gold_digest}
    known: dict[str, float | None] = {
        f"random_{name}": scorer.random_level[name] for name in scorer.headlines
    }
    if job and job.dataset.pseudotime is not None and dataset.pseudotime is not None:
        known["pseudotime_agreement"] = agreement(job.dataset.pseudotime, dataset.pseudotime)
    # Unless they say otherwise, datasets with the same genes and truth are replicates of the first.
    same_truth = (
        "model",
        loader.once(("genes", dataset), lambda: digest(dataset.genes)),
        gold_digest,
    )
    first_name = loader.once(same_truth, lambda: row.dataset.name)
    model = row.config["dataset"]["model"] or loader.once(
        ("model", row.dataset.name), lambda: first_name
    )
    return PlannedRow(row, model, scorer, known, digests, job, reason)


def run_benchmark(plan: Sequence[PlannedRow], executor: Executor) -> Iterator[Result]:
    """Yield each row's result as soon as it is known. A failure ends that row alone."""
    last_scored: dict[Hashable, Job] = {}
    executor.start([planned.job for planned in plan if planned.job])
    for n_done, planned in enumerate(plan):
        row = planned.row
        title = f"{row.inference.method.name} on {row.dataset.name}, seed {row.seed}"
        report_progress("rows", n_done, len(plan), title=title)
        result = _run_row(planned, executor, last_scored)
        if (status := result.labels["status"]) != "done":
            logger.warning("%s: %s. %s", title, status, result.labels["reason"])
        elif not result.labels["cached"]:
            logger.info("%s: done.", title)
        yield result
    report_progress("rows", len(plan), len(plan))


def _run_row(planned: PlannedRow, executor: Executor, last_scored: dict[Hashable, Job]) -> Result:
    """Score a row, and record its job in `last_scored` for the same row's next seed."""
    row, job = planned.row, planned.job
    if job is None:
        return _score(planned, Outcome("skipped", planned.reason), None)
    outcome, series = executor.outcome(job), (row.inference, planned.scorer)
    earlier = last_scored.get(series, job)
    # The earlier network is read back from the store, so that memory stays flat over a sweep.
    is_comparable = row.scoring.views and outcome.network is not None and earlier.key != job.key
    result = _score(planned, outcome, executor.outcome(earlier).network if is_comparable else None)
    if result.labels["status"] == "done":
        last_scored[series] = job
    return result


def _score(planned: PlannedRow, outcome: Outcome, earlier: Network | None) -> Result:
    row, method, network = planned.row, planned.row.inference.method, outcome.network
    scorer = planned.scorer
    metrics: dict[str, Any] = dict.fromkeys(scorer.headlines)
    tables: dict[str, pd.DataFrame] = {}
    if network is not None:
        try:
            evaluation = scorer.evaluate(network)
        except InputError as error:
            outcome = replace(outcome, status="failed", reason=str(error))
        else:
            metrics |= evaluation.metrics
            metrics |= scorer.stability(earlier, network) if earlier else {}
            tables = evaluation.tables | {"top_edges": network.edges(N_TOP_EDGES)}
        for name, extra in network.extras.items():
            (tables if isinstance(extra, pd.DataFrame) else metrics)[f"extras/{name}"] = extra
    cost = asdict(outcome.cost) if outcome.cost else dict.fromkeys(f.name for f in fields(Cost))
    host = cost.pop("host")
    metrics |= cost | {"recall_limit": scorer.recall_limit}
    metrics |= planned.known_metrics
    labels = {
        "dataset": row.dataset.name,
        "method": method.name,
        "pseudotime": "+".join(row.inference.orderings) or None,
        "gold_standard": row.gold_standard and row.gold_standard.name,
        "protocol": row.scoring.protocol,
        "seed": row.seed,
        "overrides": dict(row.overrides),
        "defaults": dict(row.defaults),
        "model": planned.model,
        "control": row.is_control,
        "status": outcome.status,
        "reason": outcome.reason,
        "cached": outcome.cached,
        "network": planned.job and planned.job.key,
    }
    provenance: dict[str, Any] = {
        f"digest.{name}": value for name, value in planned.digests.items()
    }
    provenance |= {
        "digest.code": method.fingerprint.digest,
        "host": host,
        "citation": method.citation,
    }
    return Result(labels, metrics, tables, row.config, provenance, outcome.log)
