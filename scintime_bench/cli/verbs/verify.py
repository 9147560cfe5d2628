"""`verify`: a method's contract, on planted data."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

import scintime_bench as sb
from scintime_bench.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("method", metavar="METHOD", help="a method's name, or a Python file")
    options.add_options(parser, "--config-dir")
    options.add_json(parser)
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.report.text import format_columns

    # What the method prints must not mix with the verdicts.
    with redirect_stdout(sys.stderr):
        verdicts = sb.verify(
            arguments.method, *arguments.overrides, config_dir=arguments.config_dir
        )
    if arguments.json:
        options.print_json(verdicts.to_dict("records"))
    else:
        marks = verdicts["passed"].map({True: "ok", False: "BROKEN"})
        print(format_columns(list(zip(marks, verdicts["check"], verdicts["finding"], strict=True))))
    return 0 if verdicts["passed"].all() else 1
