import numpy as np
import pytest
from planted_trajectories import assert_finds_both_arms, dataset_of, esc_dataset, planted
from scipy import special, stats
from scipy.sparse import csgraph
from scipy.sparse.linalg import aslinearoperator
from scipy.spatial.distance import cdist, pdist
from threadpoolctl import threadpool_limits

from scintime_bench.data.orderings.centres import count_centres, k_means
from scintime_bench.data.orderings.ddrtree import ddrtree, fit_ddrtree
from scintime_bench.data.orderings.given import agreement
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.data.simulate import simulate


def by_definition(x, n_centres):
    """The published updates, on a genes x cells matrix, with every matrix formed in full."""
    stiffness, gamma, sigma = 5 * x.shape[1], 10, 0.001
    z = np.linalg.eigh(x @ x.T)[1][:, -2:].T @ x
    y = k_means(z.T, n_centres).T
    objectives = [np.inf]
    for _ in range(20):
        tree = csgraph.minimum_spanning_tree(cdist(y.T, y.T)).toarray() > 0
        laplacian = csgraph.laplacian((tree | tree.T).astype(float))
        closeness = -cdist(z.T, y.T, "sqeuclidean") / sigma
        fit = special.logsumexp(closeness, axis=1).sum()
        objectives.append(stiffness * np.trace(y @ laplacian @ y.T) - gamma * sigma * fit)
        if abs(objectives[-1] / objectives[-2] - 1) < 0.001:
            break
        r = special.softmax(closeness, axis=1)
        h = np.diag(r.sum(axis=0)) + stiffness / gamma * laplacian
        c = (x + x @ r @ np.linalg.inv((1 + gamma) / gamma * h - r.T @ r) @ r.T) / (1 + gamma)
        z = np.linalg.eigh(c @ x.T + x @ c.T)[1][:, -2:].T @ c
        y = z @ r @ np.linalg.inv(h)
    return z.T, y.T


@pytest.mark.parametrize("n_genes", [30, 220])
def test_the_fit_matches_the_definition(n_genes):
    scaled = stats.zscore(planted(n_arms=2, n_genes=n_genes).expression)
    result = fit_ddrtree(aslinearoperator(scaled), n_dimensions=2, n_centres=40)
    expected = by_definition(scaled.T, 40)
    np.testing.assert_allclose(pdist(np.vstack(result)), pdist(np.vstack(expected)), atol=1e-6)


def test_the_number_of_centres_is_monocle_s():
    assert [count_centres(None, n_cells) for n_cells in (50, 100, 356)] == [50, 100, 112]


@pytest.mark.parametrize(
    ("root", "sign"),
    [
        ({}, 1),
        ({"root_markers": ["g001"]}, -1),
        ({"root_label": "early", "root_column": "stage"}, 1),
    ],
)
def test_a_line_is_ordered_from_the_chosen_end(root, sign):
    dataset = planted()
    assert sign * agreement(ddrtree(dataset, **root), dataset.pseudotime) > 0.98


def test_a_root_cell_in_the_middle_starts_there():
    dataset = planted()
    from_middle = (dataset.pseudotime - 1).abs()
    result = ddrtree(dataset, root_cell=from_middle["time"].idxmin())
    assert agreement(result, from_middle) > 0.95


def test_a_fork_gives_two_branches():
    dataset = planted(n_arms=2)
    branches = ddrtree(dataset, branches=True)
    assert_finds_both_arms(branches, dataset)
    assert agreement(branches, dataset.pseudotime) > 0.97
    np.testing.assert_allclose(branches.mean(axis=1), ddrtree(dataset)["pseudotime"])


@pytest.mark.parametrize("n_branches", [1, 2])
def test_simulated_counts_are_ordered(n_branches):
    dataset = sort_by_name(simulate(n_branches=n_branches).dataset)
    assert agreement(ddrtree(dataset), dataset.pseudotime) > 0.8


def test_results_repeat_exactly_on_any_number_of_threads():
    dataset = planted(n_arms=2, n_genes=250)
    with threadpool_limits(2):
        first = ddrtree(dataset)
    with threadpool_limits(1):
        assert ddrtree(dataset).equals(first)


def test_identical_cells_get_the_same_time():
    times = ddrtree(dataset_of(np.repeat(np.eye(3), 10, axis=0)), root_cell="c0000")
    np.testing.assert_allclose(np.ptp(times.to_numpy().reshape(3, 10), axis=1), 0, atol=1e-9)
    assert times.iloc[0, 0] < times.iloc[-1, 0]


def test_it_agrees_with_monocle_on_the_esc_data(public_data):
    dataset = esc_dataset()
    assert agreement(ddrtree(dataset), dataset.pseudotime) >= 0.967
