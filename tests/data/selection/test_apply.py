"""Filters, gene selection and scaling, against scanpy, statsmodels and BEELINE's own script."""

import json
import logging
import tracemalloc
import warnings

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import scintime_bench as sb
from scintime_bench.data.preprocess import normalized_expression, to_dense
from scintime_bench.data.selection.statistics import trend_p_values
from scintime_bench.engine.plan import expression_digest


@pytest.fixture
def scanpy():
    with warnings.catch_warnings(action="ignore"):
        import scanpy

        yield scanpy


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    means = rng.lognormal(0, 0.4, (300, 1)) * rng.lognormal(-1, 1.5, 200)
    values = rng.poisson(means * rng.gamma(2, 0.5, means.shape)).astype(float)
    genes = [f"g{number:03}" for number in range(195)] + [f"mt-{number}" for number in range(5)]
    return pd.DataFrame(values, [f"c{number:03}" for number in range(300)], genes)


def seen(dataset):
    return normalized_expression(dataset, np.arange(len(dataset.genes)))


def test_nothing_is_filtered_by_default(counts):
    np.testing.assert_array_equal(sb.load_dataset(counts).expression, counts)


def test_filters_keep_what_pandas_keeps_and_say_how_many(counts, caplog):
    totals = counts.sum(axis=1)
    cells = counts[
        totals.between(120, 400)
        & ((counts > 0).sum(axis=1) >= 55)
        & (counts.filter(like="mt-").sum(axis=1) / totals <= 0.03)
    ]
    expected = cells.loc[:, ((cells > 0).sum() >= 5) & ((cells > 0).mean() >= 0.1)]
    limits = {"min_umis": 120, "max_umis": 400, "min_genes": 55, "max_mito_share": 0.03}
    with caplog.at_level(logging.INFO, "scintime_bench"):
        dataset = sb.load_dataset(counts, **limits, min_cells=5, min_cell_share=0.1)
    assert (list(dataset.cells), list(dataset.genes)) == (list(cells.index), list(expected))
    np.testing.assert_array_equal(dataset.expression, expected)
    assert f"min_umis=120 keeps {(totals >= 120).sum()} of 300 cells" in caplog.text
    assert f"min_cell_share=0.1 keeps {expected.shape[1]} of" in caplog.text


def test_variable_genes_and_their_log_values_are_scanpys(counts, scanpy):
    data = anndata.AnnData(counts.copy())
    data.X = data.X.copy()
    scanpy.pp.normalize_total(data)
    scanpy.pp.log1p(data)
    scanpy.pp.highly_variable_genes(data, n_top_genes=40)
    expected = data.to_df().loc[:, data.var["highly_variable"]]
    for given in (counts, data.to_df()):
        dataset = sb.load_dataset(given, n_variable_genes=40)
        assert list(dataset.genes) == list(expected)
        np.testing.assert_allclose(seen(dataset), expected, rtol=1e-6)


def test_variable_genes_of_real_cells_are_scanpys(derived, scanpy):
    data = anndata.read_h5ad(derived / "pbmc4k_half.h5ad")
    data.X = data.X.astype(np.float64)
    scanpy.pp.normalize_total(data)
    scanpy.pp.log1p(data)
    scanpy.pp.filter_genes(data, min_cells=3)
    scanpy.pp.highly_variable_genes(data, n_top_genes=1000)
    dataset = sb.load_dataset(derived / "pbmc4k_half.h5ad", min_cells=3, n_variable_genes=1000)
    assert set(dataset.genes) == set(data.var_names[data.var["highly_variable"]])


def test_pearson_residuals_of_chosen_genes_are_scanpys_of_all_genes(counts, scanpy):
    data = anndata.AnnData(counts.copy())
    scanpy.experimental.pp.normalize_pearson_residuals(data)
    dataset = sb.load_dataset(counts, n_variable_genes=40, normalize="pearson")
    np.testing.assert_allclose(seen(dataset), data.to_df()[dataset.genes], atol=1e-5)
    as_they_are = sb.load_dataset(counts, n_variable_genes=40, normalize=False)
    np.testing.assert_array_equal(seen(as_they_are), counts[dataset.genes])


BEELINE_CASES = {
    "default_n2": {},
    "no_bonferroni": {"bonferroni": False},
    "no_tfs": {"tfs": None},
    "by_pvalue": {"trend_genes_by": "p_value"},
    "n0": {"n_trend_genes": 0},
    "n500": {"n_trend_genes": 500},
    "p0": {"max_p_value": 0},
    "tf_file_without_header": {"tfs": "tfs_noheader.csv"},
    "case_mismatch": {},
}


@pytest.mark.parametrize("case", BEELINE_CASES)
def test_tfs_and_n_genes_are_beelines(reference, monkeypatch, case):
    folder = reference / "beeline_cases/gene_selection"
    monkeypatch.chdir(folder)
    cases = json.loads((folder / "expected.json").read_text())
    assert cases.keys() == BEELINE_CASES.keys()
    # BEELINE takes the first TF of a list with no header for the header, and loses it.
    lost = ["TFA"] if case == "tf_file_without_header" else []
    settings = {"n_trend_genes": 2, "tfs": "tfs.csv"} | BEELINE_CASES[case]
    assert list(sb.load_dataset(folder, **settings).genes) == sorted(cases[case]["genes"] + lost)


def test_the_trend_test_is_the_f_test_of_a_cubic_on_each_branch(counts):
    from statsmodels.api import OLS

    times = pd.DataFrame(np.random.default_rng(1).exponential(size=(300, 2)), counts.index)
    times.iloc[:100, 0] = times.iloc[200:, 1] = np.nan
    dataset = sb.make_dataset(counts.assign(flat=0), pseudotime=times)
    found, logs = trend_p_values(dataset, np.arange(300)), seen(dataset)
    for gene in np.flatnonzero(counts.mean() > 1)[:10]:
        fits = [
            OLS(logs.iloc[:, gene][time.index], np.vander(time.rank(pct=True), 4)).fit()
            for time in (times[0].dropna(), times[1].dropna())
        ]
        assert found[gene] == pytest.approx(min(1, 2 * min(fit.f_pvalue for fit in fits)))
    assert found[-1] == 1


def test_tfs_and_n_finds_planted_trends_and_takes_the_regulators_as_tfs():
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 200)
    values = rng.normal(size=(200, 30)) + np.outer(time, [3, 4, 8, 9, *[0] * 26])
    table = pd.DataFrame(values).add_prefix("g")
    whole = sb.make_dataset(table, pseudotime=time, regulators=["g0", "g9"])
    dataset = sb.load_dataset(whole, n_trend_genes=2)
    assert (list(dataset.genes), list(dataset.regulators)) == (["g0", "g2", "g3"], ["g0"])
    assert list(sb.load_dataset(table, pseudotime=time, n_trend_genes=2).genes) == ["g2", "g3"]
    with pytest.raises(sb.InputError, match="none of the 2 regulators"):
        sb.load_dataset(whole, n_trend_genes=2, tfs=[])


def test_markers_survive_selection(counts):
    rare = (counts > 0).sum().idxmin()
    settings = {"min_cell_share": 0.3, "n_variable_genes": 10}
    chosen = sb.load_dataset(counts, **settings).genes
    assert set(sb.load_dataset(counts, markers=[rare], **settings).genes) == {*chosen, rare}


def test_dropout_and_samples_are_seeded_nested_and_leave_the_genes_alone(counts):
    def load(**settings):
        return sb.load_dataset(counts, n_variable_genes=100, **settings)

    whole, some, more = (load(added_dropout=share) for share in (0, 0.2, 0.5))
    assert list(more.genes) == list(whole.genes)
    assert np.count_nonzero(more.expression) / np.count_nonzero(whole.expression) == (
        pytest.approx(0.5, abs=0.02)
    )
    assert ((more.expression == 0) | (more.expression == some.expression)).all()
    assert more.library_sizes.sum() / whole.library_sizes.sum() == pytest.approx(0.5, abs=0.03)
    small, large = (set(load(max_cells=size).cells) for size in (50, 100))
    assert len(small) == 50
    assert small < large
    assert small != set(load(max_cells=50, sampling_seed=1).cells)
    assert len(load(max_cells=1000).cells) == 300


def test_neither_order_nor_sparsity_changes_the_result(counts):
    shuffled = counts.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    data = anndata.AnnData(shuffled)
    data.X = sparse.csr_matrix(data.X)
    settings = {"min_umis": 100, "n_variable_genes": 30, "added_dropout": 0.3, "max_cells": 80}
    dense, other = (sb.load_dataset(given, **settings) for given in (counts, data))
    assert sparse.issparse(other.expression)
    np.testing.assert_array_equal(to_dense(other.expression), dense.expression)
    pd.testing.assert_frame_equal(seen(other), seen(dense))


def test_every_step_and_the_dropped_genes_change_the_cache_key(counts):
    steps = [{}, {"min_umis": 150}, {"min_cells": 20}, {"max_cells": 99}, {"added_dropout": 0.1}]
    steps += [{"normalize": False}, {"normalize": "pearson"}]
    datasets = [sb.load_dataset(counts, **settings) for settings in steps]
    datasets.append(sb.load_dataset(counts.assign(rare=np.eye(300)[0]), min_cells=20))
    np.testing.assert_array_equal(datasets[-1].expression, datasets[2].expression)
    assert len(set(map(expression_digest, datasets))) == len(datasets)


@pytest.mark.parametrize(
    ("shift", "settings", "message"),
    [
        (0, {"min_umis": 1e6}, "keeps 0 of 300 cells, whose values run from"),
        (0, {"max_mito_share": 20}, "Use 0 to 1"),
        (0, {"max_mito_share": 0.2, "mito_prefix": "zz"}, "No gene .* starts with 'zz'"),
        (0, {"n_trend_genes": 5}, "no pseudotime"),
        (0, {"n_trend_genes": 5, "n_variable_genes": 5}, "only one"),
        (0.5, {"min_umis": 1}, "needs raw counts"),
        (-1, {"n_variable_genes": 5}, "is scaled"),
        (-1, {"min_cells": 5}, "negative"),
        (-1, {"added_dropout": 0.5}, "negative"),
    ],
)
def test_a_step_that_cannot_work_is_refused(counts, shift, settings, message):
    with pytest.raises(sb.InputError, match=message):
        sb.load_dataset(counts + shift, **settings)


def test_a_sparse_file_is_never_held_twice(workspace):
    block = sparse.csr_matrix(np.random.default_rng(0).poisson(0.7, (1000, 300)), dtype=np.float32)
    matrix = sparse.vstack([block] * 40, format="csr")
    symbols = {"gene_symbols": [f"g{number % 299}" for number in range(300)]}
    with warnings.catch_warnings(action="ignore"):
        anndata.AnnData(matrix, var=symbols).write_h5ad("x.h5ad")
    tracemalloc.start()
    dataset = sb.load_dataset("x.h5ad", min_umis=190, min_cells=3, n_variable_genes=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(dataset.genes) == 10
    assert peak < 1.7 * (matrix.data.nbytes + matrix.indices.nbytes)
