"""`check`: record a sweep's scores as a baseline, or fail if they have dropped."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

import scintime_bench as sb
from scintime_bench.cli import options
from scintime_bench.core.errors import InputError, require

RECORD_ONLY = (*options.SWEEP_FILES, "--config-dir", "--encoding", "--metric")
CHECK_ONLY = ("--fresh-seeds", "--reference", "--max-slowdown", "--junit", "--markdown")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("baseline", type=Path, metavar="BASELINE", help="a YAML file, to be committed")
    add("--record", action="store_true", help="write it; with no settings, for the same sweep")
    options.add_options(parser, *options.SWEEP_FILES, "--config-dir", "--encoding")
    add("--metric", action="append", metavar="NAME", help="a metric to record; may be repeated")
    add(
        "--tolerance",
        action="append",
        metavar="[METRIC=]DROP",
        help="the drop to allow (default: from the noise between seeds); may be repeated",
    )
    add("--fresh-seeds", action="store_true", help="rerun with new seeds, not the recorded ones")
    add("--reference", metavar="METHOD", help="also fail on a slowdown relative to this method")
    add("--max-slowdown", type=float, metavar="FACTOR", help="with --reference (default: 2)")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add("--markdown", type=Path, metavar="FILE", help="also write Markdown")
    options.add_json(parser)
    options.add_overrides(parser)


def run(arguments: Namespace) -> int:
    require(
        "=" not in arguments.baseline.name or arguments.baseline.suffix in (".yaml", ".yml"),
        f"{arguments.baseline} is a setting. Name the baseline's file first, as in baseline.yaml.",
    )
    for flag in CHECK_ONLY if arguments.record else RECORD_ONLY:
        require(
            getattr(arguments, flag.removeprefix("--").replace("-", "_")) in (None, False),
            f"{flag} is of no use {'with' if arguments.record else 'without'} --record. "
            "Leave it out.",
        )
    return _record(arguments) if arguments.record else _check(arguments)


def _record(arguments: Namespace) -> int:
    from statistics import fmean, stdev

    from scintime_bench.report.escape import one_line
    from scintime_bench.report.text import format_mean

    baseline = sb.record_baseline(
        arguments.baseline,
        *arguments.overrides,
        gold_standard=[options.file_or_name(gold) for gold in arguments.gold or ()],
        settings=options.file_settings(arguments),
        config_dir=arguments.config_dir,
        metrics=arguments.metric or (),
        tolerance=_tolerances(arguments),
    )
    if arguments.json:
        options.print_json(asdict(baseline))
        return 0
    for name, entry in baseline.rows.items():
        scores = [
            f"{metric} {format_mean(fmean(values), stdev(values) if values[1:] else float('nan'))}"
            for metric, values in entry.scores.items()
        ]
        print(f"{one_line(name)}\n  {', '.join(scores) or one_line(f'skipped: {entry.reason}')}")
    print(f"\nRecorded in {arguments.baseline}.")
    return 0


def _check(arguments: Namespace) -> int:
    from scintime_bench.report.regression import format_verdict

    verdict = sb.check(
        arguments.baseline,
        *arguments.overrides,
        fresh_seeds=arguments.fresh_seeds,
        tolerance=_tolerances(arguments),
        reference=arguments.reference,
        max_slowdown=arguments.max_slowdown,
        junit=arguments.junit,
        markdown=arguments.markdown,
    )
    if arguments.json:
        findings = [asdict(finding) | {"passed": finding.passed} for finding in verdict.findings]
        options.print_json({"passed": verdict.passed} | asdict(verdict) | {"findings": findings})
    else:
        print(format_verdict(verdict))
    return 0 if verdict.passed else 1


def _tolerances(arguments: Namespace) -> dict[str, float]:
    tolerances = {}
    for text in arguments.tolerance or ():
        metric, _, drop = text.rpartition("=")
        try:
            tolerances[metric or "all"] = float(drop)
        except ValueError as error:
            raise InputError(
                f"--tolerance {text} is no number. Write it as 0.02, or as auroc=0.02."
            ) from error
    return tolerances
