"""Find logged sweeps in MLflow, creating nothing."""

import logging
from collections.abc import Sequence
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Run
from sqlalchemy import make_url

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.tracking.connect import chosen_uri, existing_local_uri, store_errors
from scintime_bench.tracking.logged import LoggedSweeps, row_identity
from scintime_bench.tracking.runs import search

logger = logging.getLogger(__name__)


def read_sweeps(
    results: Path, wanted: Sequence[str], *, uri: str | None, experiment: str
) -> LoggedSweeps:
    """Read the sweeps with these ids or prefixes, or "all", or with none the latest that has rows.

    Of equal rows in several sweeps, only the latest is kept.
    """
    with store_errors("read"):
        client = _open(results, chosen_uri(uri))
        found = client.get_experiment_by_name(experiment)
        if found is None or found.lifecycle_stage != "active":
            raise InputError(
                f"The MLflow store has no experiment {experiment!r}. "
                "Run a sweep first, or check tracking_experiment."
            )
        return _read(client, found.experiment_id, wanted)


def _open(results: Path, uri: str | None) -> MlflowClient:
    if not uri:
        return MlflowClient(existing_local_uri(results))
    if uri.startswith("sqlite"):
        database = Path(make_url(uri).database or "")
        require(database.is_file(), f"There is no MLflow store {database}. Check tracking_uri.")
    return MlflowClient(uri)


def _read(client: MlflowClient, experiment_id: str, wanted: Sequence[str]) -> LoggedSweeps:
    parents, n_logged = [], {}
    kept: list[Run] = []
    for parent in _choose(list(search(client, experiment_id, "tags.kind = 'sweep'")), wanted):
        sweep_id = parent.info.run_id
        runs = search(client, experiment_id, f"tags.`mlflow.parentRunId` = '{sweep_id}'")
        # Any other child was cut off before its scores were all logged.
        ended = [run for run in runs if run.info.status in ("FINISHED", "FAILED")]
        rows = [run for run in ended if "status" in run.data.tags]
        if not rows:
            logger.warning("Sweep %s has no finished row, and is left out.", sweep_id[:8])
            continue
        rows.sort(key=lambda run: (int(run.data.tags.get("row", 0)), run.info.start_time))
        later = set(map(row_identity, kept))
        kept[:0] = [run for run in rows if row_identity(run) not in later]
        parents.append(parent)
        n_logged[sweep_id] = len(rows)
        if not wanted:
            break
    require(kept, "The MLflow store has no finished row to read. Run a sweep first.")
    return LoggedSweeps(client, parents[::-1], {run.info.run_id: run for run in kept}, n_logged)


def _choose(sweeps: list[Run], wanted: Sequence[str]) -> list[Run]:
    if not wanted or "all" in wanted:
        return sweeps
    ids = [sweep.info.run_id for sweep in sweeps]
    for prefix in wanted:
        matches = [one for one in ids if one.startswith(prefix)]
        latest = quote_some(one[:8] for one in ids) or "none"
        require(matches, f"There is no sweep {prefix!r}. The latest are {latest}.")
        require(len(matches) == 1, f"{prefix!r} starts {quote_some(matches)}. Give more of the id.")
    return [sweep for sweep in sweeps if sweep.info.run_id.startswith(tuple(wanted))]
