import anndata
import numpy as np
import pandas as pd
import pytest
from planted_trajectories import dataset_of
from scipy import sparse, stats

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, UnsuitableDataError
from scintime_bench.data.orderings.ccat import ccat, read_degrees

# With a reversed repeat, a self-loop, and partners that the dataset lacks.
EDGES = "G000,G001\nG001,G000\nG000,G002\nG000,G003\nG003,G003\nG001,X\nG000,\u00c9\n"
DEGREES = [4, 2, 1, 1]


@pytest.fixture
def network(tmp_path):
    path = tmp_path / "network.csv"
    path.write_text(EDGES, encoding="utf-8")
    return str(path)


def times_by_scipy(logged, degrees):
    potency = np.array([stats.pearsonr(cell, degrees).statistic for cell in logged])
    return potency.max() - potency


def test_degrees_count_distinct_partners_in_the_whole_network(tmp_path):
    (tmp_path / "old.csv").write_text(EDGES, encoding="cp1252")
    degrees = read_degrees(str(tmp_path / "old.csv"), encoding="cp1252")
    assert list(degrees[["G000", "G001", "G002", "G003", "\u00c9"]]) == [*DEGREES, 1]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("scale", "transform"), [(10, np.asarray), (1000, np.log1p)])
def test_values_are_logged_only_if_large(network, layout, scale, transform):
    values = np.random.default_rng(0).random((20, 5)) * scale
    values[0, :4] = 0.1
    times = ccat(dataset_of(layout(values)), network=network, min_common_genes=4)["ccat"]
    assert np.isnan(times.iloc[0])
    expected = times_by_scipy(transform(values[1:, :4]), DEGREES)
    np.testing.assert_allclose(times.iloc[1:], expected, atol=1e-12)


def test_it_needs_a_network_with_enough_of_the_genes(network):
    with pytest.raises(UnsuitableDataError, match=r"needs 5,000 genes in common, .* have 4 "):
        ccat(dataset_of(np.eye(5)), network=network)
    with pytest.raises(InputError, match=r"pseudotime\.network=FILE"):
        ccat(dataset_of(np.eye(5)))


def test_it_matches_scipy_on_blood_cells(derived):
    cells = anndata.read_h5ad(derived / "pbmc4k_half.h5ad")[:100]
    counts = sparse.csr_array(cells.X)
    path = derived / "protein_interactions_human.tsv.gz"
    times = ccat(
        Dataset("blood", counts, cells.obs_names, cells.var_names, True), network=str(path)
    )

    pairs = pd.read_csv(path, sep="\t", keep_default_na=False).to_numpy()
    degrees = pd.Series(
        [gene for pair in {frozenset(p) for p in pairs} if len(pair) == 2 for gene in pair]
    )
    degrees = degrees.str.upper().value_counts().reindex(cells.var_names.str.upper())
    dense = counts.toarray().astype(float)
    totals = dense.sum(axis=1, keepdims=True)
    logged = np.log2(1 + dense / totals * np.median(totals))[:, degrees.notna()]
    np.testing.assert_allclose(times["ccat"], times_by_scipy(logged, degrees.dropna()), atol=1e-12)
