"""Key a job by its code, its parameters and only the inputs that it asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from numbers import Integral
from pathlib import Path

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, require
from scintime_bench.core.method import Job, Method
from scintime_bench.engine.fingerprint import digest, fingerprint, named_files
from scintime_bench.engine.inputs import check_suitable


def expression_digest(dataset: Dataset) -> str:
    """Hash the matrix, its names, and how it is scaled."""
    scale = (dataset.is_counts, dataset.is_counts and dataset.normalize)
    return digest(dataset.expression, dataset.cells, dataset.genes, scale, dataset.library_sizes)


def check_seed(seed: object) -> int:
    """Return a seed that every library accepts."""
    if isinstance(seed, bool) or not isinstance(seed, Integral):
        raise InputError(f"seed={seed!r} is not a whole number. Give one, or sweep as seed=0,1.")
    require(0 <= int(seed) < 2**32, f"seed={seed} is out of range. Use 0 to {2**32 - 1}.")
    return int(seed)


def plan_job(
    method: Method,
    dataset: Dataset,
    *,
    expression: str,
    pseudotime: pd.DataFrame | None,
    seed: int,
    members: Sequence[Job] = (),
) -> Job:
    """Describe one inference on a dataset sorted by name, whose digest is `expression`."""
    check_suitable(method, dataset)
    metadata = dataset.metadata if "metadata" in method.inputs else pd.DataFrame()
    digests = {"expression": expression}
    if dataset.regulators is not None:
        digests["regulators"] = digest(dataset.regulators)
    if pseudotime is not None:
        digests["pseudotime"] = digest(pseudotime)
    if not metadata.empty:
        digests["metadata"] = digest(metadata.astype(str))
    key = digest(
        _engine_fingerprint(),
        method.fingerprint.digest,
        dict(method.params),
        [digest(path.read_bytes()) for path in named_files(method.params.values())],
        digests,
        seed if "seed" in method.inputs else None,
        [member.key for member in members],
    )
    dataset = replace(dataset, pseudotime=pseudotime, metadata=metadata)
    return Job(method, dataset, seed, key, digests, tuple(members))


@cache
def _engine_fingerprint() -> str:
    """Hash the code that prepares a method's inputs and merges its results."""
    return fingerprint(files=[Path(__file__).with_name("infer.py")]).digest
