import numpy as np
import pandas as pd
import pytest
from esc_parity import agreement, esc_inputs, published_network

from scintime_bench.algorithms.scode import search_rates
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.parallel import use_threads
from scintime_bench.methods import scode


def noise(n_cells, n_genes):
    rng = np.random.default_rng(0)
    expression = pd.DataFrame(rng.random((n_cells, n_genes))).add_prefix("G")
    return expression, pd.Series(rng.random(n_cells)), expression.columns


def search_by_definition(expression, times, rates, steps):
    best = np.inf
    for changed, rate, jitter in steps:
        proposed = rates.copy()
        proposed[changed] = rate
        latent = np.exp(np.outer(times, proposed)) + jitter
        error = np.sum((expression - latent @ np.linalg.lstsq(latent, expression)[0]) ** 2)
        if error < best:
            best, rates = error, proposed
    return rates


@pytest.mark.parametrize(
    ("n_cells", "n_dimensions", "n_times"),
    [(150, 4, 1000), (150, 20, 1000), (9, 4, 99), (80, 4, 3)],
)
def test_the_search_keeps_the_proposals_that_least_squares_would(n_cells, n_dimensions, n_times):
    rng = np.random.default_rng(0)
    times = rng.integers(n_times + 1, size=n_cells) / n_times
    expression = np.sin(np.outer(times, rng.uniform(1, 9, 25))) + rng.random((n_cells, 25))
    start = rng.uniform(-10, 2, (5, n_dimensions))
    found = search_rates(expression, times, start, n_proposals=40, rng=np.random.default_rng(1))

    replay = np.random.default_rng(1)
    draws = [
        (
            replay.integers(n_dimensions, size=5),
            replay.uniform(-10, 2, 5),
            replay.uniform(-0.001, 0.001, (n_cells, n_dimensions)),
        )
        for _ in range(40)
    ]
    for trial in range(5):
        steps = [(changed[trial], rates[trial], jitter) for changed, rates, jitter in draws]
        expected = search_by_definition(expression, times, start[trial], steps)
        np.testing.assert_array_equal(found[trial], expected)


def test_only_the_optimised_variant_recovers_a_planted_equation():
    # dA/dt = -A and dB/dt = 5 A - 6 B.
    times = pd.Series(np.linspace(0, 1, 200))
    expression = pd.DataFrame({"A": np.exp(-times), "B": np.exp(-times) - np.exp(-6 * times)})
    inputs = expression, 40 * times, expression.columns, 0
    settings = {"n_dimensions": 2, "n_iterations": 300, "n_trials": 20}
    planted = np.array([[-1, 5], [0, -6]])
    np.testing.assert_allclose(scode.infer(*inputs, **settings), planted, atol=0.2)
    assert np.abs(scode.infer(*inputs, variant="legacy", **settings) - planted).max(axis=None) > 1


def test_a_regulator_list_selects_rows():
    expression, times, genes = noise(40, 6)
    everything = scode.infer(expression, times, genes, 0, n_trials=3)
    some = scode.infer(expression, times, genes[[1, 4]], 0, n_trials=3)
    pd.testing.assert_frame_equal(some, everything.iloc[[1, 4]])


def test_the_seed_matters_and_threads_do_not():
    inputs, settings = noise(40, 6), {"n_trials": 45, "n_iterations": 5}
    expected = scode.infer(*inputs, 0, **settings)
    with use_threads(2):
        assert scode.infer(*inputs, 0, **settings).equals(expected)
    assert not scode.infer(*inputs, 1, **settings).equals(expected)


def test_negative_pseudotime_is_shifted_to_start_at_zero():
    expression, times, genes = noise(40, 6)
    pd.testing.assert_frame_equal(
        scode.infer(expression, times - 100, genes, 0, n_trials=3),
        scode.infer(expression, times - times.min(), genes, 0, n_trials=3),
    )


@pytest.mark.parametrize("shape", [(30, 2), (2, 5)])
def test_small_data_gets_fewer_dimensions_and_a_warning(shape, caplog):
    weights = scode.infer(*noise(*shape), 0, n_trials=3)
    assert "n_dimensions=2" in caplog.text
    assert weights.equals(scode.infer(*noise(*shape), 0, n_trials=3, n_dimensions=2))
    assert np.isfinite(weights).all(axis=None)


def test_a_single_time_point_is_refused():
    expression, times, genes = noise(10, 5)
    with pytest.raises(UnsuitableDataError, match="all are at 3"):
        scode.infer(expression, 0 * times + 3, genes, 0)


@pytest.mark.parametrize("name", ["n_dimensions", "n_iterations", "n_trials", "variant"])
def test_a_bad_setting_is_named(name):
    with pytest.raises(InputError, match=name):
        scode.infer(*noise(10, 5), 0, **{name: 0})


def test_the_legacy_variant_matches_the_published_esc_network(public_data):
    found = agreement(scode.infer(*esc_inputs(), 0, variant="legacy"), published_network("SCODE"))
    assert found.spearman >= 0.94
    assert found.n_shared >= 435
    assert found.pearson >= 0.99


def test_optimised_esc_networks_agree_between_seeds(public_data):
    found = agreement(*(scode.infer(*esc_inputs(), seed) for seed in (0, 1)))
    assert found.spearman >= 0.98
    assert found.n_shared >= 462
