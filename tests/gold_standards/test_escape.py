import pandas as pd
import pytest

from scintime_bench.core.errors import InputError
from scintime_bench.data.assemble import make_dataset
from scintime_bench.data.matlab import read_singe_files
from scintime_bench.gold_standards.escape import build

OTHER = make_dataset(pd.DataFrame({"g1": [1, 2], "g2": [3, 4]}), name="mine")


@pytest.mark.parametrize(
    ("name", "file", "counts"),
    [
        ("esc_endoderm", "data1/X_SCODE_data.mat", [652, 474, 381, 661]),
        ("retinoic_acid", "data2/X_DiffGenesAllCells.mat", [1862, 1387, 897, 1878]),
    ],
)
def test_edge_counts_for_each_kind_of_evidence(public_data, name, file, counts):
    path = public_data / "gitter-lab/SINGE" / file
    dataset = make_dataset(read_singe_files(path, path.with_name("gene_list.mat"))[0], name=name)
    kinds = ["published", "chip", "perturbation", "both"]
    edges = [build(dataset, evidence=evidence).edges for evidence in kinds]
    assert list(map(len, edges)) == counts
    assert edges[0]["regulator"].nunique() == {"esc_endoderm": 19, "retinoic_acid": 12}[name]
    assert edges[-1][["regulator", "target"]].isin(list(dataset.genes)).all(axis=None)
    assert not edges[-1]["sign"].any()


def test_another_dataset_is_pointed_to_the_tables():
    with pytest.raises(InputError, match="escape_chip, escape_perturbation or escape_both"):
        build(OTHER)


def test_genes_that_escape_lacks_are_an_error(public_data):
    with pytest.raises(InputError, match=r"no chip edge .* 'g1'"):
        build(OTHER, evidence="chip")
