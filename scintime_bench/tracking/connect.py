"""Open MLflow: the SQLite store in a results folder, or the address that the user set."""

import logging
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import SQLAlchemyError

from scintime_bench.core.errors import InputError, require

logger = logging.getLogger(__name__)

DATABASE = "mlflow.db"
ARTIFACTS = "artifacts"


def chosen_uri(uri: str | None) -> str | None:
    """Return the address that the user set, or None for the results folder's own store."""
    return uri or os.getenv("MLFLOW_TRACKING_URI") or None


@contextmanager
def store_errors(action: str) -> Iterator[None]:
    """Turn a failure of MLflow, or a database driver that is absent, into an `InputError`."""
    try:
        yield
    except (MlflowException, SQLAlchemyError, ImportError) as error:
        reason = " ".join(str(error).split())[:300]
        raise InputError(
            f"Cannot {action} the MLflow store: {reason} "
            "Check tracking_uri and MLFLOW_TRACKING_URI."
        ) from error


def connect(results: Path, *, uri: str | None, experiment: str) -> tuple[MlflowClient, str]:
    """Return a client and the experiment's id, creating the store and the experiment if need be."""
    uri = chosen_uri(uri)
    # Two processes that create one store or one experiment at the same time crash.
    with store_errors("open"), FileLock(results / ".lock"):
        client = MlflowClient(uri or local_uri(results))
        found = client.get_experiment_by_name(experiment)
        if found is None:
            # A server keeps its own artifacts. A database has no place for them.
            is_server = bool(uri and uri.startswith(("http", "databricks")))
            location = None if is_server else (results / ARTIFACTS).as_uri()
            return client, client.create_experiment(experiment, location)
    require(
        found.lifecycle_stage == "active",
        f"The MLflow experiment {experiment!r} was deleted. "
        "Restore it, or set tracking_experiment=NAME.",
    )
    return client, found.experiment_id


def existing_local_uri(results: Path) -> str:
    """Return the address of the folder's own store, which a sweep must have created."""
    require(
        (results / DATABASE).is_file(),
        f"{results} holds no MLflow store. Run a sweep first, or name its folder with --results.",
    )
    with FileLock(results / ".lock"):
        return local_uri(results)


def local_uri(results: Path) -> str:
    """Return the address of the folder's own store, ready for use. Hold the folder's lock."""
    database = results / DATABASE
    if not database.exists():
        logger.info("Creating the MLflow store in %s.", results)
        _create_store(database)
    try:
        _follow_move(database, (results / ARTIFACTS).as_uri())
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"Cannot use {database}: {error}. Restore it, or move it away to start a new log; "
            "the stored networks are kept."
        ) from error
    return _sqlite_uri(database)


def _create_store(database: Path) -> None:
    """Build the store under another name, as one killed while being created never opens."""

    def skip_syncs(connection: object, _: object) -> None:
        # Syncing each of MLflow's migrations takes several times as long as running them.
        if isinstance(connection, sqlite3.Connection):
            connection.execute("PRAGMA synchronous = OFF")

    for abandoned in database.parent.glob(".creating-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=".creating-", dir=database.parent) as folder:
        partial = Path(folder, DATABASE)
        event.listen(Engine, "connect", skip_syncs)
        try:
            MlflowClient(_sqlite_uri(partial)).search_experiments()
        finally:
            event.remove(Engine, "connect", skip_syncs)
        with partial.open("rb") as file:
            os.fsync(file)
        partial.replace(database)


def _sqlite_uri(database: Path) -> str:
    return URL.create("sqlite", database=str(database)).render_as_string()


def _follow_move(database: Path, location: str) -> None:
    """Point artifact paths, which MLflow stores absolute, at where the folder is now."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        stale = connection.execute(
            "SELECT experiment_id FROM experiments WHERE artifact_location LIKE ? "
            "AND artifact_location != ?",
            (f"file://%/{ARTIFACTS}", location),
        ).fetchall()
        for (experiment_id,) in stale:
            connection.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                (location, experiment_id),
            )
            connection.execute(
                "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts' "
                "WHERE experiment_id = ?",
                (location, experiment_id),
            )


def ui_command(results: Path, *, port: int) -> tuple[list[str], dict[str, str]]:
    """Return the arguments and environment that start MLflow's interface on loopback."""
    uri = existing_local_uri(results)
    arguments = [sys.executable, "-P", "-m", "mlflow", "ui", "--backend-store-uri", uri]
    arguments += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    return arguments, os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
