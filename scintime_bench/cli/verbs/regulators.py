"""`regulators`: scInTime's master-regulator analysis, or a look at a saved one."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import scintime_bench as sb
from scintime_bench.cli import options
from scintime_bench.core.errors import require

if TYPE_CHECKING:
    import pandas as pd

    from scintime_bench.api.regulators_result import RegulatorAnalysis

logger = logging.getLogger(__name__)

N_SHOWN = 10
FILES = ("pseudotime", "gene_sets", "regulators", "metadata")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_expression(parser)
    options.add_options(parser, "--pseudotime", "--gene-sets", "--regulators", "--metadata")
    parser.add_argument(
        "--gene",
        metavar="NAME",
        help="print this gene's top regulators; EXPRESSION may be a saved analysis's folder",
    )
    parser.add_argument(
        "--figure", type=Path, metavar="FILE", help="also draw them, as .png or .pdf"
    )
    options.add_options(parser, "--results", "--config-dir", "--encoding")
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.report.analysis_page import RECORD

    require(arguments.gene or not arguments.figure, "--figure draws a gene. Name it with --gene.")
    if (arguments.expression / RECORD).is_file():
        require(
            not arguments.overrides and not any(getattr(arguments, name) for name in FILES),
            f"{arguments.expression} is a finished analysis, which takes only --gene and "
            "--figure. To change a setting, give the expression data again.",
        )
        analysis = sb.load_regulators(arguments.expression)
    else:
        analysis = _analyse(arguments)
        if arguments.gene:
            logger.info("Report: %s", analysis.report)
    if arguments.gene is None:
        _print_summary(analysis)
        return 0
    table = analysis.top_regulators(arguments.gene)
    if arguments.figure:
        analysis.plot_regulators(arguments.gene).save(arguments.figure)
    print(_format(table))
    return 0


def _analyse(arguments: Namespace) -> "RegulatorAnalysis":
    from scintime_bench.config.sweep import sets

    settings = options.file_settings(arguments)
    if arguments.gene and not sets(arguments.overrides, "genes"):
        # The report then features it, and a misspelt name is refused before the work.
        settings["genes"] = [arguments.gene]
    pseudotime = settings.pop("dataset.pseudotime", None)
    return sb.regulators(
        settings.pop("dataset"),
        *arguments.overrides,
        pseudotime=pseudotime and options.file_or_name(pseudotime),
        gene_sets=arguments.gene_sets,
        settings=settings,
        results=arguments.results,
        config_dir=arguments.config_dir,
    )


def _print_summary(analysis: "RegulatorAnalysis") -> None:
    print(_format(analysis.genes.drop(columns=["x", "y"]).head(N_SHOWN)), end="\n\n")
    if analysis.gsea is not None:
        print(_format(analysis.gsea.drop(columns="leading_edge").head(N_SHOWN)), end="\n\n")
    print(*analysis.record["findings"], *analysis.record["caveats"], sep="\n")
    print(f"Report: {analysis.report}")


def _format(table: "pd.DataFrame") -> str:
    from scintime_bench.report.escape import one_line
    from scintime_bench.report.text import format_columns

    lines = [
        [f"{value:.4g}" if isinstance(value, float) else one_line(str(value)) for value in line]
        for line in table.astype(object).itertuples(index=False)
    ]
    return format_columns([list(table.columns), *lines])
