"""Compose one row: choose each group's option, apply the overrides, resolve interpolations."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from os import PathLike
from typing import Any

from scintime_bench.config.components import (
    Component,
    pseudotime_component,
)
from scintime_bench.config.datasets import dataset_component
from scintime_bench.config.gold_standards import gold_standard_component
from scintime_bench.config.methods import method_component
from scintime_bench.config.options import Node, Options, literal, resolve
from scintime_bench.core.errors import require
from scintime_bench.core.nested import flatten, plain
from scintime_bench.data.pseudotime import default_ordering
from scintime_bench.engine.fingerprint import digest
from scintime_bench.engine.plan import check_seed
from scintime_bench.engine.signature import check_settings
from scintime_bench.workflows.rows import Inference, Row, Scoring

DESCRIBE = {
    "dataset": dataset_component,
    "pseudotime": pseudotime_component,
    "gold_standard": gold_standard_component,
    "method": method_component,
}
SCORING = signature(Scoring).parameters
UNLABELLED = ("n_permutations", "views", "dataset.model", "dataset.orient_by")
"""Settings that change no headline score, and so must not tell rows apart."""
MEMBERS_KEY = "method.params.methods"


@dataclass(frozen=True)
class _Draft:
    """A row being composed."""

    assignment: Mapping[str, Any]
    config: Node
    applied: Node
    """The overrides that this row had a key for."""


class Composer:
    """Composes the rows of one sweep, reading each option and binding each choice once."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.known_keys = set(options.root)
        """Every key that some row has."""
        self._components: dict[tuple[str, Hashable], Component] = {}
        self._shared: dict[Hashable, Any] = {}

    def row(self, assignment: Mapping[str, Any], controls: Sequence[str]) -> Row:
        """Return the row for one `key: value` assignment; the same object for equal rows."""
        config = {
            key: assignment.get(key, self.options.root[key])
            for key in ("seed", "encoding", *SCORING)
        }
        seed = config["seed"] = check_seed(config["seed"])
        scoring = Scoring(
            **check_settings(SCORING, {key: config[key] for key in SCORING}, owner="Scoring")
        )
        draft = _Draft(
            assignment, config, {key: assignment[key] for key in SCORING if key in assignment}
        )
        dataset = self._bind("dataset", assignment["dataset"], draft)
        inference = self._inference(assignment["method"], draft, within=())
        truth = assignment["gold_standard"]
        if truth == "default":
            truth = config["dataset"].get("gold_standard")
        parts = (
            dataset,
            inference,
            truth and self._bind("gold_standard", truth, draft),
            seed,
            scoring,
        )
        own = flatten(self._component("method", assignment["method"]).settings, "method.")
        defaults = {key: own[key] for key in draft.applied if key in own}
        overrides = {key: item for key, item in draft.applied.items() if key not in UNLABELLED}
        is_control = inference.method.name in controls
        row = Row(*parts, is_control, plain(overrides), plain(defaults), config)
        return self._shared.setdefault(parts, row)

    def _inference(self, value: object, draft: _Draft, *, within: tuple[object, ...]) -> Inference:
        require(value not in within, f"Method {value!r} lists itself among its members.")
        method = self._bind("method", value, draft)
        ordering = draft.assignment["pseudotime"]
        if ordering == "default":
            # A pseudotime that the user names outranks markers that only came with the dataset.
            named = {"dataset.pseudotime", "dataset.markers"} & draft.assignment.keys()
            has_markers = bool(draft.config["dataset"]["markers"]) and named != {
                "dataset.pseudotime"
            }
            ordering = default_ordering(method.preferred_pseudotime, has_markers=has_markers)
        # Bound even when unused, so that a misspelt ordering is always an error.
        own = draft if method.uses_pseudotime else _Draft(draft.assignment, dict(draft.config), {})
        pseudotime = self._bind("pseudotime", ordering, own)
        members = []
        if "networks" in method.inputs:
            names = method.params.get("methods")
            require(
                names, f"Method {method.name!r} takes networks. List them as '{MEMBERS_KEY}=[a,b]'."
            )
            # Members get the sweep's overrides, so that they are the very jobs of their own rows.
            shared = {key: item for key, item in draft.assignment.items() if key != MEMBERS_KEY}
            logged = {}
            for name in names:
                member = _Draft(shared, dict(draft.config), draft.applied)
                members.append(self._inference(name, member, within=(*within, value)))
                used = ("method", "pseudotime") if members[-1].pseudotime else ("method",)
                logged[members[-1].method.name] = {group: member.config[group] for group in used}
            draft.config["members"] = logged
        parts = (method, pseudotime if method.uses_pseudotime else None, tuple(members))
        return self._shared.setdefault(parts, Inference(*parts))

    def _component(self, group: str, value: Any) -> Component:
        require(
            isinstance(value, Hashable) and value is not None,
            f"{group}={value!r} names no option. Sweep options as {group}=a,b.",
        )
        if (group, value) not in self._components:
            component = DESCRIBE[group](value, self.options)
            taken = [other.name for (kind, _), other in self._components.items() if kind == group]
            if group == "method" and isinstance(value, str | PathLike) and component.name != value:
                # The controls join the sweep later, under their own names.
                taken += self.options.root["controls"]
            if component.name in taken:
                # Two files with one stem must not share a line of the table.
                name = str(value) if isinstance(value, str | PathLike) else component.name
                require(name not in taken, f"Two of the {group}s are named {name!r}. Rename one.")
                component = replace(component, name=name)
            self._components[group, value] = component
        return self._components[group, value]

    def _bind(self, group: str, value: object, draft: _Draft) -> Any:
        """Apply the overrides that an option has keys for, and return its `Choice` or `Method`."""
        component = self._component(group, value)
        node = {group: copy.deepcopy(component.settings)}
        own_keys = flatten(node).keys()
        self.known_keys |= own_keys
        for key, override in draft.assignment.items():
            if key in own_keys:
                *path, name = key.split(".")
                parent: Any = node
                for part in path:
                    parent = parent[part]
                parent[name] = (
                    literal(str(override)) if isinstance(override, PathLike) else override
                )
                draft.applied[key] = override
        settings = resolve(node, draft.config, component.name)[group]
        draft.config[group] = {"name": component.name, **component.about, **settings}
        identity = (component, digest(settings))
        if identity not in self._shared:
            self._shared[identity] = component.bind(component.name, settings)
        return self._shared[identity]
