import logging

import numpy as np
import pandas as pd
import pytest

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.catalogue import fetch
from scintime_bench.data.matlab import read_singe_files
from scintime_bench.scoring.candidates import find_candidates


def table(text):
    pairs = [tuple(pair) for pair in text.split()]
    return pd.DataFrame(pairs, columns=["regulator", "target"]).assign(sign=0)


def dataset_of(genes, regulators=None):
    allowed = None if regulators is None else pd.Index(list(regulators))
    values = np.zeros((1, len(genes)))
    return Dataset("d", values, pd.Index(["c"]), pd.Index(list(genes)), False, regulators=allowed)


@pytest.mark.parametrize(
    ("edges", "options", "dataset", "n_pairs", "n_true"),
    [
        pytest.param("AB AC BC", {}, dataset_of("ABCDE"), 8, 3, id="experimental"),
        pytest.param("AB AC BC", {}, None, 4, 3, id="no dataset"),
        pytest.param("AB", {"complete": True}, dataset_of("ABCDE"), 20, 1, id="complete"),
        pytest.param("AB BC", {"complete": True}, dataset_of("ABCD", "AD"), 6, 1, id="list"),
        pytest.param("AB BC", {}, dataset_of("ABCD", "AD"), 3, 1, id="experimental and list"),
        pytest.param("AB AB ab CC DZ", {}, dataset_of("ABCD"), 3, 1, id="merged and dropped"),
        pytest.param("AB", {"false_edges": table("AC DA AB DD")}, None, 3, 1, id="labelled"),
        pytest.param("AB", {"false_edges": table("AC DA")}, dataset_of("ABC"), 2, 1, id="cut"),
        pytest.param("AB aB", {}, dataset_of("AaB"), 4, 2, id="case tells genes apart"),
    ],
)
def test_candidates_follow_the_kind_of_gold_standard(edges, options, dataset, n_pairs, n_true):
    candidates = find_candidates(GoldStandard("g", table(edges), **options), dataset)
    assert (candidates.n_pairs, candidates.n_true) == (n_pairs, n_true)


@pytest.mark.parametrize(
    ("edges", "dataset", "message"),
    [
        ("XY", dataset_of("AB"), "shares no genes"),
        ("AY XB", dataset_of("AB"), "no true edge joins two"),
        ("AB", dataset_of("AB", "B"), "one of its regulators"),
        ("AA", None, "two different genes"),
        ("", None, "two different genes"),
    ],
)
def test_no_true_candidate_is_an_error(edges, dataset, message):
    with pytest.raises(InputError, match=message):
        find_candidates(GoldStandard("g", table(edges)), dataset)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [3, 3, 9]),
        ({"complete": True}, [9, 3, 9]),
        ({"regulators": ("B", "D")}, [6, 3, 9]),
        ({"false_edges": table("AC BC CA")}, [4, 2, 9]),
    ],
)
def test_a_rule_narrows_or_widens_the_candidates(options, expected):
    gold, dataset = GoldStandard("g", table("AB"), **options), dataset_of("ABCD", "ABC")
    rules = ("default", "regulators", "all")
    assert [find_candidates(gold, dataset, rule=rule).n_pairs for rule in rules] == expected


def test_the_matches_are_logged(caplog):
    with caplog.at_level(logging.INFO):
        find_candidates(GoldStandard("g", table("AB AC AZ")), dataset_of("ABCD"))
    assert "2 of its 3 edges and 3 of its 4 genes" in caplog.text


@pytest.mark.parametrize(
    ("folder", "matrix", "n_pairs", "n_true"),
    [("data1", "X_SCODE_data", 19 * 99, 652), ("data2", "X_DiffGenesAllCells", 12 * 625, 1862)],
)
def test_escape_gives_the_published_counts(public_data, folder, matrix, n_pairs, n_true):
    expression, _, _ = read_singe_files(
        fetch(f"gitter-lab/SINGE/{folder}/{matrix}.mat"),
        fetch(f"gitter-lab/SINGE/{folder}/gene_list.mat"),
    )
    escape = "gitter-lab/SINGE-supplemental/escape/escape_data"
    edges = pd.read_csv(fetch(f"{escape}/{folder}_EscapeGoldStandard.txt"), sep="\t")
    gold = GoldStandard("escape", edges.iloc[:, :2].set_axis(["regulator", "target"], axis=1))
    candidates = find_candidates(gold, dataset_of(expression.columns))
    assert (candidates.n_pairs, candidates.n_true) == (n_pairs, n_true)
