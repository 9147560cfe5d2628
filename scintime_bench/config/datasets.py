"""Turn an option of the `dataset` group into a `Choice`: a name, a file or an object."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from scintime_bench.config.components import Component, choice_component, read_option, split_about
from scintime_bench.config.options import Node, Options, literal
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import pick
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.formats.beeline_folder import find_beeline_files
from scintime_bench.data.gene_names import translate
from scintime_bench.data.public_sources import PUBLIC_SOURCES
from scintime_bench.data.selection.apply import select
from scintime_bench.data.selection.settings import Selection
from scintime_bench.data.sources import SOURCES, load_source
from scintime_bench.engine.signature import (
    setting_parameters,
)


def dataset_component(value: object, options: Options) -> Component:
    """Describe a dataset given by name, as a file, as a BEELINE folder, or as an object."""
    if isinstance(value, Dataset):
        return _dataset_in_memory(value)
    name, node = read_option(options, "dataset", value, _dataset_files)
    about, values = split_about({"source": "table"} | node, "source", "gold_standard")
    source = pick("dataset source", about["source"], SOURCES | PUBLIC_SOURCES)
    own = setting_parameters(source)

    def make(name: str, settings: Node, times: Any = None) -> tuple[Dataset, GoldStandard | None]:
        """`times` is a pseudotime in memory, which no config can hold. It replaces any other."""
        selection, rest = _split_selection(settings)
        common = {key: value for key, value in rest.items() if key not in own}
        bound = partial(source, **{key: settings[key] for key in own})
        if times is None:
            return load_source(name, bound, selection, **common)
        common["pseudotime"] = None
        return load_source(
            name, lambda encoding: replace(bound(encoding), pseudotime=times), selection, **common
        )

    parameters = setting_parameters(source, load_source, Selection, _describe_replicate)
    return choice_component(name, parameters, values, make, group="dataset", about=about)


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
    return choice_component(dataset.name, parameters, values, make, group="dataset", about={})
