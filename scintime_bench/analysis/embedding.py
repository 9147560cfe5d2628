"""Place genes in a plane by how their edges change, as scInTime's authors' scripts do."""

from importlib.util import find_spec
from typing import Literal, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.core.errors import require

Embedding: TypeAlias = Literal["tsne", "phate"]

LARGEST_EXACT_SVD = 500
TSNE_LEARNING_RATE = 50.0
"""Rtsne's 200, in scikit-learn's convention."""
PHATE_NEIGHBOURS = 5


def reduce_profiles(profiles: np.ndarray, *, rank: int) -> np.ndarray:
    """Return U diag(s) of the uncentred truncated SVD of genes x edges `profiles`."""
    from sklearn.utils.extmath import randomized_svd

    # t-SNE magnifies any change in rounding, so neither threads nor a seed may cause one.
    with threadpool_limits(1):
        if min(profiles.shape) <= max(LARGEST_EXACT_SVD, rank):
            vectors, values, _ = np.linalg.svd(profiles, full_matrices=False)
        else:
            vectors, values, _ = randomized_svd(
                profiles, rank, n_oversamples=30, n_iter=7, random_state=0
            )
    return vectors[:, :rank] * values[:rank]


def require_installed(method: Embedding) -> None:
    """Refuse an embedding whose library is missing."""
    require(
        method != "phate" or find_spec("phate"),
        "embedding=phate needs the optional extra. Run: pip install 'scintime-bench[phate]'",
    )


def usable_perplexity(perplexity: float, n_genes: int) -> float:
    """Lower the perplexity to the most that Rtsne allows for so many genes."""
    return min(perplexity, (n_genes - 1) / 3)


def embed(features: np.ndarray, seed: int, *, method: Embedding, perplexity: float) -> np.ndarray:
    """Return genes x 2 coordinates. t-SNE has Rtsne's defaults, with a random start."""
    from sklearn.manifold import TSNE

    scaled = features - features.mean(axis=0)
    scaled /= np.abs(scaled).max()
    if method == "phate":
        from phate import PHATE

        # Its notes would go to standard output, among the results.
        model = PHATE(knn=PHATE_NEIGHBOURS, n_pca=None, random_state=seed, verbose=-1)
    else:
        model = TSNE(
            perplexity=usable_perplexity(perplexity, len(features)),
            init="random",
            learning_rate=TSNE_LEARNING_RATE,
            random_state=seed,
        )
    with threadpool_limits(1, user_api="openmp"):
        return np.asarray(model.fit_transform(scaled), dtype=np.float64)


def mahalanobis(points: np.ndarray) -> np.ndarray:
    """Return each point's squared Mahalanobis distance from the mean, under their covariance."""
    centred = points - points.mean(axis=0)
    return np.einsum("ij,jk,ik->i", centred, np.linalg.pinv(np.cov(centred.T)), centred)


def cluster(points: np.ndarray, scores: np.ndarray, *, n_clusters: int, seed: int) -> np.ndarray:
    """Return k-means clusters, numbered from 1 by falling mean score."""
    from sklearn.cluster import KMeans

    n_clusters = min(n_clusters, len(np.unique(points, axis=0)))
    with threadpool_limits(1):
        found = KMeans(n_clusters, n_init=1, max_iter=1000, random_state=seed).fit_predict(points)
    _, labels = np.unique(found, return_inverse=True)
    means = np.bincount(labels, scores) / np.bincount(labels)
    return np.argsort(np.argsort(-means, kind="stable"))[labels] + 1
