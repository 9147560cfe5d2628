import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import scintime_bench as sb

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    cells = [f"c{number}" for number in range(40)]
    return pd.DataFrame(rng.poisson(4, (40, 5)), index=cells, columns=list("EDCBA"))


def seen_by(method_inputs, dataset, **keywords):
    """Return what each call of a method with that signature was given."""
    calls = []
    method = eval(
        f"lambda {method_inputs}: calls.append(locals()) or expression.corr()", {"calls": calls}
    )
    sb.infer(method, dataset, **keywords)
    return calls


def test_counts_arrive_sorted_scaled_to_the_median_library_and_logged(counts):
    (call,) = seen_by("expression, counts", counts)
    ordered = counts.sort_index().sort_index(axis=1).astype(float)
    totals = ordered.sum(axis=1)
    pd.testing.assert_frame_equal(call["counts"], ordered)
    pd.testing.assert_frame_equal(
        call["expression"], np.log1p(ordered.div(totals, axis=0) * totals.median())
    )


def test_other_data_arrive_as_given_and_are_refused_to_a_method_that_needs_counts(counts):
    (call,) = seen_by("expression, counts=None", counts + 0.5)
    assert call["counts"] is None
    pd.testing.assert_frame_equal(call["expression"], counts + 0.5, check_like=True)
    with pytest.raises(sb.UnsuitableDataError, match="needs raw counts"):
        seen_by("expression, counts", counts + 0.5)


def test_a_method_cannot_change_the_callers_data(counts):
    def vandal(expression):
        expression.iloc[:, :] = np.random.default_rng(0).random(expression.shape)
        return expression.corr()

    frame = counts.sort_index().sort_index(axis=1) + 0.5
    before = frame.copy()
    sb.infer(vandal, frame)
    pd.testing.assert_frame_equal(frame, before)


def test_a_single_trajectory_method_runs_per_branch_and_keeps_the_largest_magnitude(counts):
    data = counts + 0.5
    time = np.arange(40.0)
    branches = pd.DataFrame(
        {
            "a": np.where(time < 20, time, np.nan),
            "b": np.where((time > 9) & (time < 35), time, np.nan),
        },
        index=counts.index,
    )
    network = sb.infer(lambda expression, pseudotime: expression.corr(), data, pseudotime=branches)
    first, second = data[:20].corr(), data[10:35].corr()
    expected = first.where(first.abs() >= second.abs(), second) * (1 - np.eye(5))
    pd.testing.assert_frame_equal(network.to_frame(), expected, check_like=True)
    as_edges = sb.infer(
        lambda expression, pseudotime: expression.corr().stack().rename("weight").to_frame(),
        data,
        pseudotime=branches,
    )
    pd.testing.assert_frame_equal(as_edges.to_frame(), expected, check_like=True)
    (call,) = seen_by("expression, branches", data, pseudotime=branches)
    assert call["branches"].shape == (35, 2)


def test_sparse_anndata_gives_the_network_of_its_dense_frame(counts):
    time = pd.Series(np.arange(40.0), index=counts.index)
    data = anndata.AnnData(
        sparse.csr_matrix(counts.to_numpy()), obs=time.to_frame("age"), var=counts.T[[]]
    )
    expected = sb.infer("scintime", counts, pseudotime=time, n_components=2, n_windows=3)
    found = sb.infer("scintime", data, pseudotime="age", n_components=2, n_windows=3)
    pd.testing.assert_frame_equal(found.to_frame(), expected.to_frame())


def test_a_dataset_takes_other_regulators_and_pseudotime():
    dataset = sb.simulate().dataset
    time = np.arange(len(dataset.cells))
    (call,) = seen_by(
        "expression, pseudotime, regulators", dataset, pseudotime=time, regulators=dataset.genes[:2]
    )
    assert set(call["regulators"]) == set(dataset.genes[:2])
    assert call["pseudotime"][dataset.cells].tolist() == time.tolist()


def test_marker_order_is_the_summed_log_expression(counts, caplog):
    caplog.set_level("INFO")
    dataset = sb.make_dataset(counts, markers=["a", "B", "Myc"], normalize=False)
    (call,) = seen_by("expression, pseudotime", dataset, pseudotime="markers")
    assert call["pseudotime"][counts.index].tolist() == pytest.approx(
        np.log1p(counts[["A", "B"]]).sum(axis=1).tolist()
    )
    assert "'Myc'" in caplog.text


def test_consensus_is_the_mean_rank(counts):
    members = [
        sb.infer(name, counts).edges().set_index(["regulator", "target"])
        for name in ("pearson", "variance")
    ]
    expected = sum(member["weight"].abs().rank() for member in members)
    found = sb.infer("consensus", counts, methods=["pearson", "variance"]).edges()
    found = found.set_index(["regulator", "target"])["weight"][expected.index]
    assert np.corrcoef(found, expected)[0, 1] == pytest.approx(1)


def test_a_misspelt_hyperparameter_is_refused(counts):
    with pytest.raises(sb.InputError, match="Did you mean 'n_trees'"):
        sb.infer("genie3", counts, n_tree=5)


def test_inferring_and_scoring_use_no_hydra_mlflow_or_files(workspace):
    script = """
import sys, scintime_bench as sb
simulation = sb.simulate()
metrics = sb.score(sb.infer("pearson", simulation.dataset), simulation.gold_standard)
print(metrics["auroc"] > 0.5, {"hydra", "mlflow"} & set(sys.modules))
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert printed.stdout == "True set()\n"
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("layout", ["frame", "genes_in_rows.csv", "cells_in_rows.csv"])
def test_inputs_may_be_files_or_objects_whichever_way_the_table_lies(counts, write, layout):
    counts.T.to_csv("genes_in_rows.csv")
    counts.to_csv("cells_in_rows.csv")
    dataset = counts if layout == "frame" else layout
    times = pd.Series(np.linspace(0, 1, 40), counts.index, name="time")
    for given in times, "t.csv", write("t.csv", times.to_csv()):
        (call,) = seen_by("expression, pseudotime", dataset, pseudotime=given)
        assert call["pseudotime"][times.index].tolist() == pytest.approx(times.tolist())
        assert list(sb.load_dataset(dataset, pseudotime=given).genes) == list("ABCDE")
    for given in ["B"], "B", pd.DataFrame({"A": ["B"]}), "tf.txt", write("tf.txt", "B\n"):
        assert list(sb.infer("pearson", dataset, regulators=given).regulators) == ["B"]


@pytest.mark.parametrize("kind", [pd.Series, np.asarray])
def test_a_pseudotime_in_memory_follows_the_files_cells_and_chooses_its_genes(counts, kind):
    times = pd.Series(np.linspace(0, 1, 40), counts.index)
    (counts + np.outer(times, [0, 50, 0, 50, 0])).T.to_csv("x.csv")
    whole = sb.load_dataset("x.csv", pseudotime=kind(times))
    assert whole.pseudotime.iloc[:, 0][times.index].tolist() == times.tolist()
    chosen = sb.load_dataset("x.csv", pseudotime=kind(times), n_trend_genes=2)
    assert list(chosen.genes) == ["B", "D"]


def test_a_gold_standard_in_memory_may_use_the_datasets_identifiers(counts):
    identifiers = [f"ENSG{number:011}" for number in range(5)]
    genes = pd.DataFrame({"gene_symbol": counts.columns}, index=identifiers)
    data = anndata.AnnData(counts.to_numpy(), obs=counts[[]], var=genes)
    truth = pd.DataFrame({"regulator": identifiers[:1], "target": identifiers[1:2]})
    network = pd.DataFrame({"regulator": "E", "target": ["D", "C"], "weight": [2.0, 1.0]})
    assert sb.score(network, truth, data)["average_precision"] == 1
