"""`fetch`: download public data ahead."""

from argparse import ArgumentParser, Namespace

import scintime_bench as sb
from scintime_bench.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="datasets, gold standards, experiments or TF lists (default: all)",
    )
    options.add_options(parser, "--config-dir")


def run(arguments: Namespace) -> int:
    folders = sb.fetch(*arguments.names, config_dir=arguments.config_dir)
    if not folders:
        print("Nothing needs downloading.")
        return 0
    what = "this folder" if len(folders) == 1 else "the contents of these folders into one"
    print(f"For a machine with no network, copy {what}:", *folders, sep="\n  ")
    print("and name the copy there:\n  export SCINTIME_BENCH_DATA=/path/to/the/copy")
    return 0
