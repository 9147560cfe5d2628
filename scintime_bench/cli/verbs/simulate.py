"""`simulate`: write a simulated dataset."""

import logging
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

import scintime_bench as sb
from scintime_bench.cli import options

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default="simulation", metavar="DIR", help="default: simulation"
    )
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.config.sweep import compose_row
    from scintime_bench.data.beeline import write_simulation
    from scintime_bench.engine.signature import setting_parameters
    from scintime_bench.workflows.loader import Loader

    overrides = [f"dataset.{text.removeprefix('dataset.')}" for text in arguments.overrides]
    row, loader = compose_row(overrides, given={"dataset": ["simulated"]}).rows[0], Loader()
    gold_standard = loader.gold_standard(row.gold_standard, row.dataset)
    settings = {key: row.config["dataset"][key] for key in setting_parameters(sb.simulate)}
    write_simulation(arguments.output, loader.dataset(row.dataset), gold_standard, settings)
    command = ["scintime-bench", "run", "--expression", str(arguments.output)]
    logger.info("Wrote %s. To compare methods on it: %s", arguments.output, shlex.join(command))
    return 0
