"""Turn an option of the `gold_standard` group into a `Choice`: a name, a file or an object."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from scintime_bench.config.components import Component, choice_component, read_option, split_about
from scintime_bench.config.options import Node, Options, literal, resolve
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, pick, require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.beeline import is_simulated_truth
from scintime_bench.data.gene_names import translate_gold_standard
from scintime_bench.engine.discover import find_plugins, load_plugin
from scintime_bench.engine.signature import (
    requested_inputs,
    setting_parameters,
)
from scintime_bench.workflows.rows import Choice


def gold_standard_component(value: object, options: Options) -> Component:
    """Describe a gold standard given by name, as a file, or as an object."""
    if isinstance(value, GoldStandard):

        def given(name: str, settings: Node, dataset: Dataset | None, planted: object) -> Any:
            return translate_gold_standard(value, dataset)

        return choice_component(value.name, {}, {}, given, group="gold_standard", about={})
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

    return choice_component(name, of_base | own, values, make, group="gold_standard", about=about)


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
    resolved = resolve({"gold_standard": base.settings}, {"encoding": encoding}, str(of))
    return base.bind(base.name, resolved["gold_standard"])
