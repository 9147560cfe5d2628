"""Start or reach a Dask cluster. One of ours admits only those who hold its one-off TLS key."""

import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dask_jobqueue.slurm import SLURMCluster, SLURMJob
from distributed import Client, LocalCluster, Security

from scintime_bench.core.errors import InputError, require
from scintime_bench.engine.isolate import thread_environment

if TYPE_CHECKING:
    from scintime_bench.engine.executors.clusters import Slurm

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
# Dask serves HTTP even with its dashboard off, and by default on every interface.
HTTP_ADDRESS = f"{LOOPBACK}:0"
CONNECT_TIMEOUT_S = 10
START_TIMEOUT_S = 120


@contextmanager
def existing_cluster(address: str) -> Iterator[Client]:
    """Connect to the user's scheduler, with any TLS settings of Dask's own configuration."""
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at executor.address={address}: {error}"
        ) from error
    with closing(client):
        yield client


@contextmanager
def local_cluster(n_workers: int, n_threads: int) -> Iterator[Client]:
    """Run a scheduler in this process, and workers that end when it does."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scintime-bench-")))
        security = _write_key(folder)
        cluster = LocalCluster(
            n_workers=0,
            host=LOOPBACK,
            security=security,
            dashboard_address=HTTP_ADDRESS,
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
        stack.enter_context(cluster)
        # LocalCluster's own workers would come from multiprocessing, and run the user's script.
        command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker"]
        command += [cluster.scheduler_address, "--host", LOOPBACK, "--nworkers", str(n_workers)]
        command += ["--local-directory", str(folder), "--death-timeout", str(CONNECT_TIMEOUT_S)]
        log = stack.enter_context((folder / "workers.log").open("w+"))
        process = subprocess.Popen(
            [*command, *_worker_arguments(security)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=thread_environment(n_threads),
            start_new_session=True,
        )
        stack.callback(_kill_group, process)
        client = stack.enter_context(closing(Client(cluster, set_as_default=False)))
        try:
            client.wait_for_workers(n_workers, timeout=START_TIMEOUT_S)
        except TimeoutError as error:
            log.seek(0)
            raise InputError(f"Dask's workers did not start: {log.read()[-500:]}") from error
        yield client


class _QuotedJob(SLURMJob):
    """Leaves TLS to `_worker_arguments`, as dask-jobqueue does not quote the files' paths."""

    def __init__(self, *arguments: Any, security: object = None, **settings: Any) -> None:
        super().__init__(*arguments, **settings)


@contextmanager
def slurm_cluster(settings: "Slurm", logs: Path, n_threads: int) -> Iterator[Client]:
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
        security = _write_key(keys)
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
                worker_extra_args=[shlex.join(_worker_arguments(security))],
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


def _write_key(folder: Path) -> Security:
    """Make a key and its self-signed certificate, for the scheduler, workers and clients alike."""
    made = Security.temporary()
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    certificate.write_text(made.tls_worker_cert)
    key.write_text(made.tls_worker_key)
    files = {
        f"tls_{role}_{part}": str(path)
        for role in ("client", "scheduler", "worker")
        for part, path in (("cert", certificate), ("key", key))
    }
    return Security(require_encryption=True, tls_ca_file=str(certificate), **files)


def _worker_arguments(security: Security) -> list[str]:
    """Return the options of a worker that takes one task at a time."""
    # Jobs run in processes of their own, under our limits.
    arguments = ["--nthreads", "1", "--memory-limit", "0"]
    arguments += ["--no-dashboard", "--dashboard-address", HTTP_ADDRESS]
    arguments += ["--tls-ca-file", security.tls_ca_file, "--tls-cert", security.tls_worker_cert]
    return [*arguments, "--tls-key", security.tls_worker_key]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
