import json

import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb


def closure_by_definition(edges, depth):
    paths = frontier = set(edges)
    for _ in range(depth - 1):
        frontier = {(a, d, s * t) for a, b, s in frontier for c, d, t in edges if b == c}
        paths = paths | frontier
    return {(a, b): ((a, b, 1) in paths) - ((a, b, -1) in paths) for a, b, _ in paths if a != b}


def signs(gold_standard):
    return {(a, b): sign for a, b, sign in gold_standard.edges.itertuples(index=False)}


@pytest.mark.parametrize("depth", [1, 2, 3, 30])
def test_the_closure_of_a_file_follows_every_path(workspace, depth):
    rng = np.random.default_rng(depth)
    pairs = np.argwhere((rng.random((15, 15)) < 0.13) & ~np.eye(15, dtype=bool))
    edges = [(f"g{a}", f"g{b}", int(rng.choice([1, 1, -1, 0]))) for a, b in pairs]
    pd.DataFrame(edges, columns=["regulator", "target", "sign"]).to_csv("gold.csv", index=False)
    found = sb.load_gold_standard("indirect", of="gold.csv", depth=depth)
    assert signs(found) == closure_by_definition(edges, depth)


def test_the_default_is_the_datasets_own_truth():
    direct, found = (sb.load_gold_standard(name, "simulated") for name in ("planted", "indirect"))
    edges = list(direct.edges[["regulator", "target", "sign"]].itertuples(index=False))
    assert signs(found) == closure_by_definition(edges, 2)
    assert found.complete


def test_a_labelled_table_still_judges_its_own_rows(write, cli):
    write("gold.tsv", "A\tB\t1\nB\tC\t1\nC\tD\t1\nA\tC\t0\nD\tA\t0\n")
    write("edges.csv", "A,C,1\n")
    found = json.loads(cli("score edges.csv indirect gold_standard.of=gold.tsv --json").out)
    assert (found["n_true_edges"], found["n_candidates"], found["precision"]) == (4, 5, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": 0}, "at least 1"),
        ({"of": "indirect"}, "itself derived"),
        ({"of": "plantd"}, "Did you mean 'planted'"),
        ({"of": None}, "names no gold standard"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(sb.InputError, match=message):
        sb.load_gold_standard("indirect", "simulated", **settings)
