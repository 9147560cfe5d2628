"""Turn an option of the `method` group into a `Method`."""

from dataclasses import replace
from pathlib import Path

from scintime_bench.config.components import Component, read_option, split_about
from scintime_bench.config.options import Node, Options
from scintime_bench.core.errors import pick, require, suggest
from scintime_bench.core.method import Method
from scintime_bench.engine.adapter import Adapter, adapter_function, adapter_method
from scintime_bench.engine.signature import setting_parameters, with_defaults

KINDS = ("adapter",)
CLAIMS = ("directed", "timed", "datasets", "preferred_pseudotime", "citation")
"""The fields of `Method` that a config may state."""


def method_component(value: object, options: Options) -> Component:
    """Describe a method given by name, as a Python file, or as a function."""
    if callable(value):
        return _adapter_component(getattr(value, "__name__", "method"), value, {}, {})
    name, node = read_option(options, "method", value, lambda path: {"adapter": str(path)})
    about, rest = split_about(node, *KINDS, *CLAIMS)
    params = rest.pop("params", None) or {}
    for key in rest:
        require(
            False,
            f"Method {name!r} has the unknown key {key!r}. Hyperparameters go under `params`. "
            f"{suggest(key, (*KINDS, *CLAIMS, 'params'))}",
        )
    require(
        len(about.keys() & set(KINDS)) == 1,
        f"Method {name!r} needs exactly one of the keys {', '.join(KINDS)}.",
    )
    adapter = Path(str(about["adapter"]))
    if adapter.suffix != ".py":
        adapter = pick("adapter", str(adapter), options.adapters)
    require(adapter.is_file(), f"There is no file {adapter}, which method {name!r} names.")
    return _adapter_component(name, adapter.resolve(), params, about)


def _adapter_component(name: str, adapter: Adapter, params: Node, about: Node) -> Component:
    def bind(name: str, settings: Node) -> Method:
        method = adapter_method(name, adapter, settings["params"])
        return replace(method, **{key: about[key] for key in CLAIMS if key in about})

    parameters = setting_parameters(adapter_function(adapter))
    settings = {"params": with_defaults(parameters, params, owner=f"Method {name!r}")}
    return Component(name, settings, bind, about)
