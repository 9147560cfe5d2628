"""A real scheduler with two worker processes, all on loopback."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client
from drivers import Driver, marked_processes, scores_of, wait_until

import scintime_bench as sb
from scintime_bench.engine.store import Store

QUICK = ("n_permutations=0", "views=false")
ONIDSC = ("method=onidsc", "method.params.replicates=1", "dataset.n_cells=200", "controls=[]")
# Notes its process, and kills the Dask worker above it if the file `kill` is there to be taken.
DEADLY = """
    import os, time
    from functools import partial
    from pathlib import Path

    import numpy as np, pandas as pd, psutil
    from scintime_bench.core.parallel import accumulate

    DIVISIBLE = True

    def member(folder, values, seed, index):
        chain = [psutil.Process(), *psutil.Process().parents()]
        workers = [one for one in chain if "distributed.cli.dask_worker" in one.cmdline()]
        with open(folder / "workers", "a") as noted:
            print(*(one.pid for one in workers[:1]), file=noted)
        time.sleep(0.05)
        while (folder / "hold").exists():
            time.sleep(0.05)
        try:
            if index == 5:
                (folder / "kill").unlink()
                workers[0].kill()
                time.sleep(600)
        except FileNotFoundError:
            pass
        rows = np.random.default_rng([seed, index]).random(len(values)) < 0.5
        return np.abs(np.corrcoef(values[rows].T))

    def infer(expression, seed):
        genes = expression.columns
        totals = accumulate(
            partial(member, Path.cwd(), expression.to_numpy(), seed),
            range(10),
            np.zeros((len(genes), len(genes))),
            lambda totals, _, result: np.add(totals, result, out=totals),
            unit="members",
        )
        return pd.DataFrame(totals, genes, genes)
"""
HELPED = """
    from functools import partial

    import _columns, numpy as np, pandas as pd
    from scintime_bench.algorithms.totals import set_column
    from scintime_bench.core.parallel import accumulate

    DIVISIBLE = True

    def infer(expression):
        genes = expression.columns
        ones = np.triu(np.ones((len(genes), len(genes))))
        column = partial(_columns.column, ones)
        totals = accumulate(column, range(len(genes)), 0 * ones, set_column, unit="targets")
        return pd.DataFrame(totals, genes, genes)
"""


class Cluster:
    def __init__(self, folder):
        self.file = folder / "scheduler.json"
        self.processes = []
        self._start("dask_scheduler", "--port", "0")
        self.client = Client(scheduler_file=str(self.file), set_as_default=False, timeout=120)
        self.settings = ("executor=dask", f"executor.address='{self.client.scheduler.address}'")

    def _start(self, module, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{module}", *arguments]
        command += ["--scheduler-file", self.file, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(subprocess.Popen(command, cwd=self.file.parent, **quiet))

    def workers(self):
        return [process for process in self.processes[1:] if process.poll() is None]

    def fill(self):
        for _ in range(2 - len(self.workers())):
            self._start("dask_worker", "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(2, timeout=120)

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def _cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(_cluster, results, write):
    write("methods/deadly.py", DEADLY)
    _cluster.fill()
    return _cluster


def networks(scores):
    store = Store(Path("results/networks"))
    return [store.load(key).network.to_frame().to_numpy() for key in scores["network"]]


def assert_same_as_local(scores, *sweep):
    remote = networks(scores)
    local = sb.benchmark(*sweep, "cache=false")
    assert set(scores["status"]) == {"done"}
    assert scores_of(scores) == scores_of(local)
    for theirs, ours in zip(remote, networks(local), strict=True):
        np.testing.assert_array_equal(theirs, ours)


def workers_used():
    return set(Path("workers").read_text().split())


def test_a_sweep_is_spread_over_the_workers_and_survives_losing_one(cluster, write):
    sweep = ("method=deadly,consensus", "method.params.methods=[deadly,pearson]", "seed=0,1,2")
    write("kill", "")
    scores = sb.benchmark(*sweep, *QUICK, *cluster.settings)
    assert len(workers_used()) == 2
    assert len(cluster.workers()) == 1
    assert set(scores["n_threads"]) == {1}
    assert not psutil.Process(cluster.workers()[0].pid).children(), "The sweep left processes."
    assert_same_as_local(scores, *sweep, *QUICK)


def test_one_onidsc_job_is_divided_among_the_workers(cluster):
    scores = sb.benchmark(*ONIDSC, *QUICK, *cluster.settings, "executor.divide=true")
    assert scores["n_threads"].tolist() == [2]
    assert_same_as_local(scores, *ONIDSC, *QUICK)


def test_a_divided_job_survives_losing_a_worker(cluster, write):
    sweep = ("method=deadly", "controls=[]", *QUICK)
    write("kill", "")
    scores = sb.benchmark(*sweep, *cluster.settings, "executor.divide=true")
    assert len(workers_used()) == 2
    assert len(cluster.workers()) == 1
    assert_same_as_local(scores, *sweep)


@pytest.mark.parametrize(
    ("fault", "limit", "reason"),
    [
        ("time.sleep(600)", "time_limit_s=6", "time limit"),
        ("ctypes.string_at(0)", "", "SIGSEGV"),
        ("(b'x' * 10**9, time.sleep(600))", "memory_limit_gb=0.7", "memory limit"),
    ],
)
def test_a_faulty_piece_fails_its_row_alone(cluster, write, fault, limit, reason):
    write("methods/helped.py", HELPED)
    write("methods/_columns.py", f"import ctypes, time\ndef column(values, i): {fault}")
    sweep = ("method=helped", "controls=[]", *QUICK, *cluster.settings, *limit.split())
    assert reason in sb.benchmark(*sweep)["reason"][0]
    assert len(cluster.workers()) == 2
    wait_until(lambda: not any(psutil.Process(one.pid).children() for one in cluster.workers()))


def test_workers_that_stay_up_run_an_adapters_edited_helper(cluster, write):
    sweep = ("method=helped", "controls=[]", *QUICK, *cluster.settings, "executor.divide=true")
    write("methods/helped.py", HELPED)
    for factor in (2, -30):
        write("methods/_columns.py", f"def column(values, i): return {factor} * values[:, i]")
        (network,) = networks(sb.benchmark(*sweep))
        assert network[0, 1] == factor


def test_a_killed_driver_leaves_no_job_on_the_workers(cluster, write):
    write("hold", "")
    driver = Driver("method=deadly", "controls=[]", *cluster.settings)
    wait_until(lambda: Path("workers").exists())
    driver.stop(signal.SIGKILL)
    wait_until(lambda: not any(psutil.Process(one.pid).children() for one in cluster.workers()))


def test_our_own_cluster_listens_on_loopback_alone_and_ends_with_its_driver(write, results):
    write("methods/deadly.py", DEADLY)
    write("hold", "")
    driver = Driver("method=deadly", "seed=0,1", "executor=dask", "executor.n_jobs=2")
    wait_until(lambda: Path("workers").exists())
    listening = [
        connection.laddr.ip
        for process in marked_processes(driver.mark)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    driver.stop(signal.SIGKILL)
    assert set(listening) == {"127.0.0.1"}


def test_only_a_job_that_would_outlast_the_rest_is_divided(cluster, monkeypatch):
    from scintime_bench.config.sweep import compose_sweep
    from scintime_bench.engine.executors import dask_runner
    from scintime_bench.workflows.benchmark import plan_benchmark

    def divided(*sweep):
        jobs = [planned.job for planned in plan_benchmark(compose_sweep(sweep).rows)]
        with dask_runner.DaskRunner(
            cluster.client, n_jobs=None, divide="auto", is_local=False
        ) as on:
            return [job.method.name for job in on.choose_divided(jobs)]

    large = ("method=onidsc", "method.params.replicates=1000")
    assert divided(*large) == ["onidsc"]
    assert divided(*large, "seed=0,1") == []
