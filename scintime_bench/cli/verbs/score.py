"""`score`: an edge list against a gold standard."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from scintime_bench.cli import options
from scintime_bench.core.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("edges", type=Path, metavar="EDGES", help="the predicted edges")
    parser.add_argument("gold_standard", metavar="GOLD", help="a file, or a gold standard's name")
    options.add_options(parser, "--expression", "--regulators", "--config-dir", "--encoding")
    options.add_json(parser)
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.config.sweep import require_only, sets
    from scintime_bench.data.edges import read_network
    from scintime_bench.report.text import format_columns
    from scintime_bench.workflows.loader import Loader
    from scintime_bench.workflows.rows import Scoring
    from scintime_bench.workflows.single import score_one

    has_dataset = arguments.expression or sets(arguments.overrides, "dataset")
    keys = ["gold_standard", "encoding", *(field.name for field in fields(Scoring))]
    require_only(arguments.overrides, ["dataset", *keys] if has_dataset else keys, verb="score")
    truth = options.file_or_name(arguments.gold_standard)
    row = options.compose_one(arguments, gold_standard=truth).rows[0]
    require(
        has_dataset or not arguments.regulators,
        "--regulators needs the dataset's genes. Add --expression.",
    )
    dataset, loader = row.dataset if has_dataset else None, Loader()
    metrics = score_one(
        read_network(
            arguments.edges, encoding=row.config["encoding"], verbatim=row.scoring.follows_paper
        ),
        loader.gold_standard(row.gold_standard, dataset),
        loader.dataset(dataset) if dataset else None,
        row.scoring,
    )
    if arguments.json:
        options.print_json(metrics)
    else:
        shown = {
            name: f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
            for name, value in metrics.items()
        }
        print(format_columns(list(shown.items())))
    return 0
