"""Compose one row: choose each group's option, apply the overrides, resolve interpolations."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields, replace
from inspect import signature
from os import PathLike
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from scintime_bench.config.components import (
    Component,
    dataset_component,
    gold_standard_component,
    pseudotime_component,
)
from scintime_bench.config.methods import method_component
from scintime_bench.config.options import Node, Options, literal
from scintime_bench.core.errors import InputError, require
from scintime_bench.core.nested import flatten, plain
from scintime_bench.data.pseudotime import default_ordering
from scintime_bench.engine.fingerprint import digest
from scintime_bench.engine.signature import check_settings
from scintime_bench.workflows.rows import Inference, Row, Scoring

DESCRIBE = {
    "dataset": dataset_component,
    "pseudotime": pseudotime_component,
    "gold_standard": gold_standard_component,
    "method": method_component,
}
SCORING_KEYS = tuple(field.name for field in fields(Scoring))
ROW_KEYS = ("seed", "encoding", *SCORING_KEYS)


class Composer:
    """Composes the rows of one sweep, reading each option and binding each choice once."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.known_keys = set(options.root)
        """Every key that some row has."""
        self._components: dict[tuple[str, Hashable], Component] = {}
        self._bound: dict[Hashable, Any] = {}
        self._rows: dict[Hashable, Row] = {}

    def row(self, assignment: Mapping[str, Any], controls: Sequence[str]) -> Row:
        """Return the row for one `key: value` assignment; the same object for equal rows."""
        config = {key: assignment.get(key, self.options.root[key]) for key in ROW_KEYS}
        seed = config["seed"]
        require(type(seed) is int, f"seed={seed!r} is not a whole number. Sweep seeds as seed=0,1.")
        component = self._component("dataset", assignment["dataset"])
        dataset = self._bind("dataset", component, assignment, config)
        inference = self._inference(assignment["method"], assignment, config)
        truth = assignment["gold_standard"]
        if truth == "default":
            truth = component.about.get("gold_standard")
        gold_standard = truth and self._bind(
            "gold_standard", self._component("gold_standard", truth), assignment, config
        )
        scoring = check_settings(
            signature(Scoring).parameters,
            {key: config[key] for key in SCORING_KEYS},
            owner="Scoring",
        )
        overrides = {
            key: plain(value)
            for key, value in assignment.items()
            if key in SCORING_KEYS or ("." in key and _parent(config, key) is not None)
        }
        is_control = inference.method.name in controls
        row = Row(
            dataset,
            inference,
            gold_standard,
            seed,
            Scoring(**scoring),
            is_control,
            overrides,
            config,
        )
        return self._rows.setdefault((dataset, inference, gold_standard, seed, row.scoring), row)

    def _inference(self, value: object, assignment: Mapping[str, Any], config: Node) -> Inference:
        method = self._bind("method", self._component("method", value), assignment, config)
        ordering = assignment["pseudotime"]
        if ordering == "default":
            has_markers = bool(config["dataset"]["markers"])
            ordering = default_ordering(method.preferred_pseudotime, has_markers=has_markers)
        # Read even when unused, so that a misspelt ordering is always an error.
        component = self._component("pseudotime", ordering)
        own_config = config if method.uses_pseudotime else dict(config)
        pseudotime = self._bind("pseudotime", component, assignment, own_config)
        parts = (method, pseudotime if method.uses_pseudotime else None)
        return self._bound.setdefault(parts, Inference(*parts))

    def _component(self, group: str, value: Any) -> Component:
        require(
            isinstance(value, Hashable) and value is not None,
            f"{group}={value!r} names no option. Sweep options as {group}=a,b.",
        )
        if (group, value) not in self._components:
            component = DESCRIBE[group](value, self.options)
            others = [other for (kind, _), other in self._components.items() if kind == group]
            if any(other.name == component.name for other in others):
                # Two files with one stem must not share a line of the table.
                name = str(value) if isinstance(value, str | PathLike) else component.name
                require(
                    name != component.name, f"Two of the {group}s are named {name!r}. Rename one."
                )
                component = replace(component, name=name)
            self._components[group, value] = component
        return self._components[group, value]

    def _bind(
        self, group: str, component: Component, assignment: Mapping[str, Any], config: Node
    ) -> Any:
        """Apply the overrides that this option has, and record the result in `config`."""
        node = {group: copy.deepcopy(component.settings)}
        self.known_keys |= flatten(node).keys()
        for key, value in assignment.items():
            if "." in key and (parent := _parent(node, key)) is not None:
                parent[key.rpartition(".")[2]] = (
                    literal(str(value)) if isinstance(value, PathLike) else value
                )
                self.known_keys.add(key)
        settings = _resolve(node[group], config, group, component.name)
        config[group] = {"name": component.name, **component.about, **settings}
        identity = (component, digest(settings))
        if identity not in self._bound:
            self._bound[identity] = component.bind(component.name, settings)
        return self._bound[identity]


def _parent(config: Node, key: str) -> Node | None:
    """Return the dict that holds a dotted key, or None if the config has no such setting."""
    *path, name = key.split(".")
    node: Any = config
    for part in path:
        node = node.get(part) if isinstance(node, dict) else None
    return (
        node
        if isinstance(node, dict) and name in node and not isinstance(node[name], dict)
        else None
    )


def _resolve(settings: Node, config: Node, group: str, name: str) -> Node:
    """Resolve `${...}` against the top-level settings and the groups composed so far."""
    if "${" not in repr(settings):
        return settings
    try:
        whole = OmegaConf.create(config | {group: settings}, flags={"allow_objects": True})
        resolved: Any = OmegaConf.to_container(whole[group], resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"In {group} {name!r}: {str(error).splitlines()[0]}.") from error
    return resolved
