"""Turn an option of the `executor` group, with its overrides, into a backend."""

from collections.abc import Callable, Mapping
from typing import Any

from scintime_bench.config.components import split_about
from scintime_bench.config.options import Options
from scintime_bench.core.errors import pick
from scintime_bench.engine.executors.clusters import Dask, Slurm
from scintime_bench.engine.executors.local import Local
from scintime_bench.engine.executors.runner import Backend
from scintime_bench.engine.signature import check_settings, setting_parameters

BACKENDS: dict[str, Callable[..., Backend]] = {"local": Local, "dask": Dask, "slurm": Slurm}


def make_backend(name: str, overrides: Mapping[str, Any], options: Options) -> Backend:
    """Build the backend that an option names as `backend`, or else by its own name."""
    # Hydra takes a tenth of a second over a file, and the package's own hold no setting.
    node = {} if name in BACKENDS else options.read("executor", name)
    about, values = split_about({"backend": name} | node, "backend")
    backend = pick("executor backend", about["backend"], BACKENDS)
    parameters = setting_parameters(backend)
    return backend(
        **check_settings(parameters, values | dict(overrides), owner=f"Executor {name!r}")
    )
