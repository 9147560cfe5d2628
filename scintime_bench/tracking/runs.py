"""Open a top-level MLflow run, and close those that a killed process left running."""

import platform
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from scintime_bench.core.errors import InputError
from scintime_bench.engine.store import FORMAT_VERSION
from scintime_bench.tracking.connect import chosen_uri, connect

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
OWNERS = ".running"
"""The folder in which each process that is logging holds a lock, named in its runs' `owner` tag."""
PAGE_SIZE = 1000


@dataclass(frozen=True)
class OpenRun:
    """A run that is being logged."""

    client: MlflowClient
    experiment_id: str
    run_id: str
    common_tags: Mapping[str, str]
    """Those that its children carry too."""


@contextmanager
def open_run(
    results: Path, *, kind: str, name: str, uri: str | None, experiment: str
) -> Iterator[OpenRun]:
    """Create a run. The caller ends it, unless an error does."""
    client, experiment_id = connect(results, uri=uri, experiment=experiment)
    owner = uuid.uuid4().hex
    tags = {f"version.{library}": version(library) for library in LIBRARIES}
    tags |= {"version.python": platform.python_version(), "format_version": str(FORMAT_VERSION)}
    tags["owner"] = owner
    with _write_errors():
        has_own_store = chosen_uri(uri) is None
        _close_abandoned(client, experiment_id, results / OWNERS, has_own_store=has_own_store)
        with FileLock(lock := results / OWNERS / owner):
            run = client.create_run(experiment_id, tags=tags | {"kind": kind}, run_name=name[:200])
            try:
                yield OpenRun(client, experiment_id, run.info.run_id, tags)
            except BaseException as error:
                # The lock's file stays, so the next start closes any child that was cut off.
                with suppress(MlflowException, SQLAlchemyError):
                    status = "FAILED" if isinstance(error, Exception) else "KILLED"
                    client.set_terminated(run.info.run_id, status)
                raise
            lock.unlink(missing_ok=True)


@contextmanager
def _write_errors() -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"Cannot write to the MLflow store: {reason} Finished networks are kept, so the same "
            "command resumes."
        ) from error


def _close_abandoned(
    client: MlflowClient, experiment_id: str, owners: Path, *, has_own_store: bool
) -> None:
    """Mark as killed the runs whose owner holds its lock no longer.

    In a store that other folders log to as well, only those of this folder can be judged.
    """
    by_owner: dict[str, list[Run]] = {}
    for run in list(search(client, experiment_id, "attributes.status = 'RUNNING'")):
        if "format_version" in run.data.tags:
            by_owner.setdefault(run.data.tags.get("owner", "none"), []).append(run)
    for owner, runs in by_owner.items():
        if not owner.isalnum() or not (has_own_store or (owners / owner).exists()):
            continue
        with suppress(Timeout), FileLock(owners / owner, timeout=0):
            # Asked again, as the owner may have ended them just before it let go.
            for run_id in (run.info.run_id for run in runs):
                if client.get_run(run_id).info.status == "RUNNING":
                    client.set_terminated(run_id, "KILLED")
            (owners / owner).unlink(missing_ok=True)


def search(client: MlflowClient, experiment_id: str, query: str) -> Iterator[Run]:
    """Yield every match, newest first."""
    token = None
    while True:
        page = client.search_runs([experiment_id], query, max_results=PAGE_SIZE, page_token=token)
        yield from page
        if not (token := page.token):
            return
