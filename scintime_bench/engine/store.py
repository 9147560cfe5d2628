"""Networks on disk, one file a job, named by the job's key."""

import json
import logging
import uuid
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock
from scipy import sparse

from scintime_bench.core.errors import InputError, require
from scintime_bench.core.method import Cost, Outcome
from scintime_bench.core.network import Extra, Network

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Store:
    """A folder of .npz files, which hold no pickles and appear whole or not at all."""

    folder: Path

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def save(self, key: str, network: Network, cost: Cost | None) -> None:
        """Publish a network with what it cost."""
        weights = network.weights
        arrays: dict[str, Any] = (
            {"weights": weights}
            if isinstance(weights, np.ndarray)
            else {"data": weights.data, "indices": weights.indices, "indptr": weights.indptr}
        )
        header = {
            "format_version": FORMAT_VERSION,
            "regulators": network.regulators.tolist(),
            "targets": network.targets.tolist(),
            "extras": {name: _encode(value) for name, value in network.extras.items()},
            "cost": cost and asdict(cost),
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f".{uuid.uuid4().hex}.npz"
        try:
            text = json.dumps(header, default=str).encode()
            np.savez(partial, header=np.frombuffer(text, dtype=np.uint8), **arrays)
            partial.replace(self.path(key))
        finally:
            partial.unlink(missing_ok=True)

    def load(self, key: str) -> Outcome | None:
        """Return the stored outcome, or None if it is absent or damaged."""
        if not self.path(key).exists():
            return None
        try:
            with self.path(key).open("rb") as file, np.load(file) as archive:
                arrays = dict(archive)
            header = json.loads(arrays["header"].tobytes())
        except (zipfile.BadZipFile, EOFError, KeyError, ValueError):
            logger.warning("%s is damaged, and will be computed again.", self.path(key))
            return None
        regulators, targets = pd.Index(header["regulators"]), pd.Index(header["targets"])
        weights = arrays.get("weights")
        if weights is None:
            parts = (arrays["data"], arrays["indices"], arrays["indptr"])
            weights = sparse.csr_array(parts, shape=(len(regulators), len(targets)))
        extras = {name: _decode(value) for name, value in header["extras"].items()}
        network = Network(weights, regulators, targets, extras)
        cost = header["cost"] and Cost(**header["cost"])
        return Outcome("done", network=network, cost=cost, cached=True)


def open_results(folder: Path) -> Store:
    """Create a results folder, or check that this release can read it, and return its store."""
    marker = folder / "format.json"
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
    return Store(folder / "networks")


def _encode(value: Extra) -> Any:
    return value.to_dict("split") if isinstance(value, pd.DataFrame) else value


def _decode(value: Any) -> Extra:
    return pd.DataFrame(**value) if isinstance(value, dict) else value
