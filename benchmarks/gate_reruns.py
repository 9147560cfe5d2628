"""Measure what the regression gate catches, and how often it fails unchanged code.

    python benchmarks/gate_reruns.py [--reruns 20] [--baseline results/baselines/methods.yaml]

Each bug is planted in every method of the baseline at once, and judged as a check judges it.
"""

import argparse
from contextlib import chdir
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import scintime_bench as sb
from scintime_bench.api.running import open_executor
from scintime_bench.config.sweep import compose_sweep
from scintime_bench.report.text import format_columns
from scintime_bench.workflows.regression.baseline import read_baseline
from scintime_bench.workflows.regression.compare import compare_scores
from scintime_bench.workflows.regression.measure import measure_entries, plan_entries

BASELINE = Path(__file__).parents[1] / "results" / "baselines" / "methods.yaml"
ENSEMBLE_SIZES = ("replicates", "n_trees", "n_trials")


def transposed(function, **arguments):
    network = function(**arguments)
    return (network.to_frame() if isinstance(network, sb.Network) else network).T


def halved(function, **arguments):
    return function(**arguments | {key: arguments[key] // 2 for key in sizes(arguments)})


def other_stream(function, **arguments):
    """No bug: the method draws other random numbers from the same seed."""
    return function(
        **arguments | ({"seed": arguments["seed"] + 500} if "seed" in arguments else {})
    )


def sizes(arguments):
    return [key for key in ENSEMBLE_SIZES if key in arguments]


def plant(change, path):
    """Return, for each row, the metrics that fail once `change` wraps its method."""
    baseline = read_baseline(path)
    recipe = baseline.sweep
    with chdir(path.parent / recipe.folder), TemporaryDirectory() as results:
        sweep = compose_sweep(recipe.overrides, given=recipe.given, config_dir=recipe.config_dir)
        changed = {}
        for inference in {row.inference for row in sweep.rows}:
            method = inference.method
            method = replace(method, function=partial(change, method.function))
            changed[inference] = replace(inference, method=method)
        plans = plan_entries([replace(row, inference=changed[row.inference]) for row in sweep.rows])
        with open_executor(results, sweep.settings) as executor:
            now = measure_entries(plans, executor, metrics=baseline.metrics)
    failures = {name: [] for name in baseline.rows}
    for finding in compare_scores(baseline.rows, now, baseline.tolerances):
        if not finding.passed:
            failures[finding.row].append(finding.detail or finding.subject)
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", type=Path, default=BASELINE)
    parser.add_argument("--reruns", type=int, default=20)
    parser.add_argument("--no-bugs", action="store_true", help="only rerun unchanged code")
    arguments = parser.parse_args()
    path = arguments.baseline.resolve()
    for change in () if arguments.no_bugs else (transposed, halved, other_stream):
        lines = [
            [name, ", ".join(found) or "passes"] for name, found in plant(change, path).items()
        ]
        print(f"{change.__name__}\n{format_columns(lines)}\n", flush=True)
    n_passed = 0
    for _ in range(arguments.reruns):
        verdict = sb.check(path, "n_threads=1", fresh_seeds=True)
        n_passed += verdict.passed
        used = max((f.recorded - f.now) / f.tolerance for f in verdict.findings if f.tolerance)
        failed = [f"{f.row}: {f.subject}" for f in verdict.findings if not f.passed]
        print(
            f"seeds from {verdict.seeds[0]}: {'; '.join(failed) or 'passed'}, "
            f"the worst drop being {used:.0%} of its tolerance",
            flush=True,
        )
    print(f"{n_passed} of {arguments.reruns} reruns with fresh seeds passed.")


if __name__ == "__main__":
    main()
