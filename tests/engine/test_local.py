import json
import os
from pathlib import Path

import pytest
from drivers import scores_of

import scintime_bench as sb
from scintime_bench.core.parallel import count_cores
from scintime_bench.engine.executors import local

# Each job waits until another has started, so the sweep ends only if two run at once.
MEETS = """
    import json, os, time
    from pathlib import Path
    from threadpoolctl import threadpool_info

    def infer(expression, seed):
        threads = [pool["num_threads"] for pool in threadpool_info()]
        Path(f"{seed}.json").write_text(json.dumps([*threads, int(os.environ["OMP_NUM_THREADS"])]))
        for _ in range(6000):
            if len(list(Path().glob("*.json"))) == 2:
                return expression.corr()
            time.sleep(0.01)
"""


@pytest.fixture
def cores(monkeypatch):
    return lambda n_cores: monkeypatch.setattr("joblib.cpu_count", lambda: n_cores)


def test_jobs_at_once_share_the_cores_and_log_their_threads(write, results, cores):
    cores(2)
    write("methods/meets.py", MEETS)
    scores = sb.benchmark("method=meets", "seed=0,1", "executor.n_jobs=2", "controls=[]")
    assert set(scores["status"]) == {"done"}
    assert set(scores["n_threads"]) == {1}
    assert {n for seed in (0, 1) for n in json.loads(Path(f"{seed}.json").read_text())} == {1}


def test_jobs_at_once_score_as_one_at_a_time_and_members_come_first(results, cores):
    cores(3)
    sweep = ("method=consensus,random", "method.params.methods=[random,pearson]", "seed=0,1")
    sweep += ("controls=[]", "n_permutations=0", "views=false")
    at_once = sb.benchmark(*sweep, "executor.n_jobs=null")
    assert scores_of(at_once) == scores_of(sb.benchmark(*sweep, "cache=false"))
    assert not at_once.drop_duplicates("network")["cached"].any()


@pytest.mark.parametrize(
    ("n_jobs", "n_threads", "expected"),
    [(1, None, (1, 8)), (3, None, (3, 2)), (20, None, (8, 1)), (None, 3, (2, 3)), (4, 4, (2, 4))],
)
def test_eight_cores_are_never_oversubscribed(cores, n_jobs, n_threads, expected):
    cores(8)
    n_threads = local.share_cores(n_jobs, n_threads)
    assert (local.fit_to_cores(n_jobs, n_threads), n_threads) == expected


def test_a_batch_schedulers_limit_and_affinity_are_honoured(monkeypatch, cores):
    if hasattr(os, "sched_setaffinity"):
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [min(allowed)])
        try:
            assert count_cores() == 1
        finally:
            os.sched_setaffinity(0, allowed)
    cores(64)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "6")
    assert count_cores() == 6


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("executor=dusk", "Did you mean 'dask'"),
        ("executor.n_job=2", "Did you mean 'n_jobs'"),
        ("executor.n_jobs=0", "1 or more"),
        ("executor=local,dask", "one value"),
        ("memory_limit_gb=0", "above 0"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(cli, workspace, setting, message):
    ran = cli(f"run method=pearson {setting}")
    assert ran.code == 2
    assert message in ran.err
    assert not (workspace / "results").exists()
