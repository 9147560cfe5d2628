"""Start or reach a Dask cluster. One of ours admits only those who hold its one-off TLS key."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from distributed import Client, LocalCluster, Security

from scintime_bench.core.errors import InputError
from scintime_bench.engine.isolate import thread_environment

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
        security = write_key(folder)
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
            [*command, *worker_arguments(security)],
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


def write_key(folder: Path) -> Security:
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


def worker_arguments(security: Security) -> list[str]:
    """Return the options of a worker that takes one task at a time."""
    # Jobs run in processes of their own, under our limits.
    arguments = ["--nthreads", "1", "--memory-limit", "0"]
    arguments += ["--no-dashboard", "--dashboard-address", HTTP_ADDRESS]
    tls = security.get_tls_config_for_role("worker")
    arguments += ["--tls-ca-file", tls["ca_file"], "--tls-cert", tls["cert"]]
    return [*arguments, "--tls-key", tls["key"]]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
