"""Sweeps are killed, starved and run two at once for real, and must end as a clean run does."""

import shutil
import signal
from pathlib import Path

import psutil
import pytest
from drivers import Driver, scores_of, wait_until
from mlflow import MlflowClient

import scintime_bench as sb
from scintime_bench.engine.checkpoint import earlier_runtime_s
from scintime_bench.tracking.connect import local_uri

QUICK = ("controls=[]", "n_permutations=0", "views=false")
# Eight members, each noted as it starts. The fifth waits for as long as the file `hold` exists.
ENSEMBLE = """
    import time
    from functools import partial
    from pathlib import Path

    import numpy as np
    import pandas as pd

    from scintime_bench.core.parallel import accumulate

    def member(values, seed, index):
        with open("calls", "a") as calls:
            calls.write(f"{seed}{index} ")
        if Path("hold").exists() and seed == 1:
            time.sleep(0.6 if index == 3 else 0)
            while index == 4 and Path("hold").exists():
                time.sleep(0.02)
        rows = np.random.default_rng([seed, index]).random(len(values)) < 0.5
        return np.abs(np.corrcoef(values[rows].T))

    def infer(expression, seed):
        genes = expression.columns
        totals = accumulate(
            partial(member, expression.to_numpy(), seed),
            range(8),
            np.zeros((len(genes), len(genes))),
            lambda totals, _, result: np.add(totals, result, out=totals),
            unit="members",
        )
        return pd.DataFrame(totals, genes, genes)
"""
SWEEP = ("method=ensemble", "seed=0,1,2", "n_threads=1", *QUICK)


@pytest.fixture
def clean(write, results):
    """The scores of an undisturbed sweep, in a folder of its own."""
    write("methods/ensemble.py", ENSEMBLE)
    shutil.copytree(results, "clean")
    scores = scores_of(sb.benchmark(*SWEEP, results="clean"))
    write("calls", "")
    return scores


def calls():
    return Path("calls").read_text().split()


def runs(results, kind):
    client = MlflowClient(local_uri(results))
    found = client.search_runs(
        [client.get_experiment_by_name("scintime-bench").experiment_id], f"tags.kind = '{kind}'"
    )
    return found[::-1]


def start_and_hold(write, *settings):
    write("hold", "")
    driver = Driver(*SWEEP, *settings)
    wait_until(lambda: "14" in calls() and any(Path("results").glob("unfinished/*/0.npz")))
    return driver


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_sweep_resumes_inside_its_ensemble(clean, write, results, stop, code):
    assert start_and_hold(write).stop(stop) == code
    assert len(list((results / "networks").iterdir())) == 1, "Half an ensemble is no network."
    assert sb.dry_run(*SWEEP)["state"].tolist() == ["cached", "to resume", "to run"]
    Path("hold").unlink()
    write("calls", "")
    shutil.copytree(results, "copy")

    scores = sb.benchmark(*SWEEP)

    assert scores_of(scores) == clean
    assert calls() == ["14", "15", "16", "17", *(f"2{index}" for index in range(8))]
    assert scores["cached"].tolist() == [True, False, False]
    assert scores["runtime_s"][1] > 0.6, "The first attempt's members count in the runtime."
    assert [run.info.status for run in runs(results, "sweep")] == ["KILLED", "FINISHED"]
    assert not any((results / "unfinished").iterdir())

    # Neither a damaged checkpoint nor, with cache=false, a sound one is used.
    (checkpoint,) = Path("copy").glob("unfinished/*/0.npz")
    if is_damaged := stop == signal.SIGKILL:
        checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    write("calls", "")
    assert scores_of(sb.benchmark(*SWEEP, f"cache={is_damaged}", results="copy")) == clean
    assert "10" in calls()


def test_a_kill_while_the_store_is_created_or_a_row_is_logged_loses_nothing(clean, results):
    shutil.rmtree(results)
    moments = (".creating-*/mlflow.db", "artifacts/*")
    for moment in moments:
        driver = Driver(*SWEEP)
        wait_until(lambda: any(results.glob(moment)))  # noqa: B023
        driver.stop(signal.SIGKILL)
        assert (results / "mlflow.db").exists() == (moment == moments[1])

    assert scores_of(sb.benchmark(*SWEEP)) == clean
    assert scores_of(sb.load_scores(sweeps=["all"])) == clean
    assert calls().count("00") == 1
    assert "RUNNING" not in {
        run.info.status for run in runs(results, "sweep") + runs(results, "row")
    }
    assert not any(results.glob(".creating-*"))


def test_two_sweeps_share_a_new_folder_and_its_jobs(clean, write, results):
    shutil.rmtree(results)
    write("hold", "")
    drivers = [Driver(*SWEEP) for _ in range(2)]
    wait_until(lambda: "14" in calls() and len(list(results.glob(".running/*"))) == 2)
    wait_until(lambda: len(runs(results, "row")) == 2)
    # A third must not take their runs for abandoned.
    sb.benchmark("method=variance", *QUICK)
    assert [run.info.status for run in runs(results, "sweep")].count("RUNNING") == 2
    Path("hold").unlink()

    assert [scores_of(driver.rows()) for driver in drivers] == [clean, clean]
    assert len(calls()) == len(set(calls())) == 24
    assert {run.info.status for run in runs(results, "sweep")} == {"FINISHED"}


def test_a_moved_folder_reports_and_resumes(clean, results, workspace):
    moved = shutil.move("clean", workspace / "moved é")
    assert sb.write_report(moved).is_file()
    assert scores_of(sb.load_scores(moved)) == clean
    assert sb.benchmark(*SWEEP, results=moved)["cached"].all()
    assert not Path("clean").exists()


FAULTS = {
    "raises": ("1 / 0", "ZeroDivisionError"),
    "hangs": ("time.sleep(600)", "time limit of 2 s"),
    "segfaults": ("ctypes.string_at(0)", "SIGSEGV"),
    "eats": ("meals = [(b'x' * 10**7, time.sleep(0.005)) for _ in range(400)]", "limit of 0.5 GB"),
    "has_a_hungry_child": (
        "os.fork() or (b'x' * 10**9, time.sleep(600)); time.sleep(600)",
        "limit of 0.5 GB",
    ),
    "is_killed": ("os.kill(os.getpid(), 9)", "memory ran out"),
    "kills_its_parent": ("os.kill(os.getppid(), 9); time.sleep(600)", "watched over"),
    "fills_the_disk": ("open('/dev/full', 'wb', 0).write(b'x')", "disk is full"),
}
FAULTY = """
import ctypes, os, subprocess, sys, tempfile, time

def infer(expression):
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("left", "a") as left:
        print(daemon.pid, tempfile.mkdtemp(), file=left)
    print("last words")
    {}
"""


def test_a_faulty_method_fails_alone_with_its_log_and_leaves_nothing(clean, write, results):
    for name, (body, _) in FAULTS.items():
        write(f"methods/{name}.py", FAULTY.format(body))
    quick_faults = [name for name in FAULTS if name != "hangs"]
    limits = ("memory_limit_gb=0.5", "executor.n_jobs=2")

    scores = sb.benchmark(*SWEEP[1:], *limits, method=[*quick_faults, "ensemble"])
    after_a_hang = sb.benchmark("method=hangs,variance", "time_limit_s=2", *QUICK)

    assert after_a_hang["status"].tolist() == ["timed_out", "done"]
    assert scores_of(scores[scores["status"] == "done"]) == clean
    logged = {run.data.tags["method"]: run for run in runs(results, "row")}
    for name, (_, reason) in FAULTS.items():
        assert logged[name].info.status == "FAILED"
        assert reason in logged[name].data.tags["reason"]
        log = results / "artifacts" / logged[name].info.run_id / "artifacts" / "log.txt"
        assert "last words" in log.read_text()
    left = [line.split() for line in Path("left").read_text().splitlines()]
    assert len(left) == len(FAULTS)
    assert not any(psutil.pid_exists(int(pid)) or Path(folder).exists() for pid, folder in left)


NESTED = """
    import os, time
    import numpy as np, pandas as pd, scintime_bench as sb
    from scintime_bench.algorithms.totals import add_whole

    def infer(expression):
        genes = expression.columns
        shape = (len(genes), len(genes))

        def member(m):
            if m == 1 and os.path.exists("die"):
                os.remove("die")
                os.kill(os.getpid(), 9)

            def tree(k):
                time.sleep(0.6 if m == 0 == k else 0)
                return np.random.default_rng([m, k]).random(shape)

            return sb.accumulate(tree, range(2), np.zeros(shape), add_whole, unit="trees")

        totals = sb.accumulate(member, range(3), np.zeros(shape), add_whole, unit="members")
        return pd.DataFrame(totals, genes, genes)
"""


def test_a_loop_within_a_loop_resumes_to_the_same_scores(write, results):
    sweep = ("method=nested", "n_threads=1", *QUICK)
    write("methods/nested.py", NESTED)
    write("die", "")
    assert sb.benchmark(*sweep)["status"][0] == "failed"
    assert earlier_runtime_s(next((results / "unfinished").glob("*/"))) > 0.6
    resumed = sb.benchmark(*sweep)
    assert scores_of(resumed) == scores_of(sb.benchmark(*sweep, "cache=false"))
