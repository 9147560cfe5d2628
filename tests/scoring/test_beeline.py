import json

import numpy as np
import pandas as pd
import pytest
from scoring_cases import network_of, random_case
from sklearn.metrics import auc, precision_recall_curve

import scintime_bench as sb
from scintime_bench.data.edges import read_gold_standard

NAMES = {
    "AUPRC": "auprc",
    "AUROC": "auroc",
    "EarlyPrecision": "top_k_precision_ratio",
    "EarlyPrecisionActivation": "top_k_precision_ratio_activation",
    "EarlyPrecisionInhibitory": "top_k_precision_ratio_inhibition",
}


def test_every_case_of_beeline_is_matched_from_the_command_line(reference, cli):
    folder = reference / "beeline_cases"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    assert len(cases) == 41
    for name, case in cases.items():
        edges, gold, expected = folder / case["prediction"], folder / case["gold"], case["v1.1"]
        found = json.loads(cli(f"score '{edges}' '{gold}' protocol=beeline --json").out)
        for theirs in NAMES.keys() & expected.keys():
            assert found[NAMES[theirs]] == pytest.approx(expected[theirs], abs=1e-12), (
                name,
                theirs,
            )
        found = sb.score(
            edges, read_gold_standard(gold), protocol="beeline", candidates="regulators"
        )
        ratio = expected["EarlyPrecision_tf_edges"]
        assert found["top_k_precision_ratio"] == pytest.approx(ratio, abs=1e-12), name


def test_the_authors_tables_follow_from_their_edge_lists(public_data):
    folder = public_data / "Murali-group/Beeline"
    lists = sorted(folder.glob("outputs/*/*/*/*/rankedEdges.csv"))
    assert len(lists) == 60
    for path in lists:
        _, kind, model, replicate, method, _ = path.relative_to(folder).parts
        gold = read_gold_standard(folder / "inputs" / kind / model / replicate / "refNetwork.csv")
        found = sb.score(path, gold, protocol="beeline")
        for theirs in ("AUPRC", "AUROC"):
            published = pd.read_csv(path.parents[2] / f"{model}-{theirs}.csv", index_col=0)
            expected = pytest.approx(
                published.loc[method, replicate], abs=3e-4 if method == "PPCOR" else 1e-6
            )
            assert found[NAMES[theirs]] == expected, path


@pytest.mark.parametrize("rule", ["default", "regulators"])
@pytest.mark.parametrize("seed", range(4))
def test_a_matrix_scores_as_its_edge_list_and_as_scikit_learn(seed, rule):
    weights, gold, truth, judged = random_case(
        seed, "experimental" if rule != "default" else "complete"
    )
    gold.edges["sign"] = np.resize([1, -1, 1], len(gold.edges))
    scores = weights.abs().to_numpy()[judged]
    weights = weights.assign(foreign=1.5)
    found = sb.score(weights, gold, protocol="beeline", candidates=rule)
    assert found == sb.score(network_of(weights).edges(), gold, protocol="beeline", candidates=rule)
    precision, recall, _ = precision_recall_curve(truth[judged], scores)
    assert found["auprc"] == pytest.approx(auc(recall, precision))


def test_a_gene_with_only_a_self_loop_counts_and_an_empty_network_scores_high(write):
    gold = write("gold.csv", "Gene1,Gene2\nA,B\nC,C\n")
    found = sb.score(write("edges.csv", "Gene1,Gene2,EdgeWeight\n"), gold, protocol="beeline")
    assert (found["n_candidates"], found["auprc"]) == (6, pytest.approx((1 + 1 / 6) / 2))


@pytest.mark.parametrize("protocol", ["beeline", "singe"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TF,target,weight\nA,B,-1\nB,C,-2\n", "negative"),
        ("TF,target,weight\nA,B,1\nB,C,\n", "NaN|missing"),
        (",A,B\nA,0,1\nB,,0\n", "NaN|missing"),
        ("TF,target,weight\nX,Y,1\n", "shares no genes"),
    ],
)
def test_protocols_warn_where_the_default_refuses(write, caplog, protocol, text, message):
    files = write("edges.csv", text), read_gold_standard(write("gold.csv", "A,B\nB,C\n"))
    with pytest.raises(sb.InputError, match=message):
        sb.score(*files)
    assert 0 <= sb.score(*files, protocol=protocol)["auprc"] <= 1
    assert message.split("|")[0] in caplog.text


def test_names_in_another_case_are_not_matched_but_reported(write, caplog):
    files = write("edges.csv", "A,B,1\nB,c,2\n"), write("gold.csv", "A,B\nB,C\n")
    assert sb.score(*files, protocol="beeline")["n_edges"] == 1
    assert "'C' in another letter case" in caplog.text
