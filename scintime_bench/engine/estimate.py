"""Say what large jobs will cost before they start, and refuse those that memory cannot hold."""

import logging
import math
import os
from collections.abc import Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.core.method import Job

logger = logging.getLogger(__name__)

CURVES = Path(__file__).with_name("cost_curves.tsv")
"""Written by benchmarks/scaling.py. Each row is a term: a coefficient, times powers of the
numbers of cells, regulators and genes, times the hyperparameters that it `scales_with`. Setting
the hyperparameter under `unless` spares the term, as giving ONIDsc a penalty spares its search."""
WORTH_SAYING_S, WORTH_SAYING_GB = 120, 2


@dataclass(frozen=True)
class Estimate:
    """A job's rough cost. For a method with no curve, the memory is that of its input alone."""

    cpu_time_s: float | None
    memory_gb: float


@cache
def _curves() -> pd.DataFrame:
    return pd.read_table(CURVES, keep_default_na=False)


def estimate_job(job: Job) -> Estimate:
    """Extrapolate from the curves fitted to the method in benchmarks/scaling.py."""
    dataset, method = job.dataset, job.method
    n_cells, n_genes = dataset.expression.shape
    n_regulators = n_genes if dataset.regulators is None else len(dataset.regulators)
    totals = {"cpu_time_s": 0.0, "memory_bytes": 0.0}
    terms = _curves()[_curves()["method"] == method.built_in]
    sizes = {"cells": n_cells, "regulators": n_regulators, "genes": n_genes}
    for term in terms.to_dict("records"):
        if term["unless"] and method.params[term["unless"]] is not None:
            continue
        size = math.prod(float(count) ** term[name] for name, count in sizes.items())
        scale = math.prod(_amount(method.params[name]) for name in term["scales_with"].split())
        totals[term["resource"]] += term["coefficient"] * size * scale
    if terms.empty:
        return Estimate(None, 8 * n_cells * n_genes / 1e9)
    return Estimate(totals["cpu_time_s"], totals["memory_bytes"] / 1e9)


def _amount(value: float | Sized | None) -> float:
    return len(value) if isinstance(value, Sized) else value or 1


def machine_memory_gb() -> float:
    """Return the machine's memory, or its container's limit if that is lower."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", limit).read_text()))
    return min(limits) / 1e9


def announce_costs(jobs: Iterable[Job], *, n_threads: int, memory_gb: float | None = None) -> None:
    """Log each large job's estimate, and raise `InputError` for one that needs over `memory_gb`."""
    available = machine_memory_gb() if memory_gb is None else memory_gb
    lines: dict[str, None] = {}
    for job in jobs:
        announce_costs(job.members, n_threads=n_threads, memory_gb=available)
        estimate = estimate_job(job)
        n_cells, n_genes = job.dataset.expression.shape
        title = f"{job.method.name} on {job.dataset.name} ({n_genes:,} genes x {n_cells:,} cells)"
        require(
            estimate.memory_gb <= available,
            f"{title} needs about {estimate.memory_gb:,.1f} GB of memory, but there are "
            f"{available:,.1f}. Keep fewer genes with dataset.n_variable_genes=N, "
            "list --regulators, or overrule the estimate with memory_gb=N.",
        )
        runtime_s = (estimate.cpu_time_s or 0) / n_threads
        if runtime_s > WORTH_SAYING_S or estimate.memory_gb > WORTH_SAYING_GB:
            time = "an unknown time" if estimate.cpu_time_s is None else format_duration(runtime_s)
            memory = f"{max(estimate.memory_gb, 0.1):.1f} GB"
            lines[f"{title}: a run should take roughly {time} and {memory}."] = None
    for line in lines:
        logger.info("%s", line)


def format_duration(seconds: float) -> str:
    for unit, length_s in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length_s:
            return f"{seconds / length_s:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 2 else f"{max(seconds, 0.1):.1f} seconds"
