"""Columns that look like data, and would silently change a result if they were taken for it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.data.edges import as_gold_standard, read_gold_standard, read_network
from scintime_bench.data.read import read_expression
from scintime_bench.data.read_cells import read_pseudotime


@pytest.fixture
def cells():
    values = np.random.default_rng(0).random((12, 3))
    return pd.DataFrame(values, [f"c{number}" for number in range(12)], ["Sox2", "Myc", "Klf4"])


def test_gene_annotations_are_no_cells_and_htseqs_tallies_no_genes(write):
    text = "Geneid,Chr,Start,End,Length,EntrezID,c1,c2\nA,1,5,9,4,77,1,2\nB,2,6,8,2,78,3,4\n"
    found = read_expression(write("x.csv", text + "__no_feature,0,0,0,0,0,90,91\n"))
    assert found.to_dict("list") == {"A": [1, 2], "B": [3, 4]}


@pytest.mark.parametrize(
    "names", [("dpt", "leiden"), ("Pseudotime", "Time"), ("dpt", "timepoint"), ("t", "cluster")]
)
def test_clusters_and_days_are_no_branches_in_a_file_or_a_frame(write, cells, names):
    table = pd.DataFrame({names[0]: cells["Myc"], names[1]: [0, 1, 2] * 4})
    assert read_pseudotime(write("t.csv", table.to_csv())).columns.tolist() == [names[0]]
    assert sb.make_dataset(cells, pseudotime=table).pseudotime.columns.tolist() == [names[0]]


def test_branches_of_any_name_and_columns_asked_for_are_kept(cells, caplog):
    caplog.set_level("INFO")
    table = pd.DataFrame({"left": cells["Myc"], "right": cells["Sox2"].iloc[:5]})
    assert sb.make_dataset(cells, pseudotime=table).pseudotime.columns.tolist() == ["left", "right"]
    assert "left (12 cells), right (5 cells)" in caplog.text
    metadata = pd.DataFrame({"dpt": cells["Myc"], "day": [0, 1, 2] * 4})
    dataset = sb.make_dataset(cells, metadata=metadata, pseudotime=["dpt", "day"])
    assert dataset.pseudotime.columns.tolist() == ["dpt", "day"]


def test_rs_short_truth_values_are_labels_but_the_gene_t_is_a_gene(write):
    path = write("g.csv", "TF,target,label\nT,Myc,T\nT,Klf4,F\n")
    for truth in (read_gold_standard(path), as_gold_standard(pd.read_csv(path))):
        assert truth.edges[["regulator", "target"]].to_numpy().tolist() == [["T", "Myc"]]
        assert len(truth.false_edges) == 1


def test_the_middle_of_a_sif_line_is_no_gene(write):
    edges = read_gold_standard(write("g.sif", "A\tpd\tB\nA\tpd\tC\n")).edges
    assert edges["target"].tolist() == ["B", "C"]


def test_a_prediction_may_have_signs_of_0_and_1(write):
    path = write("e.csv", "TF,target,importance,regulation\nA,B,.5,1\nA,C,.1,0\n")
    assert read_network(path).edges()["weight"].tolist() == [0.5, 0.1]


def test_python_takes_files_and_objects_in_any_mix(write, cells):
    time = cells["Myc"].rename("pseudotime")
    write("x.csv", cells.T.to_csv()), write("t.csv", time.to_csv()), write("tf.txt", "Sox2\nMyc\n")
    expected = sb.infer("leap", cells, pseudotime=time, regulators=["Sox2", "Myc"]).to_frame()
    for network in (
        sb.infer("leap", cells, pseudotime="t.csv", regulators=Path("tf.txt")),
        sb.infer(
            "leap", "x.csv", pseudotime=time, regulators=pd.DataFrame({"TF": ["Sox2", "Myc"]})
        ),
        sb.infer("leap", sb.load_dataset(cells, pseudotime="t.csv", regulators="tf.txt")),
        sb.infer("leap", sb.load_dataset("x.csv", pseudotime=time, regulators="tf.txt")),
    ):
        pd.testing.assert_frame_equal(network.to_frame(), expected)
