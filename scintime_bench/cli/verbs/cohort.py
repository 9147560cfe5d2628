"""`cohort`: networks by patient and cell type, their consensus, and cases against controls."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import scintime_bench as sb
from scintime_bench.cli import options

if TYPE_CHECKING:
    import pandas as pd

N_SHOWN = 10
SHOWN_COLUMNS = ["cell_type", "regulator", "target", "n_cases", "n_controls", "score", "fdr"]


def add_arguments(parser: ArgumentParser) -> None:
    options.add_expression(parser)
    options.add_options(parser, "--metadata", "--gene-sets", "--regulators", "--pseudotime")
    options.add_options(parser, "--results", "--config-dir", "--encoding")
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.report.cohort.findings import caveats, findings

    settings = options.file_settings(arguments)
    found = sb.cohort(
        settings.pop("dataset"),
        *arguments.overrides,
        gene_sets=arguments.gene_sets,
        results=arguments.results,
        config_dir=arguments.config_dir,
        **settings,
    )
    _print_table("Consensus", found.summary, limit=len(found.summary))
    _print_table("Differences between the groups", found.significant[SHOWN_COLUMNS])
    _print_table("Skipped subsets", found.skipped.drop(columns="status"))
    print(*findings(found), *caveats(found), f"Report: {found.report}", sep="\n")
    return 0 if found.skipped["status"].eq("skipped").all() else 1


def _print_table(title: str, table: "pd.DataFrame", *, limit: int = N_SHOWN) -> None:
    from scintime_bench.report.escape import one_line
    from scintime_bench.report.text import format_columns

    lines = [
        [f"{value:.3g}" if isinstance(value, float) else one_line(str(value)) for value in line]
        for line in table.head(limit).itertuples(index=False)
    ]
    if lines:
        part = f" (the first {limit} of {len(table):,})" if len(table) > limit else ""
        print(f"{title}{part}\n{format_columns([list(table.columns), *lines])}\n")
