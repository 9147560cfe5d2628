"""What a release stored must open, whole, in every later one."""

import tarfile
from pathlib import Path

import pytest

import scintime_bench as sb
from scintime_bench.engine.store import open_results

# Written with MLflow 3.1, in another folder, by:
#   run method=pearson,random 'controls=[]' seed=0,1 dataset.n_genes=10 dataset.n_cells=60
FORMAT_1 = Path(__file__).parent / "samples" / "results_format_1.tar.xz"


def test_a_results_folder_of_format_1_opens_whole_and_takes_new_sweeps(workspace):
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(workspace, filter="data")

    scores = sb.load_scores()

    means = scores.groupby("method")["average_precision"].mean()
    assert means.to_dict() == pytest.approx({"pearson": 0.249, "random": 0.269}, abs=5e-4)
    store = open_results(workspace / "results")
    assert {store.load(key).network.weights.shape for key in scores["network"]} == {(10, 10)}
    assert sb.list_cache()["state"].tolist() == ["stored"] * 3
    assert sb.write_report().is_file()
    sb.benchmark("method=variance", "controls=[]", "report=false")
    assert len(sb.load_scores(sweeps=["all"])) == 5


def test_a_regulator_analysis_of_format_1_answers_for_any_gene(workspace):
    # Written, from 12 simulated genes, by: regulators cells quality_control=false report=false
    with tarfile.open(FORMAT_1.with_name("regulators_format_1.tar.xz")) as archive:
        archive.extractall(workspace, filter="data")
    analysis = sb.load_regulators("analysis")
    assert analysis.genes["rank"].tolist() == list(range(1, 13))
    assert len(analysis.top_regulators(analysis.genes["gene"][0])) == 11
