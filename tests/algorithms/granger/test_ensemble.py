import pickle
from contextvars import copy_context

import numpy as np
import pandas as pd
import pytest
from granger_support import trajectory

from scintime_bench.algorithms.granger import ensemble, lasso
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.core.parallel import map_pieces, use_threads
from scintime_bench.methods import onidsc, singe

SMALL = {"lags": [(3, 5), (9, 5)], "kernel_widths": [1.0], "replicates": 2}


def frames(**shape):
    values, _, times = trajectory(0, **shape)
    expression = pd.DataFrame(values.T).add_prefix("g")
    return expression.loc[:, expression.std() > 0], pd.DataFrame({"main": times})


def run(method, expression, branches, *, seed=0, regulators=None, **options):
    regulators = expression.columns if regulators is None else pd.Index(regulators)
    return method.infer(expression, branches, regulators, seed, **SMALL | options)


@pytest.mark.parametrize("method", [singe, onidsc])
def test_threads_and_gene_order_change_nothing_but_the_seed_does(method):
    expression, branches = frames()
    first = run(method, expression, branches).weights
    with use_threads(2):
        np.testing.assert_array_equal(run(method, expression, branches).weights, first)
    flipped = run(method, expression.iloc[:, ::-1], branches).weights
    np.testing.assert_array_equal(flipped[::-1, ::-1], first)
    assert not np.allclose(run(method, expression, branches, seed=1).weights, first)


@pytest.mark.parametrize("method", [singe, onidsc])
def test_a_planted_delay_gives_the_top_edge(method):
    rng = np.random.default_rng(0)
    signals = pd.DataFrame(rng.normal(size=(440, 6))).rolling(3).sum().add_prefix("g")
    expression = signals.assign(g1=signals["g4"].shift(24)).iloc[40:] + rng.normal(0, 0.1, (400, 6))
    branches = pd.DataFrame({"main": np.arange(400.0)}, index=expression.index)
    top = run(method, expression, branches, lags=[(3, 3)], kernel_widths=[0.2]).edges(1).iloc[0]
    assert (top["regulator"], top["target"]) == ("g4", "g1")


def test_members_divided_on_a_cluster_give_the_same_bits(monkeypatch):
    monkeypatch.setattr(lasso, "_TARGETS_AT_ONCE", 3)
    monkeypatch.setattr(ensemble, "_BLOCKS_A_PART", 2)
    n_pieces = []

    def map_elsewhere(function, items):
        n_pieces.append(len(items))
        return map(pickle.loads(pickle.dumps(function)), items)

    cluster = copy_context()
    cluster.run(map_pieces.set, map_elsewhere)
    divided = cluster.run(run, onidsc, *frames())
    assert n_pieces[-1] == 2 * divided.extras["n_members"]
    np.testing.assert_array_equal(divided.weights, run(onidsc, *frames()).weights)


def test_identical_genes_share_their_weight():
    expression, branches = frames(n_genes=5)
    expression = expression.assign(a=expression["g0"], z=expression["g0"])
    options = {"drop_sample_probability": 0, "penalties": [0.01], "replicates": 100}
    network = run(singe, expression, branches, **options).to_frame()
    influence = network.loc[["a", "g0", "z"], ["g1", "g2", "g3", "g4"]].sum(axis=1)
    np.testing.assert_allclose(influence / influence.sum(), 1 / 3, atol=0.12)


@pytest.mark.parametrize("method", [singe, onidsc])
@pytest.mark.parametrize(
    "shape", [{"n_genes": 2}, {"n_cells": 9}, {"n_genes": 60, "n_cells": 300, "zeros": 0.99}]
)
def test_awkward_data_give_finite_scores(method, shape):
    network = run(method, *frames(**shape))
    assert np.isfinite(network.weights).all()
    assert network.weights.min() == 0 < network.weights.max()
    assert not np.diag(network.weights).any()


def test_only_regulators_get_rows():
    network = run(singe, *frames(), regulators=["g7"]).to_frame()
    assert list(network.index) == ["g7"]
    assert list(network.columns[network.iloc[0] == 0]) == ["g7"]


def test_branches_share_a_mask_and_short_ones_are_skipped():
    expression, branches = frames()
    three = branches.assign(copy=branches["main"], short=branches["main"].where(lambda t: t < 14))
    network = run(singe, expression, three)
    np.testing.assert_allclose(network.weights, 2 * run(singe, expression, branches).weights)
    assert network.extras == {"n_members": 8, "n_members_skipped": 4}


def test_onidsc_runs_at_the_penalty_it_reports():
    searched = run(onidsc, *frames())
    extras = searched.extras
    modes = extras["penalty_best_mode"] * extras["penalty_one_se_mode"]
    assert extras["penalty"] == pytest.approx(np.sqrt(modes))
    assert set(extras["penalty_curves"]["gene"]) == set(extras["penalty_search"]["gene"])
    given = run(onidsc, *frames(), penalties=[extras["penalty"]])
    np.testing.assert_array_equal(given.weights, searched.weights)


def test_unusable_pseudotime_is_refused():
    expression, branches = frames()
    with pytest.raises(UnsuitableDataError, match="shorter lags"):
        run(singe, expression, branches, lags=[(50, 2)])
    with pytest.raises(UnsuitableDataError, match="same pseudotime"):
        run(singe, expression, branches * 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("penalties", []),
        ("penalties", [-1]),
        ("lags", [(3, 0)]),
        ("lags", [(3,)]),
        ("kernel_widths", [0]),
        ("replicates", 0),
        ("drop_sample_probability", 1),
        ("drop_zero_probability", -0.1),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(InputError, match=name):
        run(singe, *frames(), **{name: value})
