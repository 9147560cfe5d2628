"""The verbs and their arguments. Files are arguments; settings are Hydra overrides."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from scintime_bench.core.errors import InputError, pick, suggest

VERBS = {
    "run": (
        "infer, score and log a sweep, and print the comparison",
        "run dataset=esc_endoderm method=scintime,onidsc,singe,genie3 seed=0,1",
    ),
    "infer": (
        "infer one network from your files",
        "infer ExpressionData.csv --pseudotime PseudoTime.csv -o edges.tsv method=onidsc",
    ),
    "score": ("score an edge list against a gold standard", "score edges.tsv refNetwork.csv"),
    "report": ("write the page, tables and figures of logged sweeps", "report all -o paper"),
    "verify": ("check a method on planted data, and say what it breaks", "verify methods/mine.py"),
    "list": ("list the datasets, methods and other options", "list method"),
    "fetch": ("download public data ahead, for a machine with no network", "fetch beeline dyngen"),
    "simulate": (
        "write a simulated dataset in BEELINE's layout",
        "simulate -o simulation n_genes=100 n_branches=2",
    ),
    "ui": ("open MLflow's interface on the results, on loopback", "ui --port 5001"),
}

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
    "--results": {"metavar": "DIR", "default": "results", "help": "default: results"},
    "--config-dir": {"metavar": "DIR", "help": "a folder of your own config groups"},
    "--encoding": {"type": str, "metavar": "NAME", "help": "of the text files (default: UTF-8)"},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    def add_options(self, *names: str) -> None:
        for name in names:
            settings: dict[str, Any] = {"type": Path} | OPTIONS[name]
            self.add_argument(name, **settings)

    def add_overrides(self) -> None:
        self.add_argument("overrides", nargs="*", metavar="key=value", help="Hydra overrides")

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="print JSON instead of a table")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line, on which options and overrides may come in any order."""
    if not argv or argv[0] in ("-h", "--help"):
        print(_overview())
        sys.exit(0)
    if argv[0] == "--version":
        print(version("scintime-bench"))
        sys.exit(0)
    parser = _verb_parser(argv[0])
    arguments, unknown = parser.parse_known_intermixed_args(argv[1:])
    if unknown:
        valid = [
            word.strip("[]") for word in parser.format_usage().split() if word.startswith("[-")
        ]
        raise InputError(f"`{argv[0]}` does not take {unknown[0]!r}. {suggest(unknown[0], valid)}")
    if getattr(arguments, "cfg", False) and "job" in arguments.overrides:
        # Hydra's own spelling is `--cfg job`.
        arguments.overrides.remove("job")
    arguments.verb = argv[0]
    return arguments


def _overview() -> str:
    lines = [f"  {verb:<10}{purpose}" for verb, (purpose, _) in VERBS.items()]
    return "\n".join(
        [
            "usage: scintime-bench VERB [FILES] [key=value ...]\n",
            "Benchmark single-cell gene regulatory network inference.\n",
            *lines,
            "\n`scintime-bench VERB --help` shows a verb's arguments and an example.",
        ]
    )


def _verb_parser(verb: str) -> _Parser:
    purpose, example = pick("verb", verb, VERBS)
    parser = _Parser(
        prog=f"scintime-bench {verb}",
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=f"example:\n  scintime-bench {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    match verb:
        case "run":
            parser.add_options(*OPTIONS)
            parser.add_json()
            parser.add_argument(
                "--cfg", action="store_true", help="print each row's config, and stop"
            )
            parser.add_argument(
                "-m", "--multirun", action="store_true", help="accepted; sweeps need no flag"
            )
            parser.add_overrides()
        case "infer":
            parser.add_argument(
                "expression", type=Path, metavar="EXPRESSION", help=OPTIONS["--expression"]["help"]
            )
            parser.add_argument(
                "-o",
                "--output",
                type=Path,
                required=True,
                metavar="EDGES",
                help="the file to write: .tsv, .csv, .graphml, or BEELINE's rankedEdges.csv",
            )
            parser.add_options(
                "--pseudotime", "--regulators", "--metadata", "--config-dir", "--encoding"
            )
            parser.add_overrides()
        case "score":
            parser.add_argument("edges", type=Path, metavar="EDGES", help="the predicted edges")
            parser.add_argument(
                "gold_standard", metavar="GOLD", help="a file, or a gold standard's name"
            )
            parser.add_options("--expression", "--regulators", "--config-dir", "--encoding")
            parser.add_json()
            parser.add_overrides()
        case "report":
            parser.add_argument(
                "sweeps",
                nargs="*",
                metavar="SWEEP",
                help="ids or their prefixes, or all (default: the latest); also "
                "tracking_uri= and tracking_experiment=",
            )
            parser.add_argument(
                "-o", "--output", type=Path, metavar="DIR", help="default: under the results folder"
            )
            parser.add_options("--results")
        case "verify":
            parser.add_argument(
                "method", metavar="METHOD", help="a method's name, or a Python file"
            )
            parser.add_options("--config-dir")
            parser.add_json()
            parser.add_overrides()
        case "list":
            parser.add_argument("group", nargs="?", help="one config group (default: all)")
            parser.add_options("--config-dir")
            parser.add_json()
        case "fetch":
            parser.add_argument(
                "names",
                nargs="*",
                metavar="NAME",
                help="datasets, gold standards, experiments or TF lists (default: all)",
            )
            parser.add_options("--config-dir")
        case "simulate":
            parser.add_argument(
                "-o",
                "--output",
                type=Path,
                default="simulation",
                metavar="DIR",
                help="default: simulation",
            )
            parser.add_overrides()
        case "ui":
            parser.add_options("--results")
            parser.add_argument("--port", type=int, default=5000, help="default: 5000")
    return parser
