"""`run`: infer, score and log a sweep."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import scintime_bench as sb
from scintime_bench.cli import options
from scintime_bench.core.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    options.add_options(parser, *options.SWEEP_FILES, "--results", "--config-dir", "--encoding")
    options.add_json(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="list the jobs and their expected cost, and stop"
    )
    parser.add_argument("--cfg", action="store_true", help="print each row's config, and stop")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="accepted; sweeps need no flag"
    )
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    from scintime_bench.cli.listing import format_jobs
    from scintime_bench.config.sweep import sets
    from scintime_bench.report.text import format_summary

    settings = options.file_settings(arguments)
    require(
        "dataset" in settings
        or sets(arguments.overrides, "dataset")
        or sets(arguments.overrides, "experiment")
        or not (arguments.gold or arguments.pseudotime or arguments.regulators),
        "These files belong to a dataset, but none is named. Add --expression or dataset=NAME.",
    )
    truths = [options.file_or_name(gold) for gold in arguments.gold or ()]
    if arguments.cfg:
        _print_configs(arguments, settings, truths)
        return 0
    table = (sb.dry_run if arguments.dry_run else sb.benchmark)(
        *arguments.overrides,
        gold_standard=truths,
        settings=settings,
        results=arguments.results,
        config_dir=arguments.config_dir,
    )
    if arguments.json:
        options.print_json(table.to_dict("records"))
    else:
        print(format_jobs(table) if arguments.dry_run else format_summary(sb.summarize(table)))
    if arguments.dry_run:
        return 0
    asked_for = table if table["control"].all() else table[~table["control"]]
    has_failed = not table["status"].isin(["done", "skipped"]).all()
    return int(has_failed or (asked_for["status"] == "skipped").all())


def _print_configs(
    arguments: Namespace, settings: dict[str, Any], truths: list[str | Path]
) -> None:
    import yaml

    from scintime_bench.config.sweep import compose_sweep
    from scintime_bench.core.nested import plain

    # Hydra's own spelling is `--cfg job`.
    overrides = [text for text in arguments.overrides if text != "job"]
    given = options.as_axes(settings) | ({"gold_standard": truths} if truths else {})
    sweep = compose_sweep(overrides, given=given, config_dir=arguments.config_dir)
    rows = [row for row in sweep.rows if not row.is_control] or sweep.rows
    configs = [plain(row.config) for row in rows]
    text = yaml.safe_dump_all(configs, sort_keys=False, allow_unicode=True, default_flow_style=None)
    print(text, end="")
