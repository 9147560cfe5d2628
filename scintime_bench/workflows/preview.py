"""Say what a sweep would do."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from scintime_bench.core.method import Job
from scintime_bench.engine.archive import read_archive
from scintime_bench.engine.estimate import estimate_job
from scintime_bench.engine.execute import with_members
from scintime_bench.engine.store import Store, describe
from scintime_bench.workflows.benchmark import PlannedRow
from scintime_bench.workflows.rows import Row

COLUMNS = ["dataset", "method", "pseudotime", "overrides", "seed", "n_rows", "state", "reason"]
COLUMNS += ["runtime_s", "memory_gb", "network"]


def preview_jobs(
    plan: Sequence[PlannedRow], store: Store | None, *, n_threads: int
) -> pd.DataFrame:
    """Return a line for each distinct job, and then one for each row that is skipped.

    `state` is "cached", "to resume", "to run" or "skipped". The cost is measured for a cached job,
    and otherwise estimated, where the method has a cost curve.
    """
    jobs = [(planned.job, planned.row) for planned in plan if planned.job]
    n_rows = Counter(job.key for job, _ in jobs)
    first_rows = {job.key: row for job, row in reversed(jobs)}
    lines = [
        _labels(first_rows.get(job.key))
        | describe(job)
        | {"n_rows": n_rows[job.key], "reason": "", "network": job.key}
        | _state(job, store, n_threads)
        for job in with_members(job for job, _ in jobs)
    ]
    lines += [
        _labels(planned.row) | {"n_rows": 1, "state": "skipped", "reason": planned.reason}
        for planned in plan
        if planned.job is None
    ]
    return pd.DataFrame(lines, columns=COLUMNS).astype({"seed": "Int64", "runtime_s": float})


def _labels(row: Row | None) -> dict[str, Any]:
    """A member of a consensus may have no row of its own."""
    if row is None:
        return {"overrides": {}}
    return {
        "dataset": row.dataset.name,
        "method": row.inference.method.name,
        "pseudotime": "+".join(row.inference.orderings) or None,
        "overrides": dict(row.overrides),
        "seed": row.seed,
    }


def _state(job: Job, store: Store | None, n_threads: int) -> dict[str, Any]:
    if stored := store and read_archive(store.path(job.key), header_only=True):
        cost = stored[0]["cost"]
        measured = cost and {
            "runtime_s": cost["runtime_s"],
            "memory_gb": cost["peak_memory_mb"] / 1e3,
        }
        return {"state": "cached"} | (measured or {})
    estimate = estimate_job(job)
    return {
        "state": "to resume" if store and store.has_progress(job.key) else "to run",
        "runtime_s": estimate.cpu_time_s and estimate.cpu_time_s / n_threads,
        "memory_gb": estimate.memory_gb,
    }
