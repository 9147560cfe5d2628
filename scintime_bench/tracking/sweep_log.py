"""Log a sweep to MLflow: one parent run, and a child for each row."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import yaml
from mlflow import MlflowClient

from scintime_bench.core.nested import flatten, plain
from scintime_bench.tracking.runs import open_run
from scintime_bench.tracking.values import as_metrics, as_params, as_text, mlflow_key
from scintime_bench.workflows.benchmark import Result
from scintime_bench.workflows.rows import Row

METRIC_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float, "str": str}


@contextmanager
def log_sweep(
    results: Path, rows: Sequence[Row], *, uri: str | None, experiment: str
) -> Iterator[Callable[[Result], dict[str, str]]]:
    """Open the parent run, and yield a function that logs a row and returns its run's ids."""
    axes = {
        "dataset": _joined(row.dataset.name for row in rows),
        "method": _joined(row.inference.method.name for row in rows),
        "seed": _joined(row.seed for row in rows),
    }
    name = _joined(row.inference.method.name for row in rows if not row.is_control)
    name = f"{name or axes['method']} on {axes['dataset']}"
    statuses: list[str] = []
    with open_run(results, kind="sweep", name=name, uri=uri, experiment=experiment) as parent:
        client, sweep_id = parent.client, parent.run_id
        client.log_batch(sweep_id, params=as_params(axes | {"n_rows": len(rows)}))

        def log(result: Result) -> dict[str, str]:
            tags = {**parent.common_tags, "kind": "row", "mlflow.parentRunId": sweep_id}
            tags["row"] = str(len(statuses))
            statuses.append(result.labels["status"])
            run_id = _log_row(client, parent.experiment_id, result, tags)
            return {"sweep_id": sweep_id, "run_id": run_id}

        yield log
        client.set_terminated(sweep_id, _run_status(set(statuses)))


def _log_row(client: MlflowClient, experiment_id: str, result: Result, tags: dict[str, str]) -> str:
    labels = result.labels
    words = {key: value for key, value in result.metrics.items() if isinstance(value, str)}
    tables = {table_file(name): table for name, table in result.tables.items()}
    described = {**labels, **words, **result.provenance}
    tags |= {
        mlflow_key(key): as_text(value)
        for key, value in described.items()
        if value not in (None, "")
    }
    # MLflow keeps neither the order of metrics, nor their types, nor those without a value.
    tags["metric_types"] = as_text(
        {key: _type_name(value) for key, value in result.metrics.items()}
    )
    # This tag makes MLflow's interface show the files as tables.
    tags["mlflow.loggedArtifacts"] = json.dumps(
        [{"path": path, "type": "table"} for path in tables]
    )
    name = f"{labels['method']} on {labels['dataset']}, seed {labels['seed']}"
    run_id = client.create_run(experiment_id, tags=tags, run_name=name[:200]).info.run_id
    client.log_batch(run_id, as_metrics(result.metrics), as_params(flatten(result.config)))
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


def table_file(name: str) -> str:
    """Name the artifact that holds a row's table."""
    return f"{mlflow_key(name).replace('/', '.')}.json"


def _joined(values: Iterator[object]) -> str:
    return ",".join(dict.fromkeys(map(str, values)))
