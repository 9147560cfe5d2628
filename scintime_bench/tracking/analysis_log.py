"""Log an analysis to MLflow, as one run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scintime_bench.core.nested import flatten
from scintime_bench.tracking.runs import open_run
from scintime_bench.tracking.values import as_metrics, as_params


def log_analysis(
    results: Path,
    *,
    kind: str,
    name: str,
    config: Mapping[str, Any],
    metrics: Mapping[str, Any],
    files: Path,
    uri: str | None,
    experiment: str,
) -> str:
    """Log the settings, the numbers and the contents of the folder `files`; return the run's id."""
    with open_run(results.resolve(), kind=kind, name=name, uri=uri, experiment=experiment) as run:
        run.client.log_batch(run.run_id, as_metrics(metrics), as_params(flatten(config)))
        run.client.log_artifacts(run.run_id, str(files))
        run.client.set_terminated(run.run_id)
    return run.run_id
