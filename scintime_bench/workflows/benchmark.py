"""The main job: check every row of a sweep, then infer and score them one by one."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import pandas as pd

from scintime_bench.core.errors import InputError, UnsuitableDataError, require
from scintime_bench.core.method import Cost, Job, Outcome
from scintime_bench.core.progress import report_progress
from scintime_bench.data.pseudotime import agreement
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.fingerprint import digest
from scintime_bench.scoring.candidates import Candidates, find_candidates
from scintime_bench.scoring.metrics import HEADLINE_METRICS, evaluate, random_level
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Row

logger = logging.getLogger(__name__)

N_TOP_EDGES = 1000


@dataclass(frozen=True, eq=False)
class PlannedRow:
    """A row whose inputs are loaded and checked. With no job, it is skipped for `reason`."""

    row: Row
    candidates: Candidates
    recall_limit: float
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
    candidates, gold_digest = loader.once(
        gold_standard,
        lambda: (find_candidates(gold_standard, dataset), digest(gold_standard.edges)),
    )
    limit = row.scoring.recall_limit_for(dataset)
    level = loader.once(
        (gold_standard, limit), lambda: random_level(candidates, recall_limit=limit)
    )
    try:
        job, reason = loader.job(row.inference, row.dataset, row.seed), ""
    except UnsuitableDataError as error:
        job, reason = None, str(error)
    digests = {**(job.digests if job else {}), "gold_standard": gold_digest}
    known: dict[str, float | None] = {f"random_{name}": level[name] for name in HEADLINE_METRICS}
    if job and job.dataset.pseudotime is not None and dataset.pseudotime is not None:
        known["pseudotime_agreement"] = agreement(job.dataset.pseudotime, dataset.pseudotime)
    return PlannedRow(row, candidates, limit, known, digests, job, reason)


def run_benchmark(plan: Sequence[PlannedRow], executor: Executor) -> Iterator[Result]:
    """Yield each row's result as soon as it is known. A failure ends that row alone."""
    for n_done, planned in enumerate(plan):
        row = planned.row
        title = f"{row.inference.method.name} on {row.dataset.name}, seed {row.seed}"
        report_progress("rows", n_done, len(plan), title=title)
        job = planned.job
        result = _score(
            planned, executor.outcome(job) if job else Outcome("skipped", planned.reason)
        )
        if (status := result.labels["status"]) != "done":
            logger.warning("%s: %s. %s", title, status, result.labels["reason"])
        elif not result.labels["cached"]:
            logger.info("%s: done.", title)
        yield result
    report_progress("rows", len(plan), len(plan))


def _score(planned: PlannedRow, outcome: Outcome) -> Result:
    row, method, network = planned.row, planned.row.inference.method, outcome.network
    metrics: dict[str, Any] = dict.fromkeys(HEADLINE_METRICS)
    tables: dict[str, pd.DataFrame] = {}
    if network is not None:
        try:
            evaluation = evaluate(
                network,
                planned.candidates,
                recall_limit=planned.recall_limit,
                rank_by=row.scoring.rank_by,
            )
        except InputError as error:
            outcome = replace(outcome, status="failed", reason=str(error))
        else:
            metrics |= evaluation.metrics
            tables = {"precision_recall": evaluation.curve, "top_edges": network.edges(N_TOP_EDGES)}
        for name, extra in network.extras.items():
            (tables if isinstance(extra, pd.DataFrame) else metrics)[f"extras/{name}"] = extra
    cost = asdict(outcome.cost) if outcome.cost else dict.fromkeys(f.name for f in fields(Cost))
    host = cost.pop("host")
    metrics |= cost | {"recall_limit": planned.recall_limit}
    metrics |= planned.known_metrics
    labels = {
        "dataset": row.dataset.name,
        "method": method.name,
        "pseudotime": "+".join(row.inference.orderings) or None,
        "gold_standard": row.gold_standard and row.gold_standard.name,
        "seed": row.seed,
        "overrides": dict(row.overrides),
        "defaults": dict(row.defaults),
        "model": row.config["dataset"].get("model", row.dataset.name),
        "control": row.is_control,
        "status": outcome.status,
        "reason": outcome.reason,
        "cached": outcome.cached,
        "network": planned.job and planned.job.key,
    }
    provenance: dict[str, Any] = {
        f"digest.{name}": value for name, value in planned.digests.items()
    }
    provenance |= {"digest.code": method.fingerprint, "host": host, "citation": method.citation}
    return Result(labels, metrics, tables, row.config, provenance, outcome.log)
