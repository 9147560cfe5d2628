"""Turn an option of the `method` group into a `Method`: an adapter, a command or an edge file."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from pathlib import Path

from scintime_bench.config.components import Component, read_option, split_about
from scintime_bench.config.options import Node, Options, literal
from scintime_bench.core.errors import InputError, pick, require, suggest
from scintime_bench.core.method import Method
from scintime_bench.data.catalogue import resolve_file
from scintime_bench.engine.adapter import Adapter, adapter_function, adapter_method
from scintime_bench.engine.command import command_method
from scintime_bench.engine.precomputed import precomputed_method
from scintime_bench.engine.signature import check_settings, setting_parameters, with_defaults

KINDS = ("adapter", "command", "edges")
CLAIMS = ("directed", "timed", "datasets", "preferred_pseudotime", "citation")
"""The fields of `Method` that a config may state."""
Binder = tuple[Node, Callable[[str, Node], Method]]
"""A method's settings, and the function that makes the method from its name and those."""


def method_component(value: object, options: Options) -> Component:
    """Describe a method given by name, as a Python file or an edge file, or as a function."""
    if callable(value):
        name = getattr(value, "__name__", "method")
        return Component(name, *_adapter(name, value, {}))
    name, node = read_option(options, "method", value, _method_file)
    about, rest = split_about(node, *KINDS, *CLAIMS)
    params = rest.pop("params", None) or {}
    require(isinstance(params, dict), f"Write the params of method {name!r} as `key: value` lines.")
    for key in rest:
        raise InputError(
            f"Method {name!r} has the unknown key {key!r}. Hyperparameters go under `params`. "
            f"{suggest(key, (*KINDS, *CLAIMS, 'params'))}"
        )
    require(
        len(about.keys() & set(KINDS)) == 1,
        f"Method {name!r} needs exactly one of the keys {', '.join(KINDS)}.",
    )
    if "command" in about:
        settings, make = _command(about.pop("command"), params)
    elif "edges" in about:
        require(not params, f"Method {name!r} is an edge file, so it takes no params.")
        settings, make = _edges(str(about.pop("edges")))
    else:
        settings, make = _adapter(name, _adapter_file(name, str(about["adapter"]), options), params)
    stated = {
        key: field
        for key, field in signature(Method).parameters.items()
        if key in about.keys() & CLAIMS
    }
    claims = check_settings(stated, {key: about[key] for key in stated}, owner=f"Method {name!r}")
    return Component(
        name, settings, lambda name, final: replace(make(name, final), **claims), about
    )


def _method_file(path: Path) -> Node:
    return {"adapter": str(path)} if path.suffix == ".py" else {"edges": literal(str(path))}


def _adapter_file(name: str, adapter: str, options: Options) -> Path:
    path = Path(adapter) if adapter.endswith(".py") else pick("adapter", adapter, options.adapters)
    require(path.is_file(), f"There is no file {path}, which method {name!r} names.")
    return path.resolve()


def _adapter(name: str, adapter: Adapter, params: Node) -> Binder:
    parameters = setting_parameters(adapter_function(adapter))
    settings = {"params": with_defaults(parameters, params, owner=f"Method {name!r}")}
    return settings, lambda name, final: adapter_method(name, adapter, final["params"])


def _command(command: object, params: Node) -> Binder:
    settings = {"command": command, "params": params}
    return settings, lambda name, final: command_method(name, final["command"], final["params"])


def _edges(pattern: str) -> Binder:
    file = pattern.replace("{dataset}", "${dataset.name}").replace("{seed}", "${seed}")

    def make(name: str, final: Node) -> Method:
        path = resolve_file(final["edges"])
        # With a file for each dataset, some may be absent. A single absent file is a mistake.
        require(
            file != pattern or path.is_file(),
            f"There is no file {path}, which method {name!r} names.",
        )
        return precomputed_method(name, path, encoding=final["encoding"])

    return {"edges": file, "encoding": "${encoding}"}, make
