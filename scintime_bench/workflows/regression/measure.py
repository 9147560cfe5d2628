"""Run a sweep, and gather its rows over the seeds into the entries of a baseline."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from scintime_bench.engine.execute import Executor
from scintime_bench.scoring.metrics import HEADLINES
from scintime_bench.workflows.benchmark import PlannedRow, plan_benchmark, run_benchmark
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.regression.baseline import Entry
from scintime_bench.workflows.regression.inputs import (
    dataset_checksum,
    gold_standard_checksum,
    pseudotime_checksum,
)
from scintime_bench.workflows.rows import Inference, Row

AGREEMENT = "stability_spearman"
DEFAULT_METRICS = ("average_precision", "auprc", "auroc", AGREEMENT)
"""Those of the whole ranking, which vary least between seeds. A row has its protocol's."""
METRICS = (*dict.fromkeys(name for names in HEADLINES.values() for name in names), AGREEMENT)
"""All that can be gated. For each, higher is better."""
N_DECIMALS = 4


def plan_entries(rows: Sequence[Row]) -> dict[str, list[PlannedRow]]:
    """Plan each entry's rows, leaving out the seeds that would only repeat a job."""
    # The nulls change no gated score, and cost more than many a method.
    rows = [replace(row, scoring=replace(row.scoring, n_permutations=0)) for row in rows]
    entries: dict[str, dict[object, PlannedRow]] = defaultdict(dict)
    for planned in plan_benchmark(rows):
        identity = (planned.job and planned.job.key, planned.digests["gold_standard"])
        entries[_entry_name(planned.row)].setdefault(identity, planned)
    return {name: list(distinct.values()) for name, distinct in entries.items()}


def _entry_name(row: Row) -> str:
    settings = {
        "gold_standard": row.gold_standard and row.gold_standard.name,
        # A method keeps its name in the baseline when it starts to use the dataset's pseudotime.
        "pseudotime": "+".join(name for name in row.inference.orderings if name != "given"),
    }
    settings = {key: name for key, name in settings.items() if name and name != "planted"}
    described = ", ".join(
        f"{key.removeprefix('method.params.')}={value}"
        for key, value in sorted({**settings, **row.overrides}.items())
    )
    name = f"{row.inference.method.name} on {row.dataset.name}"
    return f"{name} ({described})" if described else name


def random_seeds(plan: Sequence[PlannedRow]) -> list[int]:
    """Return the seeds of an entry's rows, or none if the seed changes nothing."""
    is_random = len(plan) > 1 or _takes_seed(plan[0].row.inference)
    return [planned.row.seed for planned in plan if planned.job and is_random]


def _takes_seed(inference: Inference) -> bool:
    return "seed" in inference.method.inputs or any(map(_takes_seed, inference.members))


def measure_entries(
    plans: Mapping[str, Sequence[PlannedRow]], executor: Executor, *, metrics: Sequence[str]
) -> dict[str, Entry]:
    """Run every row, and keep the `metrics`, or by default those of the whole ranking."""
    results = run_benchmark([planned for plan in plans.values() for planned in plan], executor)
    # Only the numbers are kept, so that memory stays flat over a long sweep.
    lines = iter([{**result.labels, **result.metrics} for result in results])
    loader = Loader()
    return {
        name: _entry(plan, [next(lines) for _ in plan], metrics or DEFAULT_METRICS, loader)
        for name, plan in plans.items()
    }


def _entry(
    plan: Sequence[PlannedRow],
    lines: Sequence[Mapping[str, Any]],
    metrics: Sequence[str],
    loader: Loader,
) -> Entry:
    method = plan[0].row.inference.method.name
    if unfinished := [line for line in lines if line["status"] != "done"]:
        if len(unfinished) == len(lines) and all(line["status"] == "skipped" for line in lines):
            return Entry(method=method, status="skipped", reason=lines[0]["reason"])
        first = unfinished[0]
        reason = f"Seed {first['seed']}: {first['reason']}" if len(lines) > 1 else first["reason"]
        return Entry(method=method, status="failed", reason=reason)
    scores = {}
    for metric in metrics:
        values = [line[metric] for line in lines if metric in line]
        if values and all(value is not None and math.isfinite(value) for value in values):
            scores[metric] = [_rounded(float(value)) for value in values]
    candidates = plan[0].scorer.candidates
    steps = dict.fromkeys(("early_recall", "top_k_precision"), 1 / candidates.n_true)
    steps["top_k_precision_ratio"] = candidates.n_pairs / candidates.n_true**2
    times = [line["runtime_s"] for line in lines if line["runtime_s"] is not None]
    return Entry(
        method=method,
        inputs=_input_checksums(plan, loader),
        seeds=random_seeds(plan),
        scores=scores,
        steps={key: float(f"{step:.3g}") for key, step in steps.items() if key in scores},
        runtime_s=float(f"{statistics.median(times):.2g}") if times else None,
    )


def _rounded(score: float) -> float:
    """Keep three digits of the tiny scores that a sparse gold standard gives."""
    return round(score, N_DECIMALS) if abs(score) >= 0.01 else float(f"{score:.3g}")


def _input_checksums(plan: Sequence[PlannedRow], loader: Loader) -> dict[str, str]:
    """Name an input that follows the seed after it, so that other seeds are not held to it."""
    first = plan[0]
    assert first.job is not None
    dataset, candidates = first.job.dataset, first.scorer.candidates
    inputs = {
        "dataset": loader.once(first.row.dataset, lambda: dataset_checksum(dataset)),
        "gold_standard": loader.once(candidates, lambda: gold_standard_checksum(candidates)),
    }
    # Any other ordering is computed, and so is part of what the gate tests.
    if dataset.pseudotime is not None and first.row.inference.orderings == ["given"]:
        inputs["pseudotime"] = pseudotime_checksum(dataset.pseudotime)
    varies = any(planned.scorer is not first.scorer for planned in plan)
    suffix = f" at seed {first.row.seed}" if varies else ""
    return {name + suffix: checksum for name, checksum in inputs.items()}
