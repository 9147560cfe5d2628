"""Make a `Method` of a Python function, or of the file that holds one."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from scintime_bench.core.method import INPUTS, Method
from scintime_bench.engine.discover import is_packaged, load_plugin
from scintime_bench.engine.fingerprint import code_fingerprint, digest
from scintime_bench.engine.signature import check_settings, requested_inputs, setting_parameters

Adapter = Path | Callable[..., Any]


@dataclass(frozen=True)
class _FileFunction:
    """A file's `infer`, which another process loads by path when it unpickles this."""

    path: Path

    def __call__(self, **arguments: Any) -> Any:
        return adapter_function(self.path)(**arguments)

    def __setstate__(self, state: dict[str, Path]) -> None:
        self.__dict__.update(state)
        # Loading now keeps the file's imports out of the measured runtime.
        adapter_function(self.path)


def adapter_function(adapter: Adapter) -> Callable[..., Any]:
    """Return the function itself, or the file's `infer`."""
    return load_plugin(adapter, "infer").infer if isinstance(adapter, Path) else adapter


def adapter_method(name: str, adapter: Adapter, params: Mapping[str, Any]) -> Method:
    """Bind an adapter to hyperparameters, which are checked against its signature."""
    function = adapter_function(adapter)
    constants = load_plugin(adapter, "infer") if isinstance(adapter, Path) else function
    return Method(
        name=name,
        function=_FileFunction(adapter) if isinstance(adapter, Path) else function,
        inputs=requested_inputs(function, INPUTS),
        params=check_settings(setting_parameters(function), params, owner=f"Method {name!r}"),
        fingerprint=_fingerprint(adapter),
        directed=getattr(constants, "DIRECTED", None),
        preferred_pseudotime=getattr(constants, "PSEUDOTIME", "given"),
        citation=getattr(constants, "CITATION", ""),
        built_in=adapter.stem if isinstance(adapter, Path) and is_packaged(adapter) else "",
    )


def _fingerprint(adapter: Adapter) -> str:
    if isinstance(adapter, Path):
        return code_fingerprint(adapter)
    # A notebook's or a script's function is pickled whole, with the globals that it uses.
    # An importable one is pickled by name alone, so its file is hashed too.
    module = inspect.getmodule(getattr(adapter, "func", adapter))
    path = Path(getattr(module, "__file__", None) or "")
    is_source = path.suffix == ".py" and path.is_file()
    return digest(
        cloudpickle.dumps(adapter),
        code_fingerprint(path.resolve()) if is_source else sys.version,
    )
