import pandas as pd
import pytest

from scintime_bench.core.errors import InputError
from scintime_bench.data.read import read_expression
from scintime_bench.data.read_cells import read_pseudotime
from scintime_bench.data.read_genes import read_regulators


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "c1,c2\nA,1,2\nB,3,4\n",
        "c1,c2,\nA,1,2,\nB,3,4,\n",
        ",c1,c2\nA,1,2,\nB,3,4,\n",
        "#gene,c1,c2\nA,1,2\nB,3,4\n",
        ",gene,c1,c2\n0,A,1,2\n1,B,3,4\n",
        "gene,description,c1,c2\nA,a kinase,1,2\nB,,3,4\n",
        "gene,c1,c2,Total\nA,1,2,3\nB,3,4,7\nTotal,4,6,10\n",
        "gene   c1  c2\nA       1   2\nB       3   4\n",
    ],
)
def test_expression_layouts(saved, text):
    expected = {"A": {"c1": 1, "c2": 2}, "B": {"c1": 3, "c2": 4}}
    assert read_expression(saved(text)).to_dict() == expected


def test_numbered_genes_and_cells_stay_text(saved):
    frame = read_expression(saved("gene,1,2\n007,1,2\n8,3,4\n"))
    assert frame.to_dict() == {"007": {"1": 1, "2": 2}, "8": {"1": 3, "2": 4}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,0.5,1\nB,2,3\n", "Add a header"),
        ("A,5,0\nB,2,3\n", "Add a header"),
        ("c1,c2\n0.5,1\n2,3\n", "values where names should be"),
        ("c1,c2\n0,1\n0,3\n", "first column of gene names"),
        ("c1,c2,\nA,1,2\nB,3,4\n", "column 3 has no name"),
        (",c1,c2\n", "no rows"),
    ],
)
def test_expression_without_its_names_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_expression(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "c1,0.5\nc2,2\n",
        ",0\nc1,0.5\nc2,2\n",
        "cell,0\nc1,0.5\nc2,2\n",
        '"x"\n"c1" 0.5\n"c2" 2\n',
        "pseudotime,cell\n0.5,c1\n2,c2\n",
        '"","cell","t"\n"1","c1",0.5\n"2","c2",2\n',
        "cell,State,Pseudotime,type\nc1,1,0.5,stem\nc2,3,2,stem\n",
    ],
)
def test_pseudotime_layouts(saved, text):
    assert read_pseudotime(saved(text)).squeeze().to_dict() == {"c1": 0.5, "c2": 2}


def test_pseudotime_needs_cell_names(saved):
    with pytest.raises(InputError, match="a column of cell names"):
        read_pseudotime(saved("0.5\n2\n"))


@pytest.mark.parametrize(
    "text",
    [
        "Sox2\nKlf4\nSox2\n",
        "Regulators\nSox2\nKlf4\n",
        "Gene symbol\nSox2\nKlf4\n",
        "0\nSox2\nKlf4\n",
        '"","x"\n"1","Sox2"\n"2","Klf4"\n',
        ",0\n0,Sox2\n1,Klf4\n",
        "Species,Symbol,Family\nmouse,Sox2,HMG\nmouse,Klf4,ZF\n",
        "Sox2,TF\nKlf4,TF\n",
        "Sox2,\nKlf4,check this\n",
        "Sox2, Klf4\n",
    ],
)
def test_regulator_layouts(saved, text):
    assert read_regulators(saved(text)) == ["Sox2", "Klf4"]


def test_a_single_regulator_and_transferrin_are_kept(saved):
    assert read_regulators(saved("Sox2")) == ["Sox2"]
    assert read_regulators(saved("SOX2\nTF\nKLF4\n")) == ["SOX2", "TF", "KLF4"]


@pytest.mark.parametrize("model", ["Simulated/GSD/GSD_2000_0", "Synthetic/dyn-BF/dyn-BF_2000_0"])
def test_beeline_inputs_read_as_pandas_reads_them(public_data, model):
    folder = public_data / "Murali-group/Beeline/inputs" / model
    expression, pseudotime = folder / "ExpressionData.csv", folder / "PseudoTime.csv"
    for found, path in [
        (read_expression(expression).T, expression),
        (read_pseudotime(pseudotime), pseudotime),
    ]:
        expected = pd.read_csv(path, index_col=0, dtype=object).astype(float)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_beeline_regulator_list(public_data):
    path = public_data / "Murali-group/Beeline/human-tfs.csv"
    assert read_regulators(path) == pd.read_csv(path)["TF"].unique().tolist()
