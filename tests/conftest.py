"""Fixtures for the public data, and the rule that nothing may be skipped in CI."""

import os
from pathlib import Path

import pytest

DATA = (
    Path(os.environ["SCINTIME_BENCH_DATA"]).resolve() if os.getenv("SCINTIME_BENCH_DATA") else None
)
if DATA:
    # Tests change folder, so a relative path would stop pointing at the data.
    os.environ["SCINTIME_BENCH_DATA"] = str(DATA)


def folder_beside_data(name):
    if DATA is None or not (DATA.parent / name).is_dir():
        pytest.skip(f"needs the {name}/ folder: set SCINTIME_BENCH_DATA (see docs/development.md)")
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
