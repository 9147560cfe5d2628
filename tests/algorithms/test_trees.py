import zipfile

import numpy as np
import pandas as pd
import pytest
from scintime_bench.methods import genie3
from scipy.stats import spearmanr

from scintime_bench.algorithms.trees import forest_importances
from scintime_bench.core.errors import InputError
from scintime_bench.core.parallel import use_threads
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files


@pytest.fixture
def expression():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 5)), columns=list("ABCDE"))
    return values.assign(E=values["A"] ** 2, F=1.0)


def test_forests_find_a_nonlinear_edge_and_share_one_unit_a_target(expression):
    weights = genie3.infer(expression, expression.columns, 0, n_trees=20)
    assert weights.loc["A", "E"] > 0.5
    np.testing.assert_allclose(weights.sum(), [1, 1, 1, 1, 1, 0])
    assert not np.diag(weights).any()


def test_a_lone_regulator_explains_every_target_but_itself(expression):
    weights = genie3.infer(expression, pd.Index(["B"]), 0, n_trees=3)
    assert weights.loc["B"].tolist() == [1, 0, 1, 1, 1, 0]


def test_a_forest_depends_on_the_seed_but_not_on_threads_or_other_targets(expression):
    regulators = pd.Index(["A", "C", "D"])
    expected = genie3.infer(expression, regulators, 0, n_trees=5).drop(columns="B")
    fewer = expression.drop(columns="B")
    with use_threads(2):
        assert genie3.infer(fewer, regulators, 0, n_trees=5).equals(expected)
    assert not genie3.infer(fewer, regulators, 1, n_trees=5).equals(expected)


def test_a_forest_needs_a_tree(expression):
    with pytest.raises(InputError, match="n_trees=0"):
        genie3.infer(expression, expression.columns, 0, n_trees=0)


def test_genie3_matches_the_published_esc_network(public_data):
    expression, _, _ = read_singe_files(
        fetch("gitter-lab/SINGE/data1/X_SCODE_data.mat"),
        fetch("gitter-lab/SINGE/data1/gene_list.mat"),
    )
    with zipfile.ZipFile(fetch("gitter-lab/SINGE-supplemental/files/Data_S1.zip")) as archive:
        edges = pd.read_csv(archive.open("GENIE3_Ranked_Edge_List_Data1.txt"), sep="\t")
    # The published list has its genes in the order of the strings "1", "10", "100", "11", ...
    genes = expression.columns
    true_names = dict(zip(genes, genes[np.argsort(np.arange(1, 101).astype(str))], strict=True))
    published = edges.pivot(index="Regulator", columns="Target", values="GENIE3_Score")
    published = published.rename(index=true_names, columns=true_names)
    # Targets are fitted independently, so a tenth of them tests whole forests in a tenth the time.
    targets = {genes[position]: position for position in range(0, 100, 10)}
    found = forest_importances(expression.to_numpy(), np.arange(100), targets, n_trees=1000, seed=0)
    expected = published.loc[genes, list(targets)].to_numpy()
    is_edge = np.arange(100)[:, np.newaxis] != list(targets.values())
    assert spearmanr(found[is_edge], expected[is_edge]).statistic >= 0.96
