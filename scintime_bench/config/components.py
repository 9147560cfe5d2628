"""Turn one option of a group into its full settings, and those into something that runs.

Each option stands for a function. Its settings are the function's keyword-only parameters.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import Parameter
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from scintime_bench.config.options import Node, Options, literal
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, pick, require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.beeline import is_simulated_truth
from scintime_bench.data.formats.beeline_folder import find_beeline_files
from scintime_bench.data.formats.matrices import is_path
from scintime_bench.data.gene_names import translate, translate_gold_standard
from scintime_bench.data.pseudotime import ORDERINGS
from scintime_bench.data.public_sources import PUBLIC_SOURCES
from scintime_bench.data.selection.apply import select
from scintime_bench.data.selection.settings import Selection
from scintime_bench.data.sources import SOURCES, load_source
from scintime_bench.engine.discover import find_plugins, load_plugin
from scintime_bench.engine.signature import (
    check_settings,
    requested_inputs,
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


def _component(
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


def dataset_component(value: object, options: Options) -> Component:
    """Describe a dataset given by name, as a file, as a BEELINE folder, or as an object."""
    if isinstance(value, Dataset):
        return _dataset_in_memory(value)
    name, node = read_option(options, "dataset", value, _dataset_files)
    about, values = split_about({"source": "table"} | node, "source", "gold_standard")
    source = pick("dataset source", about["source"], SOURCES | PUBLIC_SOURCES)
    own = setting_parameters(source)

    def make(name: str, settings: Node) -> tuple[Dataset, GoldStandard | None]:
        selection, rest = _split_selection(settings)
        common = {key: value for key, value in rest.items() if key not in own}
        bound = partial(source, **{key: settings[key] for key in own})
        return load_source(name, bound, selection, **common)

    parameters = setting_parameters(source, load_source, Selection, _describe_replicate)
    return _component(name, parameters, values, make, group="dataset", about=about)


def _describe_replicate(*, model: str | None = None) -> None:
    """Declare the setting that names what a dataset replicates. Only the statistics read it."""


def _split_selection(settings: Node) -> tuple[Selection, Node]:
    chosen = {key: settings[key] for key in setting_parameters(Selection)}
    return Selection(**chosen), {
        key: value for key, value in settings.items() if key not in (*chosen, "model")
    }


def _dataset_files(path: Path) -> Node:
    files = (find_beeline_files(path) if path.is_dir() else {}) or {"expression": path}
    if "gold_standard" in files:
        files["orient_by"] = files["gold_standard"]
    return {key: literal(str(file)) for key, file in files.items()}


def _dataset_in_memory(dataset: Dataset) -> Component:
    common = setting_parameters(load_source)
    values = {key: getattr(dataset, key) for key in ("markers", "normalize", "recall_limit")}

    def make(name: str, settings: Node) -> tuple[Dataset, None]:
        selection, rest = _split_selection(settings)
        rest["markers"] = tuple(translate(rest["markers"], dataset.aliases))
        return select(replace(dataset, name=name, **rest), selection), None

    parameters = {key: common[key] for key in values} | setting_parameters(
        Selection, _describe_replicate
    )
    return _component(dataset.name, parameters, values, make, group="dataset", about={})


def pseudotime_component(value: object, options: Options) -> Component:
    """Describe a way to order cells."""
    node = options.read("pseudotime", str(value))
    about, values = split_about({"ordering": value} | node, "ordering")
    ordering = pick("ordering", about["ordering"], ORDERINGS)

    def make(name: str, settings: Node, dataset: Dataset) -> Any:
        return ordering(dataset, **settings)

    parameters = setting_parameters(ordering)
    return _component(str(value), parameters, values, make, group="pseudotime", about=about)


def gold_standard_component(value: object, options: Options) -> Component:
    """Describe a gold standard given by name, as a file, or as an object."""
    if isinstance(value, GoldStandard):

        def given(name: str, settings: Node, dataset: Dataset | None, planted: object) -> Any:
            return translate_gold_standard(value, dataset)

        return _component(value.name, {}, {}, given, group="gold_standard", about={})
    builders = find_plugins("gold_standards")
    if isinstance(value, str) and value in builders and not options.has("gold_standard", value):
        name, node = value, {"builder": value}
    else:
        name, node = read_option(options, "gold_standard", value, _gold_standard_file)
    about, values = split_about({"builder": "edge_table"} | node, "builder")
    build = load_plugin(pick("gold standard builder", about["builder"], builders), "build").build
    inputs = requested_inputs(build, ("dataset", "planted", "base"))
    own = setting_parameters(build)
    of_base = setting_parameters(_base_choice) if "base" in inputs else {}

    def make(
        name: str, settings: Node, dataset: Dataset | None, planted: GoldStandard | None
    ) -> GoldStandard:
        if inputs.get("dataset") and dataset is None:
            raise InputError(
                f"Gold standard {name!r} is built for a dataset. Name one with dataset=."
            )
        available = {"dataset": dataset, "planted": planted}
        if "base" in inputs:
            choice = _base_choice(options, **{key: settings[key] for key in of_base})
            available["base"] = choice.make(dataset, planted)
        built = build(
            **{key: available[key] for key in inputs}, **{key: settings[key] for key in own}
        )
        return translate_gold_standard(replace(built, name=name), dataset)

    return _component(name, of_base | own, values, make, group="gold_standard", about=about)


def _gold_standard_file(path: Path) -> Node:
    return {"file": literal(str(path)), "complete": is_simulated_truth(path)}


def _base_choice(
    options: Options,
    *,
    of: str | Path | None = "${oc.select:dataset.gold_standard,null}",
    encoding: str = "utf-8-sig",
) -> Choice:
    """Choose the gold standard that another is derived from: by default, the dataset's own."""
    require(of, "The dataset names no gold standard. Give an option or file as gold_standard.of=.")
    base = gold_standard_component(of, options)
    require(
        "of" not in base.settings,
        f"gold_standard.of={of} is itself derived from another. Name that one instead.",
    )
    whole = OmegaConf.create({"encoding": encoding, "gold_standard": base.settings})
    try:
        settings: Any = OmegaConf.to_container(whole["gold_standard"], resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"In the settings of {of!r}: {str(error).splitlines()[0]}.") from error
    return base.bind(base.name, settings)
