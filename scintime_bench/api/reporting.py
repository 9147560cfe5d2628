"""Read logged sweeps back, and report them."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from scintime_bench.report.findings import Evidence
    from scintime_bench.report.notebook import Report
    from scintime_bench.tracking.logged import LoggedSweeps

logger = logging.getLogger(__name__)

MAX_IDS_IN_NAME = 3


def load_scores(
    results: str | PathLike[str] = "results",
    *,
    sweeps: Sequence[str] | None = None,
    tracking_uri: str | None = None,
    tracking_experiment: str = "scintime-bench",
) -> pd.DataFrame:
    """Return the logged rows, as `benchmark` returned them. `sweeps` is as in `write_report`."""
    return _read(results, _listed(sweeps), tracking_uri, tracking_experiment).scores()


def write_report(
    results: str | PathLike[str] = "results",
    *,
    sweeps: Sequence[str] | None = None,
    output: str | PathLike[str] | None = None,
    tracking_uri: str | None = None,
    tracking_experiment: str = "scintime-bench",
) -> Path:
    """Write the page, tables, figures and references of logged sweeps, and return the page's path.

    `sweeps` are ids or their prefixes, or "all"; the default is the latest. Of equal rows in
    several sweeps the latest counts. The default `output` is a folder under `results`/reports.
    """
    # Imported here so that the other functions start without them.
    from scintime_bench.report.write import write_files

    wanted = _listed(sweeps)
    evidence = _evidence(_read(results, wanted, tracking_uri, tracking_experiment))
    if output is None:
        name = "all" if "all" in wanted else _folder_name(list(evidence.sweeps["sweep_id"]))
        output = Path(results, "reports", name)
    elif not wanted:
        latest = evidence.sweeps.iloc[-1]
        logger.info("Reporting the latest sweep, %.8s: %s.", latest["sweep_id"], latest["name"])
    return write_files(evidence, Path(output))


def load_report(
    results: str | PathLike[str] = "results",
    *,
    sweeps: Sequence[str] | None = None,
    tracking_uri: str | None = None,
    tracking_experiment: str = "scintime-bench",
) -> "Report":
    """Return the `findings`, `tables` and `figures` that `write_report` would write.

    In a notebook it shows the verdict, the scores and the main figures.
    """
    from scintime_bench.report.contents import gather
    from scintime_bench.report.findings import find
    from scintime_bench.report.notebook import as_report

    logged = _read(results, _listed(sweeps), tracking_uri, tracking_experiment)
    return as_report(gather(find(_evidence(logged))))


def _evidence(logged: "LoggedSweeps") -> "Evidence":
    from scintime_bench.report.findings import Evidence

    return Evidence(logged.scores(), logged.sweeps(), logged.details(), logged.table)


def _read(
    results: str | PathLike[str], wanted: Sequence[str], uri: str | None, experiment: str
) -> "LoggedSweeps":
    from scintime_bench.tracking.read import read_sweeps

    return read_sweeps(Path(results).resolve(), wanted, uri=uri, experiment=experiment)


def _listed(sweeps: Sequence[str] | None) -> list[str]:
    return [sweeps] if isinstance(sweeps, str) else list(sweeps or [])


def _folder_name(sweep_ids: Sequence[str]) -> str:
    name = "+".join(sweep_id[:8] for sweep_id in sweep_ids[-MAX_IDS_IN_NAME:])
    n_more = len(sweep_ids) - MAX_IDS_IN_NAME
    return f"{name}+{n_more}-more" if n_more > 0 else name
