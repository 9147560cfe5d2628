import numpy as np
import pandas as pd
import pytest
from granger_support import read_public, trajectory
from sklearn.linear_model import LassoLars
from sklearn.preprocessing import StandardScaler

from scintime_bench.algorithms.granger import cross_validation
from scintime_bench.algorithms.granger.cross_validation import cross_validate
from scintime_bench.algorithms.granger.penalty_search import histogram_mode, search_penalty
from scintime_bench.core.errors import UnsuitableDataError
from scintime_bench.core.parallel import use_threads


@pytest.mark.parametrize(("n_genes", "n_cells", "depth"), [(10, 83, 1e-4), (50, 35, 1e-2)])
def test_errors_match_scikit_learn(n_genes, n_cells, depth):
    values = trajectory(0, n_genes=n_genes, n_cells=n_cells)[0]
    curves = cross_validate(values, np.array([0]))
    assert curves.penalties[0, -1] / curves.penalties[0, 0] == pytest.approx(depth)
    others, response = values[1:].T, values[0]
    for step in (0, 15, 30):
        predicted = np.empty(n_cells)
        for fold in range(10):
            tested = np.arange(n_cells) % 10 == fold
            scaled = StandardScaler().fit(others[~tested]).transform(others)
            model = LassoLars(alpha=curves.penalties[0, step]).fit(
                scaled[~tested], response[~tested]
            )
            predicted[tested] = model.predict(scaled[tested])
        assert curves.errors[0, step] == pytest.approx(
            np.mean((predicted - response) ** 2), rel=1e-3
        )


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("esc_endoderm", ("data1", "X_SCODE_data.mat")),
        ("retinoic_acid", ("data2", "X_DiffGenesAllCells.mat")),
    ],
)
def test_penalties_match_cv_glmnet(public_data, reference, name, files):
    expression = read_public(public_data, *files)[0]
    theirs = pd.read_csv(reference / f"{name}_cv_glmnet.tsv", sep="\t")
    curves = cross_validate(expression.to_numpy().T, expression.columns.get_indexer(theirs["gene"]))
    np.testing.assert_allclose(curves.penalties[:, 0], theirs["lambda_max"], rtol=1e-4)
    np.testing.assert_allclose(np.nanmin(curves.errors, axis=1), theirs["mse_min"], rtol=0.02)
    for ours, column in zip(curves.choose(), ["lambda_min", "lambda_1se"], strict=True):
        assert np.median(np.abs(ours / theirs[column] - 1)) < 0.1


def test_halved_targets_and_a_full_working_set_change_no_error(monkeypatch):
    values = trajectory(2, n_genes=120, n_cells=30)[0]
    few = cross_validate(values, np.arange(115, 120))
    monkeypatch.setattr(cross_validation, "_SPARE_MEMBERS", 1)
    many = cross_validate(values, np.arange(120))
    np.testing.assert_allclose(many.errors[115:], few.errors, rtol=1e-2)


def test_the_mode_of_cv_glmnets_penalties(reference):
    theirs = pd.read_csv(reference / "esc_endoderm_cv_glmnet.tsv", sep="\t")
    assert round(histogram_mode(theirs["lambda_min"].to_numpy()), 3) == 0.004
    assert round(histogram_mode(theirs["lambda_1se"].to_numpy()), 3) == 0.02


def test_an_outlier_does_not_set_the_bin_width():
    assert histogram_mode(np.array([*range(31), 10.2, 10.4, 1e6])) == 10.5


def test_the_sample_follows_seed_and_names_and_leaves_out_rare_genes():
    expression = pd.DataFrame(trajectory(1)[0].T).add_prefix("g")
    padded = expression.iloc[:, ::-1].assign(flat=1.0, rare=(expression.index < 3) * 1.0)
    first, second = (search_penalty(data, 0, max_genes=5) for data in (expression, padded))
    pd.testing.assert_frame_equal(first.genes, second.genes)
    assert len(first.genes) == 5
    assert set(search_penalty(expression, 1, max_genes=5).genes["gene"]) != set(first.genes["gene"])


def test_too_few_usable_genes_are_refused():
    with pytest.raises(UnsuitableDataError, match="Set the penalties"):
        search_penalty(pd.DataFrame(np.eye(6)), 0)


def test_the_thread_count_does_not_change_the_penalties():
    values = np.random.default_rng(0).poisson(2, (200, 500)).astype(float)
    found = []
    for n_threads in (1, 2):
        with use_threads(n_threads):
            found.append(cross_validate(values, np.arange(40)).penalties)
    np.testing.assert_array_equal(*found)
