"""Networks on disk, one file a job, named by the job's key."""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock
from scipy import sparse

from scintime_bench.core.errors import InputError, require
from scintime_bench.core.method import Cost, Job, Outcome
from scintime_bench.core.network import Extra, Network
from scintime_bench.engine.archive import read_archive, write_archive
from scintime_bench.engine.fingerprint import digest

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
ABOUT_FILE = "about.json"
PROGRESS_FILES = "[!.]*.npz"


@dataclass(frozen=True)
class Store:
    """A folder of networks and, beside it, a workspace for each job that has not finished."""

    folder: Path

    @property
    def unfinished(self) -> Path:
        return self.folder.with_name("unfinished")

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def workspace(self, key: str) -> Path:
        return self.unfinished / key

    def has_progress(self, key: str) -> bool:
        """Tell whether an unfinished job has saved something to resume from."""
        return any(self.workspace(key).glob(PROGRESS_FILES))

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        """Keep other sweeps from a job, or raise `filelock.Timeout` if one of them is at it."""
        with FileLock(path := self.unfinished / f"{key}.lock", timeout=0):
            try:
                yield
            finally:
                path.unlink(missing_ok=True)

    @contextmanager
    def attempt(self, job: Job, *, resume: bool) -> Iterator[Path]:
        """Yield a locked job's workspace, and keep it only if it ends with progress to resume."""
        workspace = self.workspace(job.key)
        if not resume:
            shutil.rmtree(workspace, ignore_errors=True)
        workspace.mkdir(parents=True, exist_ok=True)
        try:
            (workspace / ABOUT_FILE).write_text(json.dumps(describe(job)))
            yield workspace
        finally:
            if self.has_progress(job.key):
                for path in workspace.iterdir():
                    if path.name != ABOUT_FILE and not path.match(PROGRESS_FILES):
                        path.unlink(missing_ok=True)
            else:
                shutil.rmtree(workspace, ignore_errors=True)

    def save(self, job: Job, network: Network, cost: Cost | None) -> None:
        """Publish a network with what it cost, during an attempt at its job."""
        weights = network.weights
        arrays: Mapping[str, Any] = (
            {"weights": weights}
            if isinstance(weights, np.ndarray)
            else {"data": weights.data, "indices": weights.indices, "indptr": weights.indptr}
        )
        header = {
            "format_version": FORMAT_VERSION,
            "about": describe(job),
            "regulators": network.regulators.tolist(),
            "targets": network.targets.tolist(),
            "extras": {name: _encode(value) for name, value in network.extras.items()},
            "cost": cost and asdict(cost),
        }
        workspace = self.workspace(job.key)
        write_archive(self.path(job.key), header, arrays, scratch=workspace)
        for progress in workspace.glob("*.npz"):
            progress.unlink(missing_ok=True)

    def is_sound(self, key: str) -> bool:
        """Tell whether a network is stored, and undamaged."""
        return read_archive(self.path(key)) is not None

    def load(self, key: str) -> Outcome | None:
        """Return the stored outcome, or None if it is absent or damaged."""
        path = self.path(key)
        if not path.exists():
            return None
        if (stored := read_archive(path)) is None:
            logger.warning("%s is damaged, and will be computed again.", path)
            return None
        with suppress(OSError):
            # Pruning goes by the time of last use.
            os.utime(path)
        header, arrays = stored
        regulators, targets = pd.Index(header["regulators"]), pd.Index(header["targets"])
        weights: Any = arrays.get("weights")
        if weights is None:
            parts = (arrays["data"], arrays["indices"], arrays["indptr"])
            weights = sparse.csr_array(parts, shape=(len(regulators), len(targets)))
        extras = {name: _decode(value) for name, value in header["extras"].items()}
        network = Network(weights, regulators, targets, extras)
        cost = header["cost"] and Cost(**header["cost"])
        return Outcome("done", network=network, cost=cost, cached=True)


def describe(job: Job) -> dict[str, Any]:
    """Say what a job is. Jobs that differ in their code alone have the same `recipe`."""
    seed = job.seed if "seed" in job.method.inputs else None
    members = [describe(member)["recipe"] for member in job.members]
    return {
        "method": job.method.name,
        "dataset": job.dataset.name,
        "seed": seed,
        "recipe": digest(
            job.method.name, dict(job.method.params), dict(job.digests), seed, members
        ),
    }


def open_results(folder: Path, *, create: bool = True) -> Store:
    """Create a results folder, or check that this release can read it, and return its store."""
    marker, store = folder / "format.json", Store(folder / "networks")
    if not create and not marker.exists():
        return store
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        if not marker.exists() or not marker.stat().st_size:
            marker.write_text(json.dumps({"format_version": FORMAT_VERSION}))
        try:
            version = int(json.loads(marker.read_bytes())["format_version"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{marker} is damaged. Delete it, or choose another folder."
            ) from error
    require(
        version <= FORMAT_VERSION,
        f"{folder} has format {version}, but this release reads up to {FORMAT_VERSION}. "
        "Upgrade scintime-bench, or choose another folder with --results.",
    )
    return store


def _encode(value: Extra) -> Any:
    return value.to_dict("split") if isinstance(value, pd.DataFrame) else value


def _decode(value: Any) -> Extra:
    return pd.DataFrame(**value) if isinstance(value, dict) else value
