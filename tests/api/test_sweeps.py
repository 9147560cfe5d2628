import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import scintime_bench as sb

COUNTED = """
    from pathlib import Path
    from helper import POWER

    def infer(expression, *, shift=0):
        with Path("calls").open("a") as calls:
            calls.write("x")
        return expression.corr().abs() ** POWER + shift
"""


@pytest.fixture
def n_calls(write, results):
    write("methods/counted.py", COUNTED)
    write("methods/helper.py", "POWER = 1")
    calls = write("calls", "")
    return lambda: len(calls.read_text())


def test_a_rows_score_is_scikit_learns_on_a_hand_made_network(results):
    simulation = sb.simulate()
    counts = pd.DataFrame(simulation.dataset.expression, columns=simulation.dataset.genes)
    totals = counts.sum(axis=1)
    strength = np.log1p(counts.div(totals / totals.median(), axis=0)).var()
    pairs = [(a, b) for a in counts for b in counts if a != b]
    truth = set(simulation.gold_standard.edges[["regulator", "target"]].itertuples(index=False))
    expected = average_precision_score(
        [pair in truth for pair in pairs], [strength[a] for a, _ in pairs]
    )
    row = sb.benchmark("controls=[]", method="variance").iloc[0]
    assert row["average_precision"] == pytest.approx(expected)
    assert row["random_average_precision"] == pytest.approx(len(truth) / len(pairs))
    assert min(row["runtime_s"], row["cpu_time_s"], row["peak_memory_mb"]) > 0


def test_a_seedless_method_runs_once_and_keeps_its_cost(n_calls):
    first = sb.benchmark("controls=[]", method="counted", seed=[0, 1])
    again = sb.benchmark("controls=[]", method="counted")
    assert n_calls() == 1
    assert [*first["cached"], *again["cached"]] == [False, True, True]
    assert again["runtime_s"][0] == first["runtime_s"][0]
    assert sb.summarize(first)["n"].tolist() == [1]


def test_a_second_gold_standard_costs_no_inference(n_calls):
    planted = sb.simulate().gold_standard
    sb.benchmark("controls=[]", method="counted")
    scores = sb.benchmark(
        "controls=[]", method="counted", gold_standard=["planted", planted.edges[:9]]
    )
    assert n_calls() == 1
    assert scores["n_true_edges"].tolist() == [len(planted.edges), 9]


@pytest.mark.parametrize(
    "change", ["method.params.shift=1", "dataset.seed=1", "dataset.normalize=false", "cache=false"]
)
def test_another_parameter_or_input_is_inferred_again(n_calls, change):
    sb.benchmark("controls=[]", method="counted")
    sb.benchmark("controls=[]", change, method="counted")
    assert n_calls() == 2


def test_editing_imported_code_invalidates_that_method_alone(n_calls, write):
    sb.benchmark(method="counted")
    write("methods/helper.py", "POWER = -1")
    scores = sb.benchmark(method="counted")
    assert scores.set_index("method")["cached"].to_dict() == {
        "counted": False,
        "random": True,
        "variance": True,
        "pearson": True,
    }


def test_code_edited_during_a_sweep_is_not_stored_under_its_old_key(n_calls, write):
    write(
        "methods/editor.py",
        """
        def infer(expression):
            open("methods/helper.py", "a").write("0")
            return expression.corr()
        """,
    )
    scores = sb.benchmark("controls=[]", method=["editor", "counted"])
    assert "helper.py has changed since the sweep began" in scores["reason"][1]
    assert n_calls() == 0


def test_two_folders_each_get_their_own_helper(write, results):
    for folder, power in (("v1", 1), ("v2", -1)):
        write(f"{folder}/counted.py", COUNTED)
        write(f"{folder}/helper.py", f"POWER = {power}")
    first, second = sb.benchmark("controls=[]", method=["v1/counted.py", "v2/counted.py"])["auroc"]
    assert first + second == pytest.approx(1)


def test_a_notebooks_function_is_inferred_again_when_a_module_it_uses_changes(
    write, results, workspace
):
    sys.path.append(str(workspace))
    notebook = {"__name__": "__main__"}
    exec(
        "def mine(expression):\n    import my_library\n    return my_library.go(expression)",
        notebook,
    )
    cached = []
    for body in ("corr()", "corr()", "corr() ** -1"):
        write("my_library.py", f"def go(frame):\n    return frame.{body}")
        cached += [sb.benchmark("controls=[]", method=notebook["mine"])["cached"][0]]
    assert cached == [False, True, False]


def test_a_file_that_a_hyperparameter_names_is_part_of_the_key(write, results):
    write(
        "methods/prior.py",
        "def infer(expression, *, file='prior.txt'):\n    return expression.corr()",
    )
    keys = set()
    for text in "aab":
        write("prior.txt", text)
        keys.add(sb.benchmark("controls=[]", method="prior")["network"][0])
    assert len(keys) == 2


def test_a_damaged_network_is_computed_again(n_calls, results):
    first = sb.benchmark("controls=[]", method="counted")
    (stored,) = (results / "networks").glob("*.npz")
    stored.write_bytes(stored.read_bytes()[:-100])
    assert sb.benchmark("controls=[]", method="counted")["auroc"].equals(first["auroc"])
    assert n_calls() == 2


def test_a_copied_results_folder_keeps_its_networks(n_calls, results):
    sb.benchmark("controls=[]", method="counted")
    shutil.copytree(results, "copy")
    assert sb.benchmark("controls=[]", method="counted", results="copy")["cached"].all()


def test_a_folder_of_a_later_format_is_refused(results):
    (results / "format.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(sb.InputError, match="has format 99"):
        sb.benchmark(method="pearson")


FAULTS = {
    "empty": ("return expression.corr() * 0", "failed", "empty network"),
    "diagonal": ("return (expression.corr() > 0.9999) * 1.0", "failed", "empty network"),
    "nan": ("return expression.corr() * float('nan')", "failed", "(?i)nan"),
    "nothing": ("return None", "failed", "NoneType"),
    "numbered": (
        "return expression.set_axis(range(30), axis=1).corr()",
        "failed",
        "not the dataset's",
    ),
    "exits": ("os._exit(3)", "failed", "exit code 3"),
}


def test_a_method_with_no_usable_network_ends_its_own_row_alone(write, results):
    for name, (body, _, _) in FAULTS.items():
        write(f"methods/{name}.py", f"import os\ndef infer(expression):\n    {body}")
    scores = sb.benchmark(method=list(FAULTS)).set_index("method")
    for name, (_, status, reason) in FAULTS.items():
        assert scores.at[name, "status"] == status
        assert scores.loc[[name], "reason"].str.contains(reason).all(), scores.at[name, "reason"]
    assert scores.loc[list(FAULTS), "average_precision"].isna().all()
    assert scores.loc[scores["control"], "status"].tolist() == ["done"] * 3
    assert len(list((results / "networks").iterdir())) == 3


def test_functions_and_frames_are_benchmarked_as_they_are(results):
    simulation = sb.simulate()
    frame = pd.DataFrame(simulation.dataset.expression, columns=simulation.dataset.genes)
    power = 2

    def mine(expression):
        return expression.corr() ** power

    scores = sb.benchmark(
        dataset=frame, method=[mine, "singe"], gold_standard=simulation.gold_standard
    )
    scores = scores.set_index("method")
    assert scores.at["mine", "auroc"] == pytest.approx(scores.at["pearson", "auroc"], abs=2e-3)
    assert scores.at["singe", "status"] == "skipped"
    assert "no pseudotime" in scores.at["singe", "reason"]


def test_consensus_reuses_its_members_networks_and_adds_their_cost(n_calls):
    scores = sb.benchmark(
        "method=counted,variance,consensus",
        "method.params.methods=[counted,variance]",
        "method.params.shift=1",
    )
    assert n_calls() == 1
    assert scores["runtime_s"][2] > scores["runtime_s"][:2].sum()


def test_precomputed_edges_are_scored_with_no_runtime(write, results):
    write("conf/method/theirs.yaml", "edges: edges/{dataset}.csv")
    write("conf/dataset/other.yaml", "defaults: [simulated]")
    edges = sb.simulate().gold_standard.edges.rename(columns={"sign": "weight"})
    write("edges/simulated.csv", edges.to_csv(index=False))
    scores = sb.benchmark("controls=[]", method="theirs", dataset=["simulated", "other"])
    assert scores["status"].tolist() == ["done", "skipped"]
    assert scores["average_precision"][0] == 1
    assert scores["runtime_s"].isna().all()


@pytest.mark.usefixtures("public_data")
def test_the_published_networks_and_controls_score_as_known_on_escape(results):
    scores = sb.benchmark("dataset=esc_endoderm", "method=glob(published_*)")
    assert scores[["n_candidates", "n_true_edges"]].drop_duplicates().to_numpy().tolist() == [
        [1881, 652]
    ]
    expected = {
        "published_sincerities": 0.371,
        "published_scode": 0.383,
        "published_singe": 0.391,
        "published_jump3": 0.425,
        "published_genie3": 0.479,
        "pearson": 0.444,
        "variance": 0.534,
    }
    found = scores.set_index("method")["average_precision"][list(expected)]
    assert found.to_dict() == pytest.approx(expected, abs=0.003)


def test_a_crash_names_the_adapters_line(write, results):
    write("methods/typo.py", "def infer(expression):\n    return expression.stdev()")
    (reason,) = sb.benchmark(method="typo", controls=[])["reason"]
    assert reason.endswith("'stdev' (typo.py, line 2)")
