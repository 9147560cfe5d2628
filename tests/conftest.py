"""Fixtures for the public data, and the rule that nothing may be skipped in CI."""

import os
import shlex
import shutil
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

DATA = (
    Path(os.environ["SCINTIME_BENCH_DATA"]).resolve() if os.getenv("SCINTIME_BENCH_DATA") else None
)
if DATA:
    # Tests change folder, so a relative path would stop pointing at the data.
    os.environ["SCINTIME_BENCH_DATA"] = str(DATA)
if os.getenv("PYTEST_XDIST_WORKER"):
    # The other workers have the other cores, on which idle BLAS threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def folder_beside_data(name):
    if DATA is None or not (DATA.parent / name).is_dir():
        pytest.skip(f"needs the {name}/ folder: set SCINTIME_BENCH_DATA (see CONTRIBUTING.md)")
    return DATA.parent / name


@pytest.fixture(scope="session")
def public_data():
    """Unchanged public files, as <owner>/<repository>/<path>."""
    return folder_beside_data(DATA.name if DATA else "data")


@pytest.fixture(scope="session")
def reference():
    """Outputs of the original programs."""
    return folder_beside_data("reference")


@pytest.fixture(scope="session")
def derived():
    """Public data converted to other formats."""
    return folder_beside_data("derived")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.getenv("SCINTIME_BENCH_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, which CI does not allow: {report.longrepr}"
    return report


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty current folder, and no MLflow address from the developer's environment."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.fixture(scope="session")
def _empty_store(tmp_path_factory):
    from scintime_bench.tracking.connect import DATABASE, local_uri

    folder = tmp_path_factory.mktemp("store")
    local_uri(folder)
    return folder / DATABASE


@pytest.fixture
def results(workspace, _empty_store, monkeypatch):
    """The workspace's results folder. For speed, its store is a copy and runs skip reports."""
    monkeypatch.setattr("scintime_bench.api.sweeps._write_report", lambda *_: None)
    folder = workspace / "results"
    folder.mkdir()
    shutil.copy(_empty_store, folder)
    return folder


@pytest.fixture
def write(workspace):
    """Write dedented text to a path in the workspace."""

    def write(name, text):
        path = workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli(workspace, capfd):
    """Run a command line in the workspace, and return its exit code and what it printed."""
    from scintime_bench.cli.main import main

    def run(line):
        capfd.readouterr()
        code = main(shlex.split(line))
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
