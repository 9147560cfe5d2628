"""The arguments that verbs share, and the settings that they stand for."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scintime_bench.config.sweep import Sweep

OPTIONS: dict[str, dict[str, Any]] = {
    "--expression": {
        "metavar": "PATH",
        "help": "h5ad, loom, 10x, a BEELINE folder, or a table with genes in rows",
    },
    "--pseudotime": {
        "metavar": "FILE|COLUMN",
        "help": "cells in rows and a column for each branch, or a column of obs or --metadata",
    },
    "--regulators": {
        "metavar": "FILE",
        "help": "the genes that may regulate, or mouse_tfs or human_tfs (default: all)",
    },
    "--metadata": {"metavar": "FILE", "help": "cells in rows, with labels or time points"},
    "--gold": {"metavar": "FILE", "action": "append", "help": "a gold standard; may be repeated"},
    "--gene-sets": {
        "type": str,
        "metavar": "GMT|NAME",
        "help": "a GMT file, or the name of an Enrichr library (default: no enrichment)",
    },
    "--results": {"metavar": "DIR", "default": "results", "help": "default: results"},
    "--config-dir": {"metavar": "DIR", "help": "a folder of your own config groups"},
    "--encoding": {"type": str, "metavar": "NAME", "help": "of the text files (default: UTF-8)"},
}
SWEEP_FILES = ("--expression", "--pseudotime", "--regulators", "--metadata", "--gold")
SETTING_OF_ARGUMENT = {
    "expression": "dataset",
    "pseudotime": "dataset.pseudotime",
    "regulators": "dataset.regulators",
    "metadata": "dataset.metadata",
    "encoding": "encoding",
}


def add_options(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        settings: dict[str, Any] = {"type": Path} | OPTIONS[name]
        parser.add_argument(name, **settings)


def add_expression(parser: ArgumentParser) -> None:
    described = OPTIONS["--expression"]["help"]
    parser.add_argument("expression", type=Path, metavar="EXPRESSION", help=described)


def add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="key=value",
        help="settings such as seed=1, dataset.layer=counts, dataset.min_umis=500 or "
        "method.params.NAME=VALUE; docs/reference.md and the verb's own page list them",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def file_settings(arguments: Namespace) -> dict[str, Any]:
    """Return the settings that the file arguments stand for."""
    from scintime_bench.config.sweep import sets

    values = {key: getattr(arguments, name, None) for name, key in SETTING_OF_ARGUMENT.items()}
    truths = getattr(arguments, "gold", None) or [getattr(arguments, "gold_standard", "")]
    is_table = values["dataset"] and values["dataset"].is_file()
    if (
        is_table
        and Path(truths[0]).is_file()
        and not sets(arguments.overrides, "dataset.orient_by")
    ):
        values["dataset.orient_by"] = Path(truths[0])
    return {key: value for key, value in values.items() if value is not None}


def file_or_name(argument: str | Path) -> str | Path:
    return Path(argument) if Path(argument).is_file() else str(argument)


def as_axes(settings: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: [value] for key, value in settings.items()}


def compose_one(arguments: Namespace, **settings: Any) -> "Sweep":
    """Compose the one row of a verb that does not sweep."""
    from scintime_bench.config.sweep import compose_row

    given = as_axes(file_settings(arguments) | settings)
    return compose_row(arguments.overrides, given=given, config_dir=arguments.config_dir)


def print_json(value: object) -> None:
    from scintime_bench.core.nested import plain

    print(json.dumps(plain(value), indent=2))
