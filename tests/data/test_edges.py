import logging

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest
from scipy import sparse

from scintime_bench.core.errors import InputError
from scintime_bench.core.network import Network
from scintime_bench.data.edges import as_gold_standard, as_network, read_gold_standard, read_network
from scintime_bench.data.write import write_edges

EDGES = [["B", "C", -2.0], ["A", "B", 0.5]]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "edges.csv").write_text(text, encoding="utf-8")
        return tmp_path / "edges.csv"

    return save


def rows(frame):
    return frame.to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "A,B,0.5\nB,C,-2\n",
        "TF,target,importance\nA,B,0.5\nB,C,-2\n",
        "WEIGHT,To,From\n0.5,B,A\n-2,C,B\n",
        "targetGene,regulatoryGene,weight\nB,A,0.5\nC,B,-2\n",
        "#target,source,score\nB,A,0.5\nC,B,-2\n",
        "one,other,beta\nA,B,0.5\nB,C,-2\n",
        ",0,1,2\n0,A,B,0.5\n1,B,C,-2\n",
        '"from" "to" "weight"\n"1" "A" "B" 0.5\n"2" "B" "C" -2\n',
        "Gene1,Gene2,EdgeWeight,Type\nA,B,0.5,+\nB,C,2,-\n",
        "Regulator,Target,rank,SINGE_Score,p_value\nA,B,2,0.5,0.1\nB,C,1,-2,0.01\n",
        "A,B,0.5\nB,C,1\nB,C,-2\nA,B,-0.5\n",
        ",A,B,C\nA,,0.5,0\nB,0,NA,-2\nC,0,0,0\n",
        "A,B,C\nA,0,0.5,0\nB,0,0,-2\n",
        "target,A,B\nB,0.5,0\nC,0,-2\n",
    ],
)
def test_network_layouts(saved, text):
    assert rows(read_network(saved(text)).edges()) == EDGES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2,0.5\n2,3,0.25\n", [["1", "2", 0.5], ["2", "3", 0.25]]),
        ("Gene1,Gene2,0.5\n", [["Gene1", "Gene2", 0.5]]),
        ("TF,ALB\nSOX2,ALB\n", [["SOX2", "ALB", 1], ["TF", "ALB", 1]]),
        (",Gene1,Gene2\nGene1,0,3\nGene2,0,0\n", [["Gene1", "Gene2", 3]]),
        ("TF,Gene1,Gene2\nGene1,0,3\nGene2,0,0\n", [["Gene1", "Gene2", 3]]),
    ],
)
def test_genes_that_look_like_numbers_or_headings(saved, text, expected):
    assert rows(read_network(saved(text)).edges()) == expected


def test_genes_with_only_zero_weights_are_still_named(saved):
    network = read_network(saved("A,B,1\nC,D,0\n"))
    assert (list(network.regulators), list(network.targets)) == (["A", "C"], ["B", "D"])
    assert sparse.issparse(network.weights) and network.weights.nnz == 1


@pytest.mark.parametrize("header", ["Gene1\tGene2\tEdgeWeight\n", "TF,target,importance,sign\n"])
def test_a_header_alone_is_an_empty_network(saved, header):
    assert read_network(saved(header)).edges().empty


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TF,target,weight\nA,B,1\nB,C,nan\n", "row 3, column 3"),
        ("TF,target,weight\nA,B,inf\n", "row 2, column 3"),
        ("TF,target,weight\nA,B,high\n", "holds text"),
        ("A,0.5\nB,1\n", "a column of regulators"),
        (",A,B\nA,#REF!,1\nB,1,0\n", "'#REF!' is not a number"),
        ("TF,target,p_value\nA,B,0.01\n", "cannot take the weights from 'p_value'"),
        ("TF,target,alpha,beta\nA,B,1,2\n", "cannot take the weights from 'alpha', 'beta'"),
        ("target,weight\nB,1\n", "a column of regulators"),
        (",A,B\nA,0,\nB,1,0\n", r"row 2, column 3 \('B'\)"),
        (",A,B\nA,0,1\nA,1,0\n", "appear more than once"),
    ],
)
def test_unusable_predictions_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_network(saved(text))


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("A,B\nB,C\n", [0, 0]),
        ("TF,target,distance\nA,B,0\nB,C,-500\n", [0, 0]),
        ("TF,gene\nA,B\nB,C\n", [0, 0]),
        ("Details,Values\nGene1,Gene2\nA,B\nB,C\n", [0, 0]),
        ("Gene1,Gene2,Score\nA,B,251\nB,C,3\nC,A,0\n", [0, 0]),
        ("tf,confidence,target,mor\nA,A,B,1\nB,C,C,-1\n", [1, -1]),
        ("Gene1,Gene2,Type\nA,B,+\nB,C,-\n", [1, -1]),
        ("source,target,weight\nA,B,1\nB,C,-1\n", [1, -1]),
        ("A\tB\tActivation\t1234\nB\tC\tUnknown\t567;890\n", [1, 0]),
        ("A activates B\nB represses C\n", [1, -1]),
        ("A,B,+\nA,B,-\nB,C,?\nB,C,-\n", [0, -1]),
        (",A,B,C\nA,1,1,0\nB,0,0,-1\nC,0,0,0\n", [1, -1]),
    ],
)
def test_gold_standard_layouts(saved, text, signs):
    gold_standard = read_gold_standard(saved(text))
    assert rows(gold_standard.edges) == [["A", "B", signs[0]], ["B", "C", signs[1]]]
    assert gold_standard.false_edges is None


@pytest.mark.parametrize(
    "text",
    ["A\tB\t1\nB\tA\t0\n", "TF,target,label\nA,B,TRUE\nB,A,FALSE\n", "a,b,c\nA,B,1\nB,A,0\n"],
)
def test_rows_labelled_0_are_false_edges(saved, text):
    gold_standard = read_gold_standard(saved(text))
    assert rows(gold_standard.edges) == [["A", "B", 0]]
    assert rows(gold_standard.false_edges) == [["B", "A"]]


def test_duplicates_and_self_loops_are_counted(saved, caplog):
    caplog.set_level(logging.INFO)
    gold_standard = read_gold_standard(saved("A,B\nA,A\nB,2-Sep\n" * 2), complete=True)
    assert (gold_standard.name, len(gold_standard.edges), gold_standard.complete) == (
        "edges",
        2,
        True,
    )
    assert "merged 2 duplicate rows and dropped 2 self-loops" in caplog.text
    assert "became dates: '2-Sep'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Gene1,Gene2\n", "no true edge"),
        ("A,A\n", "no true edge"),
        ("A,B,1\nA,B,0\n", "both true and false"),
        ("Gene1,Gene2,Type\nA,B,1\nB,C,0\n", "could be labels"),
    ],
)
def test_unusable_gold_standards_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_gold_standard(saved(text))


def test_a_matrix_frame_is_not_copied_whatever_its_genes_are_called():
    genes = ["regulator", "target", "weight"]
    frame = pd.DataFrame(np.arange(9.0).reshape(3, 3), index=genes, columns=genes)
    network = as_network(frame)
    assert np.shares_memory(network.weights, frame.to_numpy())
    assert list(network.regulators) == genes
    assert as_network(network) is network


def test_a_matrix_frame_may_have_nan_on_its_diagonal_only():
    frame = pd.DataFrame([[np.nan, 1], [2, np.inf]], index=[1, 2], columns=[1, 2])
    assert as_network(frame).to_frame().to_dict() == {"1": {"1": 0, "2": 2}, "2": {"1": 1, "2": 0}}
    assert np.isnan(frame.iat[0, 0])
    with pytest.raises(InputError, match="NaN or infinite, first that of '1' -> '2'"):
        as_network(frame.set_axis([2, 1], axis=1))


def test_a_matrix_of_objects_or_booleans_becomes_floats():
    frame = pd.DataFrame({"B": {"A": True}, "C": {"A": False}})
    for value in [frame, frame.astype(float).astype(object), frame.astype("Int64")]:
        assert rows(as_network(value).edges()) == [["A", "B", 1.0]]


def test_edge_frames_follow_the_rules_of_files():
    table = pd.DataFrame(EDGES, columns=["TF", "Target", "importance"])
    for frame in [
        table,
        table.iloc[:, ::-1],
        table.set_index(["TF", "Target"]),
        pd.DataFrame(EDGES),
    ]:
        assert rows(as_network(frame).edges()) == EDGES
        assert rows(as_gold_standard(frame).edges) == [["A", "B", 1], ["B", "C", -1]]
    assert as_network(table.iloc[:0]).edges().empty
    numbered = pd.DataFrame({"source": [1], "target": [2], "weight": [0.5]})
    assert rows(as_network(numbered).edges()) == [["1", "2", 0.5]]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.eye(2), "type ndarray"),
        (pd.DataFrame({"A": [0.5], "B": [1.5], "C": ["x"]}), "values where names"),
        (pd.DataFrame({"TF": ["A"], "target": ["B"], "weight": [np.nan]}), "'A' -> 'B' is nan"),
        (pd.DataFrame({"TF": [None], "target": ["B"], "weight": [1]}), "has no name"),
    ],
)
def test_unusable_values_are_refused(value, message):
    with pytest.raises(InputError, match=message):
        as_network(value)


@pytest.mark.parametrize("file", ["edges.tsv", "edges.tsv.gz"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("odd_name", ["#1, a;b", 'a"b\tc'])
def test_written_edges_read_back_exactly(tmp_path, file, dtype, odd_name):
    rng = np.random.default_rng(0)
    genes = pd.Index(sorted(["NA", "1", "Sëx2", "target", odd_name]))
    weights = rng.normal(size=(5, 5)) * 10.0 ** rng.integers(-30, 30, size=(5, 5))
    weights = weights.astype(dtype)
    write_edges(Network(weights, genes, genes), tmp_path / file)
    np.testing.assert_array_equal(read_network(tmp_path / file).weights.toarray(), weights)
    table = pd.read_csv(tmp_path / file, sep="\t")
    assert list(table) == ["regulator", "target", "weight"]
    assert table["weight"].abs().is_monotonic_decreasing


def test_an_empty_network_is_written_as_a_header(tmp_path):
    write_edges(as_network(pd.DataFrame({"A": {"B": 0.0}})), tmp_path / "new" / "edges.tsv")
    assert (tmp_path / "new" / "edges.tsv").read_text() == "regulator\ttarget\tweight\n"


def test_a_failed_write_keeps_the_existing_file(saved, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    path = saved("earlier results")
    monkeypatch.setattr(pyarrow.csv, "write_csv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_edges(as_network(pd.DataFrame(EDGES)), path)
    assert path.read_text() == "earlier results"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("pattern", "n_true", "n_false"),
    [
        ("tschaffter/**/DREAM4_GoldStandard_InSilico_Size100_1.tsv", 176, 9724),
        ("gitter-lab/**/DyngenGoldStandard.txt", 164, 0),
        ("Murali-group/**/GSD_2000_0/refNetwork.csv", 76, 0),
    ],
)
def test_published_gold_standards(public_data, pattern, n_true, n_false):
    found = read_gold_standard(next(public_data.glob(pattern)))
    assert len(found.edges) == n_true
    assert (0 if found.false_edges is None else len(found.false_edges)) == n_false


def test_beeline_predictions_read_as_pandas_reads_them(public_data):
    paths = list(public_data.glob("Murali-group/Beeline/outputs/**/rankedEdges.csv"))
    assert len(paths) >= 12
    for path in paths:
        table = pd.read_csv(path, sep="\t", converters={"EdgeWeight": float})
        expected = table["EdgeWeight"].abs().groupby([table["Gene1"], table["Gene2"]]).max()
        found = read_network(path).edges().set_index(["regulator", "target"])["weight"].abs()
        assert found.to_dict() == expected[expected > 0].to_dict()
