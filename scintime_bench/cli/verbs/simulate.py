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
    parser.add_argument(
        "--cohort", action="store_true", help="patients in two groups, as an h5ad file for `cohort`"
    )
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    command = _write_cohort(arguments) if arguments.cohort else _write_trajectory(arguments)
    command = ["scintime-bench", *command]
    logger.info("Wrote %s. To use it: %s", arguments.output, shlex.join(command))
    return 0


def _write_cohort(arguments: Namespace) -> list[str]:
    from scintime_bench.config.options import Options
    from scintime_bench.config.overrides import parse_overrides
    from scintime_bench.core.errors import require
    from scintime_bench.data.simulate_cohort_files import write_cohort
    from scintime_bench.engine.signature import check_settings, setting_parameters

    asked = parse_overrides(arguments.overrides, Options(None))
    for key, values in asked.items():
        require(len(values) == 1, f"{key} takes one value, as only `run` sweeps.")
    chosen = {key: values[0] for key, values in asked.items()}
    parameters = setting_parameters(sb.simulate_cohort)
    settings = check_settings(parameters, chosen, owner="The cohort simulator")
    return ["cohort", str(write_cohort(arguments.output, sb.simulate_cohort(**settings), settings))]


def _write_trajectory(arguments: Namespace) -> list[str]:
    from scintime_bench.config.sweep import compose_row
    from scintime_bench.data.beeline import write_simulation
    from scintime_bench.engine.signature import setting_parameters
    from scintime_bench.workflows.loader import Loader

    overrides = [f"dataset.{text.removeprefix('dataset.')}" for text in arguments.overrides]
    row, loader = compose_row(overrides, given={"dataset": ["simulated"]}).rows[0], Loader()
    gold_standard = loader.gold_standard(row.gold_standard, row.dataset)
    settings = {key: row.config["dataset"][key] for key in setting_parameters(sb.simulate)}
    write_simulation(arguments.output, loader.dataset(row.dataset), gold_standard, settings)
    return ["run", "--expression", str(arguments.output)]
