"""`infer`: one network from the user's files."""

import logging
import traceback
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scintime_bench.cli import options
from scintime_bench.core.errors import InputError, MethodError, require

logger = logging.getLogger(__name__)

KEYS = ("dataset", "pseudotime", "method", "seed", "encoding", "n_threads", "memory_gb")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_expression(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="EDGES",
        help="the file to write: .tsv, .csv, .graphml, or BEELINE's rankedEdges.csv",
    )
    options.add_options(
        parser, "--pseudotime", "--regulators", "--metadata", "--config-dir", "--encoding"
    )
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.config.sweep import require_only, sets
    from scintime_bench.core.nested import flatten
    from scintime_bench.data.write import choose_writer, write_edges
    from scintime_bench.engine.fingerprint import named_files
    from scintime_bench.workflows.single import infer_one

    require(
        sets(arguments.overrides, "method"),
        "Name a method, as in method=onidsc. See `scintime-bench list`.",
    )
    output = arguments.output
    require(
        output.parent.is_dir(), f"There is no folder {output.parent} to write {output.name} in."
    )
    require(not output.is_dir(), f"{output} is a folder. Name a file with -o.")
    choose_writer(output)
    require_only(arguments.overrides, KEYS, verb="infer")
    sweep = options.compose_one(arguments)
    row = sweep.rows[0]
    inputs = [*named_files(flatten(row.config).values()), *row.inference.method.fingerprint.files]
    require(
        not output.exists() or not any(map(output.samefile, inputs)),
        f"{output} is one of the inputs. Name another file with -o.",
    )
    try:
        network = infer_one(
            row.inference,
            row.dataset,
            seed=row.seed,
            n_threads=sweep.settings.n_threads,
            memory_gb=sweep.settings.memory_gb,
        )
    except (InputError, MethodError):
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise MethodError(
            f"{row.inference.method.name} failed at {place.filename}:{place.lineno}: {error!r}"
        ) from error
    write_edges(network, output)
    logger.info("Wrote %s.", output)
    return 0
