"""Check the drops and the slowdown that the user allows."""

import math
from collections.abc import Mapping

from scintime_bench.core.errors import pick, require
from scintime_bench.workflows.regression.baseline import Baseline
from scintime_bench.workflows.regression.compare import MIN_TIME_S
from scintime_bench.workflows.regression.measure import METRICS

Tolerance = float | Mapping[str, float] | None


def merge_tolerances(recorded: Mapping[str, float], asked: Tolerance) -> dict[str, float]:
    """Lay the tolerances asked for over the recorded ones. One for "all" replaces them."""
    if asked is not None and not isinstance(asked, Mapping):
        asked = {"all": asked}
    tolerances = dict(asked or {}) if "all" in (asked or {}) else {**recorded, **(asked or {})}
    for metric, value in tolerances.items():
        pick("metric to gate", metric, dict.fromkeys((*METRICS, "all")))
        require(0 <= value < math.inf, f"The tolerance {value} must be a number, 0 or more.")
    return {metric: float(value) for metric, value in tolerances.items()}


def check_timing(baseline: Baseline, reference: str | None, max_slowdown: float | None) -> None:
    """Refuse a reference method that the baseline cannot time a machine by."""
    if reference is None:
        require(max_slowdown is None, "A slowdown is relative to a method. Name it as reference.")
        return
    require(
        max_slowdown is None or max_slowdown > 1, f"A slowdown of {max_slowdown} must be over 1."
    )
    entries = baseline.rows.values()
    methods = dict.fromkeys(entry.method for entry in entries)
    pick("recorded method", reference, methods)
    require(len(methods) > 1, f"Only {reference!r} is recorded. Record another method beside it.")
    time_s = sum(entry.runtime_s or 0 for entry in entries if entry.method == reference)
    require(
        time_s >= MIN_TIME_S,
        f"The reference {reference!r} took {time_s:.3f} s, which is too short to time a machine "
        f"by. Choose a method that takes {MIN_TIME_S} s or more.",
    )
