import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pandas as pd
import pytest
import yaml

import scintime_bench as sb
from scintime_bench.cli.arguments import VERBS

FILES = "--expression d/ExpressionData.csv --pseudotime d/PseudoTime.csv --gold d/refNetwork.csv"


@pytest.fixture
def files(cli):
    assert cli("simulate -o d n_genes=12 n_cells=100 n_branches=2").code == 0


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def test_run_prints_means_over_seeds_with_the_controls_and_the_random_level(cli, results):
    ran = cli("run -m method=pearson seed=0,1")
    rows = pd.DataFrame(json.loads(cli("run method=pearson seed=0,1 --json").out))
    random = rows.loc[rows["method"] == "random", "average_precision"]
    lines = {line.split("  ")[0]: line for line in ran.out.splitlines()}
    assert ran.code == 0
    assert f"{random.mean():.3f} ± {random.std():.3f}" in lines["random (control)"]
    assert "±" not in lines["pearson (control)"]
    assert f"{rows['random_average_precision'][0]:.3f}" in lines["(random level)"]


def test_a_first_run_ends_with_a_report_that_the_verb_writes_again(cli, workspace):
    ran = cli("run method=spearman")
    (page,) = workspace.glob("results/reports/*/*.html")
    assert str(page.relative_to(workspace)) in ran.err
    again = cli(f"report {page.parent.name} -o paper")
    assert "spearman" in Path(again.out.strip()).read_text(encoding="utf-8")
    assert "Did you mean 'tracking_uri'" in cli("report tracking_url=x").err


def test_json_holds_the_promised_keys_whatever_a_method_prints(cli, results, write):
    write("methods/noisy.py", "def infer(expression):\n    print('noise')\n    1 / 0")
    ran = cli("run --json method=noisy")
    failed, *controls = json.loads(ran.out)
    assert ran.code == 1
    assert "ZeroDivisionError" in ran.err
    assert (failed["status"], failed["runtime_s"], failed["auroc"]) == ("failed", None, None)
    promised = {"dataset", "method", "seed", "gold_standard", "status", "cached", "runtime_s", "f1"}
    assert all(row.keys() >= promised for row in controls)


def test_simulated_files_give_the_scores_of_the_same_simulation_in_memory(cli, results, files):
    methods = "method=scintime --json"
    from_files = json.loads(cli(f"run {FILES} {methods}").out)
    built_in = json.loads(
        cli(f"run dataset.n_genes=12 dataset.n_cells=100 dataset.n_branches=2 {methods}").out
    )
    assert [row["auroc"] for row in from_files] == pytest.approx([row["auroc"] for row in built_in])
    assert (from_files[0]["dataset"], from_files[0]["gold_standard"]) == ("d", "refNetwork")


def test_two_gold_files_with_one_name_stay_apart(cli, results, files, write):
    write(
        "other/refNetwork.csv", "".join(Path("d/refNetwork.csv").read_text().splitlines(True)[:4])
    )
    rows = json.loads(
        cli(f"run {FILES} --gold other/refNetwork.csv method=pearson controls=[] --json").out
    )
    assert [row["gold_standard"] for row in rows] == ["refNetwork", "other/refNetwork.csv"]


def test_infer_then_score_agrees_with_the_api_on_awkward_paths(cli, files, workspace):
    Path("d").rename("é (v=2) ${x}")
    data = "'é (v=2) ${x}'"
    inputs = f"{data}/ExpressionData.csv --pseudotime {data}/PseudoTime.csv"
    assert cli(f"infer {inputs} -o e.tsv method=random seed=3").code == 0
    simulation = sb.simulate(n_genes=12, n_cells=100, n_branches=2)
    network = sb.infer("random", simulation.dataset, seed=3)
    pd.testing.assert_frame_equal(
        pd.read_table("e.tsv", converters={"weight": float}), network.edges(), check_exact=True
    )
    scored = cli(
        f"score e.tsv {data}/refNetwork.csv --json gold_standard.complete=true "
        f"--expression {data}/ExpressionData.csv"
    )
    assert json.loads(scored.out) == sb.score(network, simulation.gold_standard, simulation.dataset)
    assert not (workspace / "results").exists()


def test_cfg_prints_each_rows_config_and_runs_nothing(cli, workspace):
    configs = list(
        yaml.safe_load_all(cli("run --cfg job method=genie3 method.params.n_trees=5,6").out)
    )
    assert [config["method"]["params"]["n_trees"] for config in configs] == [5, 6]
    assert not list(workspace.iterdir())


def test_list_shows_a_users_method_without_running_it(cli, write):
    write("methods/mine.py", '"""My own idea."""\nraise SystemExit')
    listed = {row["name"]: row["description"] for row in json.loads(cli("list method --json").out)}
    assert listed["mine"] == "My own idea"
    assert all(listed.values())
    assert "esc_endoderm" in cli("list").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "Did you mean 'run'"),
        ("run --jsno", "Did you mean '--json'"),
        ("run method=pearsn", "Did you mean 'pearson'"),
        ("run --expression absent.csv", "no file absent.csv"),
        ("run --expression d/ExpressionData.csv", "--gold"),
        ("run --gold d/refNetwork.csv", "none is named"),
        (
            "run --expression d/ExpressionData.csv --gold d/refNetwork.csv method=singe",
            "--pseudotime",
        ),
        ("run method=pearson seed=-1", "out of range"),
        ("run method=genie3 method.params.n_trees=0", "n_trees=0. Input should be greater"),
        ("run method=jump3 method.params.max_candidates=true", "should be a number"),
        ("run method=onidsc method.params.penalties=[0.1,-1]", "or equal to 0"),
        ("run method=leap method.params.max_lag_fraction=1", "less than 1"),
        ("run method=pearson recall_limit=2", "recall_limit"),
        ("run method=pearson --results d/refNetwork.csv", "refNetwork.csv"),
        ("infer d/ExpressionData.csv -o e.tsv", "Name a method"),
        ("infer d/ExpressionData.csv -o e.tsv method=pearson,variance", "only `run` sweeps"),
        ("infer d/ExpressionData.csv -o d/ExpressionData.csv method=pearson", "one of the inputs"),
        ("infer d -o d/refNetwork.csv method=pearson", "one of the inputs"),
        ("infer d -o e.tsv method=pearson time_limit_s=1", "no use for"),
        ("score d/refNetwork.csv d/refNetwork.csv dataset.n_genes=5", "no use for"),
        ("infer d/ExpressionData.csv -o no/e.tsv method=pearson", "no folder"),
        ("score absent.tsv d/refNetwork.csv", "absent.tsv"),
        ("score d/refNetwork.csv escape", "Name one with dataset="),
        ("simulate -o d", "already exists"),
        ("simulate n_gens=5", "Did you mean 'n_genes'"),
        ("list methd", "Did you mean 'method'"),
        ("ui", "Run a sweep first"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2_before_any_work(
    cli, files, workspace, line, message
):
    ran = cli(line)
    assert (ran.code, ran.out) == (2, "")
    assert ran.err.splitlines()[-1].startswith("error: ")
    assert message in ran.err.splitlines()[-1]
    assert [path.name for path in workspace.iterdir()] == ["d"]


@pytest.mark.parametrize("verb", VERBS)
def test_help_shows_an_example(cli, capfd, verb):
    with pytest.raises(SystemExit, match="0"):
        cli(f"{verb} --help")
    assert f"example:\n  scintime-bench {verb}" in capfd.readouterr().out


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_killing_the_driver_stops_the_method_and_what_it_started(results, write):
    write(
        "methods/slow.py",
        """
        import os, pathlib, subprocess
        def infer(expression):
            child = subprocess.Popen(["sleep", "600"])
            pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid}")
            child.wait()
        """,
    )
    pids = write("pids", "")
    with subprocess.Popen([sys.executable, "-m", "scintime_bench", "run", "method=slow"]) as driver:
        started = wait_for(lambda: pids.read_text().split())
        assert all(map(is_running, started))
        driver.kill()
    wait_for(lambda: not any(map(is_running, started)))


def test_ui_serves_the_results_on_loopback(results):
    sb.benchmark("controls=[]", method="pearson")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/get-by-name?experiment_name=scintime-bench"

    def answer():
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                address
            ) as response:
                return json.load(response)
        except OSError:
            return None

    command = [sys.executable, "-m", "scintime_bench", "ui", "--port", str(port)]
    with subprocess.Popen(command, start_new_session=True) as server:
        try:
            assert (
                wait_for(answer)["experiment"]["artifact_location"]
                == (results / "artifacts").as_uri()
            )
        finally:
            os.killpg(server.pid, signal.SIGKILL)
