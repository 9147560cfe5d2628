"""Make a `Method` of a Python function, or of the file that holds one."""

import dis
import inspect
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from scintime_bench.core.method import INPUTS, Fingerprint, Method
from scintime_bench.engine.discover import is_packaged, load_plugin, neighbours_of
from scintime_bench.engine.fingerprint import fingerprint
from scintime_bench.engine.signature import check_settings, requested_inputs, setting_parameters

Adapter = Path | Callable[..., Any]


@dataclass(frozen=True)
class _FileFunction:
    """A file's `infer`, which another process loads by path when it unpickles this."""

    path: Path

    def __call__(self, **arguments: Any) -> Any:
        function = adapter_function(self.path)
        with neighbours_of(self.path):
            return function(**arguments)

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
    constants = (
        vars(load_plugin(adapter, "infer")) if isinstance(adapter, Path) else _constants(function)
    )
    return Method(
        name=name,
        function=_FileFunction(adapter) if isinstance(adapter, Path) else function,
        inputs=requested_inputs(function, INPUTS),
        params=check_settings(setting_parameters(function), params, owner=f"Method {name!r}"),
        fingerprint=fingerprint(files=[adapter])
        if isinstance(adapter, Path)
        else _function_fingerprint(adapter),
        directed=constants.get("DIRECTED", None),
        preferred_pseudotime=constants.get("PSEUDOTIME", "given"),
        citation=constants.get("CITATION", ""),
        divisible=constants.get("DIVISIBLE", False),
        built_in=adapter.stem if isinstance(adapter, Path) and is_packaged(adapter) else "",
    )


def _constants(function: Callable[..., Any]) -> Mapping[str, Any]:
    """Return what an `infer` states in its file, or any function in its own attributes."""
    is_adapter = getattr(function, "__name__", "") == "infer"
    module = getattr(inspect.unwrap(function), "__globals__", {}) if is_adapter else {}
    return module | getattr(function, "__dict__", {})


class _ModuleSpy(cloudpickle.Pickler):
    """Notes the modules that a pickle refers to by name, and so does not hold the code of."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def persistent_id(self, value: object) -> None:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, CodeType):
            instructions = dis.get_instructions(value)
            self.modules.update(
                step.argval for step in instructions if step.opname == "IMPORT_NAME"
            )
        elif isinstance(value, FunctionType | type):
            self.modules.add(value.__module__ or "")


def _function_fingerprint(function: Callable[..., Any]) -> Fingerprint:
    # A notebook's or a script's function is pickled whole, with the globals that it uses.
    spy = _ModuleSpy(pickled := io.BytesIO())
    spy.dump(function)
    return fingerprint(pickled.getvalue(), modules=sorted(spy.modules - {"__main__", ""}))
