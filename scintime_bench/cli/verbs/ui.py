"""`ui`: MLflow's interface on a results folder."""

import logging
import os
from argparse import ArgumentParser, Namespace

from scintime_bench.cli import options

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_options(parser, "--results")
    parser.add_argument("--port", type=int, default=5000, help="default: 5000")


def run(arguments: Namespace) -> int:
    from scintime_bench.tracking.connect import ui_command

    command, environment = ui_command(arguments.results.resolve(), port=arguments.port)
    logger.info("Open http://127.0.0.1:%d in a browser. Ctrl-C stops the server.", arguments.port)
    os.execve(command[0], command, environment)
