"""Measure the false discovery rate and the power of `cohort`'s test over simulated cohorts.

    python benchmarks/cohort_calibration.py [--repeats 40] [--scenarios NAME ...] [--full]

A discovery is true only if it is a planted case-only edge, in its direction, found more in cases.
"""

import argparse
import logging
from dataclasses import replace

import numpy as np
import pandas as pd

import scintime_bench as sb
from scintime_bench.core.method import Outcome
from scintime_bench.data.orderings.markers import markers
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.engine.adapter import adapter_method
from scintime_bench.engine.discover import find_plugins
from scintime_bench.engine.infer import infer_network
from scintime_bench.workflows.cohort.analyse import analyse_cohort
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.rows import Choice

MILD = {"control_interferon": 0.6, "control_depth": 0.6}
STRONG = {"control_interferon": 0.3, "control_depth": 0.2}
UNEVEN = {"n_cases": 56, "n_controls": 5}
SCENARIOS = {
    "planted": {},
    "mild": {**MILD, "n_case_edges": 0},
    "strong": {**STRONG, "n_case_edges": 0},
    "planted_mild": MILD,
    "planted_56_5": UNEVEN,
    "strong_56_5": {**STRONG, **UNEVEN, "n_case_edges": 0},
}
SHUFFLED = {"planted": "shuffled", "planted_56_5": "shuffled_56_5"}
"""These cohorts are analysed again with their labels shuffled, which needs no new network."""
SMALL = {"lags": [(3, 5), (5, 9)], "kernel_widths": [2], "replicates": 2, "penalties": [0.05]}
"""An ensemble of 4 members, so that hundreds of cohorts can be run."""
FULL = {"replicates": 8}


def shuffle_groups(dataset, rng):
    """Deal the groups out among the patients at random."""
    groups = dataset.metadata.groupby("patient")["group"].first()
    dealt = dataset.metadata["patient"].map(pd.Series(rng.permutation(groups), groups.index))
    return replace(dataset, metadata=dataset.metadata.assign(group=dealt))


def measure(scenario, seed, params):
    """Yield what the test finds in one cohort, with and without its covariates."""
    simulation = sb.simulate_cohort(n_cell_types=1, **SCENARIOS[scenario], seed=seed)
    dataset, truth = sort_by_name(simulation.dataset), simulation.edges.query("case_only")
    cohorts = {scenario: (dataset, truth)}
    if scenario in SHUFFLED:
        shuffled = shuffle_groups(dataset, np.random.default_rng(seed))
        cohorts[SHUFFLED[scenario]] = shuffled, truth[:0]
    method = adapter_method("onidsc", find_plugins("methods")["onidsc"], params)
    ordering, networks = Choice("markers", markers), {}

    def run(jobs):
        for job in jobs:
            if job.key not in networks:
                networks[job.key] = infer_network(job)
            yield Outcome("done", network=networks[job.key])

    for name, (cells, edges) in cohorts.items():
        for adjust in (True, False):
            settings = CohortSettings(adjust=adjust)
            found = analyse_cohort(cells, method, ordering, settings, run).significant
            n_true = len(found.query("score > 0").merge(edges))
            yield {
                "scenario": name,
                "adjust": adjust,
                "discoveries": len(found),
                "fdr": (len(found) - n_true) / max(len(found), 1),
                "power": n_true / len(edges) if len(edges) else np.nan,
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--full", action="store_true", help="the default search and ensemble")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.repeats)
    params = FULL if arguments.full else SMALL
    for scenario in arguments.scenarios:
        lines = pd.DataFrame(line for seed in seeds for line in measure(scenario, seed, params))
        summary = lines.groupby(["scenario", "adjust"]).agg(
            discoveries=("discoveries", "mean"),
            fdr=("fdr", "mean"),
            fdr_standard_error=("fdr", "sem"),
            power=("power", "mean"),
        )
        print(summary.round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
