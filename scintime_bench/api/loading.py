"""Datasets and gold standards from whatever names them: an option, a file or an object."""

from collections.abc import Callable
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.assemble import distinct_names, make_dataset
from scintime_bench.data.catalogue import resolve_file
from scintime_bench.data.edges import as_gold_standard
from scintime_bench.data.formats.matrices import is_path
from scintime_bench.data.read_cells import read_pseudotime
from scintime_bench.data.read_genes import read_regulators
from scintime_bench.engine.signature import setting_parameters
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Choice, Row

READERS: dict[str, Callable[[Path], Any]] = {
    "pseudotime": read_pseudotime,
    "regulators": read_regulators,
}


def load_dataset(dataset: Any, **settings: Any) -> Dataset:
    """Load a dataset by name, file or folder. Keywords are its `dataset.*` settings.

    A `Dataset` takes those that choose and scale its cells and genes. A DataFrame or an AnnData
    also takes the keywords of `make_dataset`.
    """
    times = None
    if is_name(dataset):
        settings = {
            key: value for key, value in settings.items() if key not in READERS or value is not None
        }
        if "regulators" in settings and not is_file(settings["regulators"]):
            settings["regulators"] = distinct_names(settings["regulators"])
        if not is_name(settings.get("pseudotime", "")):
            times = settings.pop("pseudotime")
    elif not isinstance(dataset, Dataset):
        settings = read_inputs(settings)
        own = setting_parameters(make_dataset)
        dataset = make_dataset(dataset, **{key: settings[key] for key in settings if key in own})
        settings = {key: value for key, value in settings.items() if key not in own}
    given = {f"dataset.{key}": value for key, value in settings.items()}
    choice = compose_given({"dataset": dataset} | given).dataset
    if times is not None:
        choice = Choice(choice.name, partial(choice.make, times))
    return Loader().dataset(choice)


def read_inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    """Read a pseudotime or regulators that are given as a file, or as the name of a TF list."""
    read = dict(inputs)
    for key, reader in READERS.items():
        if is_file(inputs.get(key)):
            read[key] = reader(resolve_file(fspath(inputs[key])))
    return read


def is_file(value: object) -> bool:
    """Tell a path or a TF list's name from an object, or the name of a gene or a column."""
    return isinstance(value, PathLike) or (isinstance(value, str) and is_path(resolve_file(value)))


def load_gold_standard(
    gold_standard: str | PathLike[str], dataset: Any = None, **settings: Any
) -> GoldStandard:
    """Load a gold standard by name or file. Keywords are `gold_standard.*` settings.

    One that is built for a dataset's genes, such as "escape", needs the dataset or its name.
    """
    given = {f"gold_standard.{key}": value for key, value in settings.items()}
    if dataset is not None:
        given["dataset"] = dataset_choice(dataset)
    row = compose_given({"gold_standard": gold_standard} | given)
    return Loader().gold_standard(row.gold_standard, None if dataset is None else row.dataset)


def compose_given(given: dict[str, Any]) -> Row:
    """Compose the row in which each key has the one value given. Only this loads Hydra."""
    from scintime_bench.config.sweep import compose_row

    return compose_row(given={key: [value] for key, value in given.items()}).rows[0]


def is_name(value: object) -> bool:
    """Tell an option's name or a path from an object in memory."""
    return isinstance(value, str | PathLike)


def dataset_choice(value: Any) -> Any:
    """Make a `Dataset` of a DataFrame or AnnData, and pass anything else through."""
    return value if is_name(value) or isinstance(value, Dataset) else make_dataset(value)


def gold_standard_choice(value: Any) -> Any:
    """Make a `GoldStandard` of a DataFrame, and pass a name or a path through."""
    return value if is_name(value) else as_gold_standard(value)
