import pandas as pd
import pytest

from scintime_bench.core.errors import InputError
from scintime_bench.data.edges import as_gold_standard, read_gold_standard


@pytest.mark.parametrize(
    ("heading", "true", "false"),
    [("label", "positive", "negative"), ("label", "T", "F"), ("interaction", "TRUE", "FALSE")],
)
def test_words_mark_true_and_false_edges(write, heading, true, false):
    path = write("gold.csv", f"TF,target,{heading}\nSox2,Nanog,{true}\nSox2,Myc,{false}\n")
    for gold in read_gold_standard(path), as_gold_standard(pd.read_csv(path)):
        assert gold.edges.to_numpy().tolist() == [["Sox2", "Nanog", 0]]
        assert gold.false_edges.to_numpy().tolist() == [["Sox2", "Myc"]]


def test_positive_and_negative_are_signs_under_another_heading(write):
    path = write("gold.csv", "TF,target,effect\nA,B,positive\nA,C,negative\n")
    assert read_gold_standard(path).edges["sign"].tolist() == [1, -1]


def test_other_words_under_label_are_refused(write):
    with pytest.raises(InputError, match="'label' holds words"):
        read_gold_standard(write("gold.csv", "TF,target,label\nA,B,positive\nA,C,maybe\n"))


@pytest.mark.parametrize(("kind", "sign"), [("pd", 0), ("inhibits", -1)])
def test_the_kind_in_a_sif_file_is_a_sign_only_if_it_says_so(write, caplog, kind, sign):
    gold = read_gold_standard(write("gold.sif", f"Sox2\t{kind}\tNanog\n"))
    assert gold.edges.to_numpy().tolist() == [["Sox2", "Nanog", sign]]
    assert "unknown" not in caplog.text
