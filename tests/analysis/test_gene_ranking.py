import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats
from scipy.spatial import distance
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from scintime_bench.analysis import embedding
from scintime_bench.analysis.embedding import cluster, embed, mahalanobis, reduce_profiles
from scintime_bench.analysis.gene_ranking import rank_genes, strongest_regulators
from scintime_bench.core.errors import InputError


@pytest.mark.parametrize("n_genes", [40, 520])
def test_features_are_the_uncentred_truncated_svd(n_genes):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n_genes, n_genes)) / np.arange(1, n_genes + 1)
    profiles = 1 + factors @ rng.normal(size=(n_genes, n_genes))
    vectors, values, _ = linalg.svd(profiles)
    found = reduce_profiles(profiles, rank=10)
    np.testing.assert_allclose(np.abs(found), np.abs(vectors[:, :10] * values[:10]), atol=1e-5)


@pytest.mark.parametrize("method", ["tsne", "phate"])
def test_an_embedding_keeps_neighbours_and_repeats(method, capfd):
    if method == "phate":
        pytest.importorskip("phate")
    along = np.linspace(0, 3, 40)[:, np.newaxis]
    features = 1e-4 * np.cos(along * np.arange(1, 4))
    points = embed(features, 1, method=method, perplexity=30)
    assert trustworthiness(features, points) > 0.95
    np.testing.assert_array_equal(embed(features, 1, method=method, perplexity=30), points)
    assert capfd.readouterr().out == ""


def test_phate_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"scintime-bench\[phate\]"):
        embedding.require_installed("phate")


def test_the_score_is_the_squared_mahalanobis_distance():
    points = np.random.default_rng(0).normal(size=(50, 2)) @ [[3, 1], [0, 0.2]] + 7
    precision = linalg.inv(np.cov(points.T))
    expected = [distance.mahalanobis(one, points.mean(axis=0), precision) ** 2 for one in points]
    np.testing.assert_allclose(mahalanobis(points), expected)


def test_planted_clusters_are_found_and_numbered_by_score():
    points, labels = make_blobs(90, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    found = cluster(points, labels.astype(float), n_clusters=3, seed=0)
    assert adjusted_rand_score(labels, found) == 1
    np.testing.assert_array_equal(found, 3 - labels)


def test_the_first_seed_ranks_and_the_others_give_the_stability():
    rng = np.random.default_rng(0)
    genes, norms = pd.Index([f"g{number}" for number in range(100)]), rng.random(100)
    embeddings = rng.normal(size=(100, 2)) + 0.3 * rng.normal(size=(3, 100, 2))
    ranks = pd.DataFrame([mahalanobis(own) for own in embeddings], columns=genes).T.rank(
        ascending=False
    )
    table, agreement = rank_genes(
        genes, norms, list(embeddings), score="mahalanobis", n_clusters=4, seed=0
    )
    ranks = ranks.sort_values(0)
    assert table["gene"].tolist() == ranks.index.tolist()
    np.testing.assert_array_equal(
        table[["best_rank", "median_rank", "worst_rank"]], np.sort(ranks, axis=1)
    )
    np.testing.assert_allclose(table["top_share"], (ranks <= 5).mean(axis=1))
    pairs = stats.spearmanr(ranks).statistic[np.triu_indices(3, 1)]
    assert agreement["seed_spearman"] == pytest.approx(pairs.mean())

    table, agreement = rank_genes(genes, norms, embeddings[:1], score="norm", n_clusters=4, seed=0)
    assert table["gene"].tolist() == genes[np.argsort(-norms)].tolist()
    assert not agreement and "median_rank" not in table


@pytest.mark.parametrize("n_regulators", [7, 99])
def test_the_strongest_regulators_are_those_of_a_full_sort(n_regulators):
    slopes = np.random.default_rng(0).normal(size=(40, 300))
    expected = np.argsort(-np.abs(slopes), axis=0)[:n_regulators].T
    np.testing.assert_array_equal(strongest_regulators(slopes, n_regulators), expected)
