"""Keep each seed's embedding in the cache, as it takes longer than the networks do."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from filelock import Timeout

from scintime_bench.analysis.embedding import embed
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.method import Job, Method
from scintime_bench.core.network import Network
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.fingerprint import digest, fingerprint
from scintime_bench.workflows.regulators.settings import RegulatorSettings

NAME = "gene_embedding"
"""What the cache lists as the method."""
AXES = pd.Index(["x", "y"])


def plan_embeddings(
    features: pd.DataFrame,
    dataset: Dataset,
    settings: RegulatorSettings,
    executor: Executor,
    *,
    seed: int,
) -> list[Callable[[], np.ndarray]]:
    """Return a function a seed, which loads or computes the points of genes x `features`."""
    params = {"method": settings.embedding, "perplexity": settings.perplexity}
    code = fingerprint(modules=[embed.__module__])
    method = Method(NAME, embed, {"seed": True}, params, code)
    digests = {"features": digest(features.to_numpy(), features.index)}
    n_seeds = settings.n_seeds if settings.score == "mahalanobis" else 1
    jobs = [
        Job(method, dataset, own, digest(code.digest, params, digests, own), digests)
        for own in ((seed + offset) % 2**32 for offset in range(n_seeds))
    ]
    return [partial(_points, features, job, executor) for job in jobs]


def _points(features: pd.DataFrame, job: Job, executor: Executor) -> np.ndarray:
    store = executor.store
    if executor.use_cache and (stored := store.load(job.key)) and stored.network:
        return np.asarray(stored.network.weights)
    points = embed(features.to_numpy(), job.seed, **job.method.params)
    # Whoever holds the lock is saving the same points.
    with suppress(Timeout), store.lock(job.key), store.attempt(job, resume=False):
        store.save(job, Network(points, features.index, AXES), None)
    return points
