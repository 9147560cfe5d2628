"""What is exported reads back, here and in other programs."""

import networkx
import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.data.edges import read_network

GENES = ["007", "1", "NA", "a<b>&'c", "x,y;z", "É 2"]


@pytest.fixture
def network(workspace):
    weights = np.random.default_rng(0).normal(size=(6, 6)) * (1 - np.eye(6))
    return sb.Network(weights, pd.Index(GENES), pd.Index(GENES))


@pytest.mark.parametrize(
    "name", ["e.tsv", "e.csv", "e.csv.gz", "rankedEdges.csv", "e.graphml", "e.graphml.gz"]
)
def test_a_network_reads_back_exactly(network, name):
    sb.write_network(network, name)
    assert read_network(name).to_frame().to_dict() == network.to_frame().to_dict()


@pytest.mark.parametrize(
    ("name", "separator", "header"),
    [
        ("rankedEdges.csv", "\t", ["Gene1", "Gene2", "EdgeWeight"]),
        ("e.csv", ",", ["regulator", "target", "weight"]),
    ],
)
def test_tables_have_the_layout_that_their_name_promises(network, name, separator, header):
    sb.write_network(network.to_frame(), name)
    table = pd.read_csv(name, sep=separator)
    assert list(table) == header
    assert len(table) == 30
    assert table[header[2]].abs().is_monotonic_decreasing


def test_graphml_agrees_with_networkx_both_ways(network):
    sb.write_network(network, "e.graphml")
    graph = networkx.read_graphml("e.graphml")
    assert dict(graph.nodes(data="name")) == dict(zip(GENES, GENES, strict=True))
    np.testing.assert_array_equal(networkx.to_numpy_array(graph, GENES), network.weights)
    networkx.write_graphml(networkx.Graph([("a", "b", {"weight": 2.0})]), "u.graphml")
    assert read_network("u.graphml").to_frame().to_numpy().tolist() == [[0, 2], [2, 0]]


def test_a_format_that_is_not_written_is_refused(network, workspace):
    with pytest.raises(sb.InputError, match=r"\.tsv, \.csv or \.graphml"):
        sb.write_network(network, "e.xlsx")
    assert not list(workspace.iterdir())
