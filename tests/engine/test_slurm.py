"""The job script is run by a stand-in for sbatch or, under .ci/slurm, by a real Slurm."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from drivers import MARK, marked_processes, scores_of, wait_until

import scintime_bench as sb

IS_REAL = bool(os.getenv("SCINTIME_BENCH_REAL_SLURM"))
ON_LOOPBACK = ("executor=slurm", "executor.interface=lo", "executor.n_jobs=2")
SBATCH = """
    #!/bin/sh
    if [ "$1" = --test-only ]; then
        grep -q -- '-p absent' || exit 0
        echo 'sbatch: error: invalid partition' >&2
        exit 1
    fi
    script=$(mktemp "$(dirname "$0")/job.XXXXXX")
    cp "$1" "$script"
    setsid bash "$script" >/dev/null 2>&1 &
    echo "Submitted batch job $!"
"""


@pytest.fixture
def _slurm(write, workspace, results, monkeypatch):
    monkeypatch.setenv(MARK, str(workspace))
    if not IS_REAL:
        write("bin/sbatch", SBATCH).chmod(0o755)
        write("bin/scancel", '#!/bin/bash\nkill -- "-$1"').chmod(0o755)
        monkeypatch.setenv("PATH", f"{workspace / 'bin'}:{os.environ['PATH']}")


@pytest.mark.usefixtures("_slurm")
def test_a_sweep_on_slurm_scores_as_a_local_one_and_leaves_no_job(results, workspace):
    folder = shutil.copytree(results, workspace / "my $(touch pwned) 100%j")
    sweep = ("method=onidsc,spearman", "method.params.replicates=1", "dataset.n_cells=200")
    own = ("executor.divide=true", "executor.walltime=00:10:00", "executor.memory_gb=2")

    scores = sb.benchmark(*sweep, *ON_LOOPBACK, *own, results=folder)

    assert set(scores["status"]) == {"done"}
    wait_until(lambda: not marked_processes(str(workspace)))
    assert scores_of(scores) == scores_of(sb.benchmark(*sweep))
    assert not Path("pwned").exists()
    assert not any((folder / "slurm").glob(".keys-*"))
    if IS_REAL:
        assert len(list((folder / "slurm").glob("*.log"))) == 2
        wait_until(lambda: not subprocess.check_output(["squeue", "--noheader"]))
    else:
        first, _ = (path.read_text() for path in Path("bin").glob("job.*"))
        for part in ("#SBATCH -t 00:10:00", "--cpus-per-task=1", "--mem=2G", "tls://127.0.0.1"):
            assert part in first


@pytest.mark.usefixtures("_slurm")
@pytest.mark.parametrize(
    ("setting", "message"),
    [("executor.queue=absent", "invalid partition"), ("executor.account='a; b'", "one word")],
)
def test_a_refused_submission_is_bad_input(setting, message):
    with pytest.raises(sb.InputError, match=message):
        sb.benchmark("method=pearson", *ON_LOOPBACK, setting)
    assert "dask" not in getattr(signal.getsignal(signal.SIGINT), "__module__", "")
