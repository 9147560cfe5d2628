"""Benchmark single-cell gene regulatory network inference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scintime_bench.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `scintime-bench --help` does not wait for pandas.
    if name.startswith("_") and name != "__all__":
        raise AttributeError(name)
    return getattr(import_module("scintime_bench.api"), name)


def __dir__() -> list[str]:
    return list(import_module("scintime_bench.api").__all__)
