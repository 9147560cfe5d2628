"""Turn one option of a group into its full settings, and those into something that runs.

Each option stands for a function. Its settings are the function's keyword-only parameters.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from inspect import Parameter
from pathlib import Path
from typing import Any

from scintime_bench.config.options import Node, Options
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import pick, require
from scintime_bench.data.formats.matrices import is_path
from scintime_bench.data.pseudotime import ORDERINGS
from scintime_bench.engine.signature import (
    check_settings,
    setting_parameters,
    with_defaults,
)
from scintime_bench.workflows.rows import Choice

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Component:
    """An option with every default filled in."""

    name: str
    settings: Node
    bind: Callable[[str, Node], Any]
    """Takes the name and the settings after overrides; gives a `Choice` or a `Method`."""
    about: Node = field(default_factory=dict)
    """What describes the option and cannot be overridden, such as its source or citation."""


def read_option(
    options: Options, group: str, value: object, from_file: Callable[[Path], Node]
) -> tuple[str, Node]:
    """Return the name and config of an option or, if `value` is a path, of that file."""
    path = Path(str(value))
    if not isinstance(value, Path) and (options.has(group, str(value)) or not is_path(path)):
        if options.has(group, str(value)) and group == "dataset" and path.exists():
            logger.warning(
                "dataset=%s is the built-in one. For your own, write ./%s.", value, value
            )
        return str(value), options.read(group, str(value))
    require(path.exists(), f"There is no file {path}. Check the {group}'s path.")
    name = path.resolve().name.removesuffix(".gz")
    if name.startswith("ExpressionData."):
        name = path.resolve().parent.name
    return (Path(name).stem if path.is_file() and "." in name else name), from_file(path)


def split_about(node: Node, *keys: str) -> tuple[Node, Node]:
    """Part the keys that describe an option from its settings."""
    keys = ("description", "citation", "downloads", *keys)
    about = {key: node[key] for key in keys if key in node}
    return about, {key: value for key, value in node.items() if key not in about}


def choice_component(
    name: str,
    parameters: Mapping[str, Parameter],
    values: Node,
    make: Callable[..., Any],
    *,
    group: str,
    about: Node,
) -> Component:
    """Describe a `Choice` that calls `make` with the checked settings."""
    owner = f"The {group} {name!r}"
    if "encoding" in parameters:
        values = {"encoding": "${encoding}"} | values

    def bind(name: str, settings: Node) -> Choice:
        return Choice(name, partial(make, name, check_settings(parameters, settings, owner=owner)))

    return Component(name, with_defaults(parameters, values, owner=owner), bind, about)


def pseudotime_component(value: object, options: Options) -> Component:
    """Describe a way to order cells."""
    node = options.read("pseudotime", str(value))
    about, values = split_about({"ordering": value} | node, "ordering")
    ordering = pick("ordering", about["ordering"], ORDERINGS)

    def make(name: str, settings: Node, dataset: Dataset) -> Any:
        return ordering(dataset, **settings)

    parameters = setting_parameters(ordering)
    return choice_component(str(value), parameters, values, make, group="pseudotime", about=about)
