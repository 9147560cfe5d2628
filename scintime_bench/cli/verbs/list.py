"""`list`: the options of each config group."""

from argparse import ArgumentParser, Namespace

import scintime_bench as sb
from scintime_bench.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("group", nargs="?", help="one config group (default: all)")
    options.add_options(parser, "--config-dir")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.cli.listing import format_options

    table = sb.list_options(arguments.group, config_dir=arguments.config_dir)
    if arguments.json:
        options.print_json(table.to_dict("records"))
    else:
        print(format_options(table))
    return 0
