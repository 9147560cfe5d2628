"""`cache`: list or prune the stored networks."""

from argparse import ArgumentParser, Namespace

import scintime_bench as sb
from scintime_bench.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("list", "prune"),
        default="list",
        help="prune deletes what the filters match or, with none, what is outdated or damaged",
    )
    parser.add_argument("--method", metavar="NAME", help="only this method's networks")
    parser.add_argument("--dataset", metavar="NAME", help="only this dataset's networks")
    parser.add_argument(
        "--unused-days", type=float, metavar="N", help="only those unused for so long; 0 is all"
    )
    options.add_options(parser, "--results")
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.cli.listing import format_cache

    is_pruning = arguments.action == "prune"
    entries = (sb.prune_cache if is_pruning else sb.list_cache)(
        arguments.results,
        method=arguments.method,
        dataset=arguments.dataset,
        unused_days=arguments.unused_days,
    )
    if arguments.json:
        options.print_json(entries.to_dict("records"))
        return 0
    if len(entries):
        print(format_cache(entries), end="\n\n")
    total = f"{len(entries):,} entries, {entries['size_bytes'].sum() / 1e6:,.1f} MB."
    print(f"Deleted {total}" if is_pruning else total)
    return 0
