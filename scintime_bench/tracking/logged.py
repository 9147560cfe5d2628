"""Turn logged runs back into the rows and tables of their sweeps."""

import json
import logging
import math
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from scintime_bench.scoring.metrics import HEADLINES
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


def row_identity(run: Run) -> str:
    """Return a text that is the same for equal rows of different sweeps."""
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
