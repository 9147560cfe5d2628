"""The verbs. Files are their arguments; settings are Hydra overrides."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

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
    "check": (
        "record a sweep's scores as a baseline, or fail if they have dropped",
        "check baseline.yaml --record method=mine 'seed=range(5)'",
    ),
    "verify": ("check a method on planted data, and say what it breaks", "verify methods/mine.py"),
    "regulators": (
        "rank master regulators along pseudotime, as scInTime does",
        "regulators cells.h5ad --pseudotime dpt_pseudotime --gene-sets reactome.gmt",
    ),
    "cohort": (
        "compare patients' networks by cell type, as ONIDsc does",
        "cohort cells.h5ad patient=donor group=disease case=lupus cell_type=annotation",
    ),
    "list": ("list the datasets, methods and other options", "list method"),
    "cache": ("list or prune the stored networks", "cache prune --method genie3"),
    "fetch": ("download public data ahead, for a machine with no network", "fetch beeline dyngen"),
    "simulate": (
        "write a simulated dataset in BEELINE's layout, or a cohort of patients",
        "simulate -o simulation n_genes=100 n_branches=2",
    ),
    "ui": ("open MLflow's interface on the results, on loopback", "ui --port 5001"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Parse a command line, on which options and overrides may come in any order.

    The result's `run` is the verb's function, which takes the result.
    """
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
    return arguments


def _overview() -> str:
    lines = [f"  {verb:<12}{purpose}" for verb, (purpose, _) in VERBS.items()]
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
    module = import_module(f"scintime_bench.cli.verbs.{verb}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser
