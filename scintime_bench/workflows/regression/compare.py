"""Judge a rerun against its baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, TypeAlias, get_args

import pandas as pd

from scintime_bench.workflows.regression.baseline import Entry
from scintime_bench.workflows.regression.measure import AGREEMENT, N_DECIMALS
from scintime_bench.workflows.regression.noise import noise_tolerance

Passing: TypeAlias = Literal["same", "within tolerance", "improved", "new", "still skipped"]
Failing: TypeAlias = Literal["dropped", "slower", "changed", "missing", "skipped", "failed"]

MIN_TIME_S = 0.05
"""A shorter time, or a smaller difference of two, says more about the machine than the method."""


@dataclass(frozen=True)
class Finding:
    """What became of one row's metric, or of the whole row."""

    row: str
    subject: str
    """A metric, `runtime_s`, an input such as `dataset`, or `status`."""
    status: Passing | Failing
    recorded: float | None = None
    now: float | None = None
    tolerance: float | None = None
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.status in get_args(Passing)


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true if the check passed."""

    baseline: str
    findings: list[Finding]
    seeds: list[int]
    """Those that were used instead of the recorded ones, if any."""

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)

    def __bool__(self) -> bool:
        return self.passed

    def to_frame(self) -> pd.DataFrame:
        """Return a line for each finding."""
        return pd.DataFrame(self.findings)

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(index=False, float_format="{:.4f}".format, na_rep="")
        return f"<p><b>{'Passed' if self.passed else 'Failed'}</b></p>{table}"


def compare_scores(
    recorded: Mapping[str, Entry], now: Mapping[str, Entry], tolerances: Mapping[str, float]
) -> Iterator[Finding]:
    """Yield a finding for each metric of each row, or for a row that cannot be compared."""
    n_comparisons = sum(len(entry.scores) for entry in recorded.values() if entry.seeds)
    for name, old in recorded.items():
        if obstacles := _obstacles(name, old, now.get(name)):
            yield from obstacles
            continue
        for metric in old.scores:
            if metric == AGREEMENT and len(now[name].seeds) == 1:
                continue
            allowed = tolerances.get(metric, tolerances.get("all"))
            yield _compare_metric(name, metric, old, now[name], allowed, max(n_comparisons, 1))
    for name, new in now.items():
        if name not in recorded:
            status: Passing | Failing = "failed" if new.status == "failed" else "new"
            yield Finding(name, "status", status, detail=new.reason or "Record again to gate it.")


def _obstacles(name: str, old: Entry, new: Entry | None) -> list[Finding]:
    """List whatever keeps a row's scores from being compared."""
    if new is None:
        return [Finding(name, "status", "missing", detail="The sweep no longer has this row.")]
    if new.status == old.status == "skipped":
        return [Finding(name, "status", "still skipped", detail=new.reason)]
    if new.status != "done":
        return [Finding(name, "status", new.status, detail=new.reason)]
    if old.status == "skipped":
        return [Finding(name, "status", "new", detail="It was skipped. Record again to gate it.")]
    advice = "is not the recorded one, so the scores do not compare. Restore it, or record again."
    return [
        Finding(name, key, "changed", detail=f"The {key.replace('_', ' ')} {advice}")
        for key, checksum in old.inputs.items()
        if new.inputs.get(key, checksum) != checksum
    ]


def _compare_metric(
    name: str, metric: str, old: Entry, new: Entry, tolerance: float | None, n_comparisons: int
) -> Finding:
    before = old.scores[metric]
    if metric not in new.scores:
        if metric == AGREEMENT and not new.seeds:
            return Finding(
                name, metric, "improved", fmean(before), 1, detail="It is not random now."
            )
        return Finding(name, metric, "missing", fmean(before), detail="It is undefined now.")
    after = new.scores[metric]
    if tolerance is None:
        tolerance = noise_tolerance(
            before,
            after,
            paired=old.seeds == new.seeds and len(before) == len(after),
            n_comparisons=n_comparisons,
            step=old.steps.get(metric, 0),
            overlapping=metric == AGREEMENT,
        )
    change = round(fmean(after) - fmean(before), 2 * N_DECIMALS)
    status: Passing | Failing = "same" if after == before else "within tolerance"
    if abs(change) > tolerance:
        status = "improved" if change > 0 else "dropped"
    return Finding(name, metric, status, fmean(before), fmean(after), tolerance)


def compare_runtimes(
    recorded: Mapping[str, Entry], now: Mapping[str, Entry], *, reference: str, max_slowdown: float
) -> Iterator[Finding]:
    """Compare each row's runtime with the recorded one, scaled as the reference method's was."""
    times = {
        name: (old.runtime_s, now_s)
        for name, old in recorded.items()
        if old.runtime_s is not None and name in now and (now_s := now[name].runtime_s) is not None
    }
    own = [times.pop(name) for name in list(times) if recorded[name].method == reference]
    if not (before_s := sum(pair[0] for pair in own)):
        yield Finding(reference, "runtime_s", "missing", detail="The reference was not timed.")
        return
    scale = sum(pair[1] for pair in own) / before_s
    for name, (recorded_s, now_s) in times.items():
        expected_s = recorded_s * scale
        tolerance = max(expected_s * (max_slowdown - 1), MIN_TIME_S)
        status: Passing | Failing = "within tolerance"
        if now_s > expected_s + tolerance:
            status = "slower"
        elif now_s < min(expected_s / max_slowdown, expected_s - MIN_TIME_S):
            status = "improved"
        detail = f"Recorded time x {scale:.2f}, as for {reference}."
        yield Finding(name, "runtime_s", status, expected_s, now_s, tolerance, detail)
