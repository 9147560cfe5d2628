"""`report`: the page, tables and figures of logged sweeps."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import scintime_bench as sb
from scintime_bench.cli import options
from scintime_bench.core.errors import pick


def add_arguments(parser: ArgumentParser) -> None:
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
    options.add_options(parser, "--results")


def run(arguments: Namespace) -> int:
    tracking = dict(text.split("=", 1) for text in arguments.sweeps if "=" in text)
    for key in tracking:
        pick("setting of `report`", key, dict.fromkeys(("tracking_uri", "tracking_experiment")))
    sweeps = [text for text in arguments.sweeps if "=" not in text]
    print(sb.write_report(arguments.results, sweeps=sweeps, output=arguments.output, **tracking))
    return 0
