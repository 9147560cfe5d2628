import pytest

from scintime_bench.core.errors import InputError
from scintime_bench.gold_standards.edge_table import build


def test_a_local_file_gives_its_name_and_takes_the_options(tmp_path):
    path = tmp_path / "truth.csv"
    path.write_text("Gene1,Gene2,Type\nSëx2,Klf4,-\n", encoding="cp1252")
    gold_standard = build(file=str(path), complete=True, encoding="cp1252")
    assert (gold_standard.name, gold_standard.complete) == ("truth", True)
    assert gold_standard.edges.to_numpy().tolist() == [["Sëx2", "Klf4", -1]]


def test_a_public_file_is_fetched(public_data):
    folder = "gitter-lab/SINGE-supplemental/escape/escape_data"
    assert len(build(file=f"public:{folder}/data1_EscapeGoldStandard.txt").edges) == 652


def test_the_file_is_required():
    with pytest.raises(InputError, match="--gold"):
        build()
