"""Start a Dask cluster whose workers are Slurm jobs."""

import logging
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from distributed import Client

from scintime_bench.core.errors import InputError, require
from scintime_bench.engine.executors.clusters import Slurm
from scintime_bench.engine.executors.launch import HTTP_ADDRESS, worker_arguments, write_key

# Its import makes Ctrl-C exit with code 0, and for the same reason fails off the main thread.
with patch.object(signal, "signal"):
    from dask_jobqueue.slurm import SLURMCluster, SLURMJob

logger = logging.getLogger(__name__)


class _QuotedJob(SLURMJob):
    """Leaves TLS to `worker_arguments`, as dask-jobqueue does not quote the files' paths."""

    def __init__(self, *arguments: Any, security: object = None, **settings: Any) -> None:
        super().__init__(*arguments, **settings)


@contextmanager
def slurm_cluster(settings: Slurm, logs: Path, n_threads: int) -> Iterator[Client]:
    """Keep `settings.n_jobs` workers in Slurm's queue, replacing any that end."""
    require(
        shutil.which("sbatch"), "executor=slurm needs sbatch. Run it on a cluster's login node."
    )
    require(
        not set(str(logs)) & set('"\\\n'),
        f"Slurm cannot write to {logs}. Choose a results folder with no quote or backslash.",
    )
    logs.mkdir(exist_ok=True)
    with ExitStack() as stack:
        # Only its owner can read this folder, and the compute nodes can reach it.
        keys = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".keys-", dir=logs)))
        security = write_key(keys)
        log_file = f"{str(logs).replace('%', '%%')}/%j.log"
        try:
            cluster = SLURMCluster(
                job_cls=_QuotedJob,  # type: ignore[arg-type]
                job_name="scintime-bench",
                python=f"{shlex.quote(sys.executable)} -P",
                cores=1,
                processes=1,
                job_cpu=n_threads,
                memory=f"{settings.memory_gb}GB",
                walltime=settings.walltime,
                queue=settings.queue,
                account=settings.account,
                interface=settings.interface,
                job_extra_directives=[f'--output="{log_file}"', *settings.directives],
                job_script_prologue=list(settings.prologue),
                worker_extra_args=[shlex.join(worker_arguments(security))],
                security=security,
                scheduler_options={"dashboard": False, "dashboard_address": HTTP_ADDRESS},
                silence_logs=logging.CRITICAL,
            )
        except (RuntimeError, ValueError) as error:
            raise InputError(f"Cannot start Dask for Slurm: {error.__cause__ or error}") from error
        stack.enter_context(cluster)
        # dask-jobqueue submits in the background, and would wait for ever after a refusal.
        trial = subprocess.run(
            ["sbatch", "--test-only"], input=cluster.job_script(), capture_output=True, text=True
        )
        require(trial.returncode == 0, f"Slurm refuses the workers' job: {trial.stderr.strip()}")
        cluster.adapt(minimum=settings.n_jobs, maximum=settings.n_jobs)
        logger.info("Submitted %d workers to Slurm. Their logs go to %s.", settings.n_jobs, logs)
        yield stack.enter_context(closing(Client(cluster, set_as_default=False)))
