"""Read sweeps back from MLflow, creating nothing."""

import json
import logging
import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import pandas as pd
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from scintime_bench.core.errors import InputError, quote_some, require
from scintime_bench.scoring.metrics import HEADLINES
from scintime_bench.tracking.connect import DATABASE, local_uri
from scintime_bench.tracking.runs import search
from scintime_bench.tracking.sweep_log import METRIC_TYPES, table_file
from scintime_bench.tracking.values import mlflow_key

logger = logging.getLogger(__name__)

IDENTITY = ("dataset", "method", "pseudotime", "gold_standard", "protocol", "seed", "overrides")
"""The labels in which equal rows agree."""
SOURCES = {"dataset": "dataset.expression", "gold_standard": "gold_standard.file"}
"""The parameter that says which file a name stands for."""


@dataclass(frozen=True, eq=False)
class LoggedSweeps:
    """Some sweeps, oldest first, and their rows by `run_id`."""

    client: MlflowClient
    parents: Sequence[Run]
    children: Mapping[str, Run]
    n_logged: Mapping[str, int]
    """Each sweep's rows, those that a later sweep replaced included."""

    def scores(self) -> pd.DataFrame:
        """Return the rows as the sweep returned them. Files that share a name go by their paths."""
        scores = pd.DataFrame(
            _labels(run.data.tags)
            | _metrics(run)
            | {"sweep_id": run.data.tags["mlflow.parentRunId"], "run_id": run_id}
            for run_id, run in self.children.items()
        )
        for name, key in SOURCES.items():
            paths = pd.Series([run.data.params.get(key, "") for run in self.children.values()])
            by_sweep = paths.groupby([scores[name], scores["sweep_id"]]).transform("nunique")
            is_shared = paths.groupby(scores[name]).transform("nunique") > by_sweep
            scores[name] = scores[name].mask(is_shared & (paths != ""), paths)
        return scores

    def details(self) -> dict[str, dict[str, str]]:
        """Return each row's config, under dotted keys, together with its tags."""
        return {run_id: run.data.params | run.data.tags for run_id, run in self.children.items()}

    def sweeps(self) -> pd.DataFrame:
        """Return `sweep_id`, `name`, `started`, `n_planned` and `n_logged` for each sweep."""
        return pd.DataFrame(
            {
                "sweep_id": run.info.run_id,
                "name": run.info.run_name,
                "started": pd.Timestamp(run.info.start_time, unit="ms", tz="UTC"),
                "n_planned": int(run.data.params["n_rows"]),
                "n_logged": self.n_logged[run.info.run_id],
            }
            for run in self.parents
        )

    def table(self, run_id: str, name: str) -> pd.DataFrame | None:
        """Return one of a row's tables, or None if it has none or the file is lost."""
        run, file = self.children[run_id], table_file(name)
        if all(one["path"] != file for one in json.loads(run.data.tags["mlflow.loggedArtifacts"])):
            return None
        try:
            # Unlike pandas' reader, this leaves a gene named 007 as text.
            return pd.DataFrame(**json.loads(self._download(run, file)))
        except (OSError, ValueError, MlflowException) as error:
            logger.debug("Cannot read %s of run %s: %s", file, run_id, error)
            return None

    def _download(self, run: Run, file: str) -> bytes:
        location = urlparse(run.info.artifact_uri)
        if location.scheme == "file":
            # The client would query the store again, and copy the file.
            return Path(url2pathname(location.path), file).read_bytes()
        with tempfile.TemporaryDirectory(prefix="scintime-bench-") as folder:
            return Path(self.client.download_artifacts(run.info.run_id, file, folder)).read_bytes()


def read_sweeps(
    results: Path, wanted: Sequence[str], *, uri: str | None, experiment: str
) -> LoggedSweeps:
    """Read the sweeps with these ids or prefixes, or "all", or with none the latest that has rows.

    Of equal rows in several sweeps, only the latest is kept.
    """
    try:
        client = _open(results, uri or os.getenv("MLFLOW_TRACKING_URI"))
        found = client.get_experiment_by_name(experiment)
        if found is None or found.lifecycle_stage != "active":
            raise InputError(
                f"The MLflow store has no experiment {experiment!r}. "
                "Run a sweep first, or check tracking_experiment."
            )
        return _read(client, found.experiment_id, wanted)
    except (MlflowException, SQLAlchemyError, ImportError) as error:
        reason = " ".join(str(error).split())[:300]
        raise InputError(
            f"Cannot read the MLflow store: {reason} Check tracking_uri and MLFLOW_TRACKING_URI."
        ) from error


def _open(results: Path, uri: str | None) -> MlflowClient:
    if not uri:
        require(
            (results / DATABASE).is_file(),
            f"{results} holds no MLflow store. Run a sweep first, or check --results.",
        )
        with FileLock(results / ".lock"):
            return MlflowClient(local_uri(results))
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
        later = set(map(_identity, kept))
        kept[:0] = [run for run in rows if _identity(run) not in later]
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


def _identity(run: Run) -> str:
    labels = _labels(run.data.tags)
    files = [run.data.params.get(key) for key in SOURCES.values()]
    return json.dumps([files, *(labels[key] for key in IDENTITY)], sort_keys=True)


def _labels(tags: Mapping[str, str]) -> dict[str, Any]:
    return {
        **{key: tags.get(key) for key in IDENTITY[:5]},
        "seed": int(tags["seed"]),
        "overrides": _mapping(tags["overrides"]),
        "defaults": _mapping(tags["defaults"]),
        "model": tags["model"],
        "control": tags["control"] == "true",
        "status": tags["status"],
        "reason": tags.get("reason", ""),
        "cached": tags["cached"] == "true",
        "network": tags.get("network"),
    }


def _mapping(text: str) -> dict[str, Any]:
    """Parse a JSON object. Of one that was cut at MLflow's limit, keep the whole items."""
    while text:
        try:
            return json.loads(text)
        except ValueError:
            head, comma, _ = text.rpartition(', "')
            text = comma and head + "}"
    return {}


def _metrics(run: Run) -> dict[str, Any]:
    numbers, tags = dict(run.data.metrics), run.data.tags
    values: dict[str, Any] = dict.fromkeys(HEADLINES[tags["protocol"]])
    for name, kind in _mapping(tags.get("metric_types", "")).items():
        key = mlflow_key(name)
        if key in numbers:
            values[name] = METRIC_TYPES[kind](numbers.pop(key))
        else:
            values[name] = {"str": tags.get(key, ""), "float": math.nan}.get(kind)
    values.setdefault("runtime_s", None)
    return values | numbers
