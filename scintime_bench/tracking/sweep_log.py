"""Log a sweep to MLflow: one parent run, and a child for each row."""

import json
import math
import platform
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from scintime_bench.core.nested import flatten, plain
from scintime_bench.engine.store import FORMAT_VERSION
from scintime_bench.tracking.connect import connect
from scintime_bench.workflows.benchmark import Result
from scintime_bench.workflows.rows import Row

LIBRARIES = (
    "scintime-bench",
    "arboreto",
    "hydra-core",
    "mlflow",
    "numba",
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
)
MAX_VALUE_LENGTH = 6000
METRIC_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float, "str": str}


@contextmanager
def log_sweep(
    results: Path, rows: Sequence[Row], *, uri: str | None, experiment: str
) -> Iterator[Callable[[Result], dict[str, str]]]:
    """Open the parent run, and yield a function that logs a row and returns its run's ids."""
    client, experiment_id = connect(results, uri=uri, experiment=experiment)
    common = {f"version.{name}": version(name) for name in LIBRARIES}
    common |= {"version.python": platform.python_version(), "format_version": str(FORMAT_VERSION)}
    axes = {
        "dataset": _joined(row.dataset.name for row in rows),
        "method": _joined(row.inference.method.name for row in rows),
        "seed": _joined(row.seed for row in rows),
    }
    name = _joined(row.inference.method.name for row in rows if not row.is_control)
    name = f"{name or axes['method']} on {axes['dataset']}"
    sweep_id = client.create_run(
        experiment_id, tags=common | {"kind": "sweep"}, run_name=name[:200]
    ).info.run_id
    client.log_batch(sweep_id, params=_params(axes | {"n_rows": len(rows)}))
    statuses: list[str] = []

    def log(result: Result) -> dict[str, str]:
        tags = common | {"kind": "row", "mlflow.parentRunId": sweep_id, "row": str(len(statuses))}
        statuses.append(result.labels["status"])
        return {"sweep_id": sweep_id, "run_id": _log_row(client, experiment_id, result, tags)}

    try:
        yield log
    except BaseException as error:
        client.set_terminated(sweep_id, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    client.set_terminated(sweep_id, _run_status(set(statuses)))


def _log_row(client: MlflowClient, experiment_id: str, result: Result, tags: dict[str, str]) -> str:
    labels = result.labels
    numbers = {
        key: float(value)
        for key, value in result.metrics.items()
        if isinstance(value, int | float) and math.isfinite(value)
    }
    words = {key: value for key, value in result.metrics.items() if isinstance(value, str)}
    tables = {table_file(name): table for name, table in result.tables.items()}
    described = {**labels, **words, **result.provenance}
    tags |= {
        mlflow_key(key): _text(value) for key, value in described.items() if value not in (None, "")
    }
    # MLflow keeps neither the order of metrics, nor their types, nor those without a value.
    tags["metric_types"] = _text({key: _type_name(value) for key, value in result.metrics.items()})
    # This tag makes MLflow's interface show the files as tables.
    tags["mlflow.loggedArtifacts"] = json.dumps(
        [{"path": path, "type": "table"} for path in tables]
    )
    name = f"{labels['method']} on {labels['dataset']}, seed {labels['seed']}"
    run_id = client.create_run(experiment_id, tags=tags, run_name=name[:200]).info.run_id
    now_ms = int(time.time() * 1000)
    metrics = [Metric(mlflow_key(key), value, now_ms, 0) for key, value in numbers.items()]
    client.log_batch(run_id, metrics=metrics, params=_params(flatten(result.config)))
    with tempfile.TemporaryDirectory(prefix="scintime-bench-") as folder:
        config = plain(result.config)
        files = {"config.yaml": yaml.safe_dump(config, sort_keys=False, allow_unicode=True)}
        files |= {"log.txt": result.log} if result.log else {}
        for path, table in tables.items():
            files[path] = table.to_json(orient="split", index=False, double_precision=15)
        for path, text in files.items():
            Path(folder, path).write_text(text, encoding="utf-8")
        client.log_artifacts(run_id, folder)
    client.set_terminated(run_id, _run_status({labels["status"]}))
    return run_id


def _type_name(value: object) -> str:
    return next((name for name, kind in METRIC_TYPES.items() if isinstance(value, kind)), "none")


def _run_status(statuses: set[str]) -> str:
    return "FINISHED" if statuses <= {"done", "skipped"} else "FAILED"


def _params(values: Mapping[str, Any]) -> list[Param]:
    return [Param(mlflow_key(key), _text(value)) for key, value in values.items()]


def table_file(name: str) -> str:
    """Name the artifact that holds a row's table."""
    return f"{mlflow_key(name).replace('/', '.')}.json"


def mlflow_key(name: str) -> str:
    """Replace what MLflow refuses in a key, as one bad key would lose its whole batch."""
    return re.sub(r"[^\w\-. /]|\.(?=\.)|(?<=/)[./]|[./]$", "_", name)[:250]


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value, default=str))[:MAX_VALUE_LENGTH]


def _joined(values: Iterator[object]) -> str:
    return ",".join(dict.fromkeys(map(str, values)))
