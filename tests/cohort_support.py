"""Run the cohort analysis in this process, with a small ensemble and one store of networks."""

from dataclasses import replace
from functools import cache

import pandas as pd

from scintime_bench.core.method import Outcome
from scintime_bench.data.orderings.markers import markers
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.engine.adapter import adapter_method
from scintime_bench.engine.discover import find_plugins
from scintime_bench.engine.infer import infer_network
from scintime_bench.workflows.cohort.analyse import analyse_cohort
from scintime_bench.workflows.cohort.jobs import with_params
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.rows import Choice

SMALL = {"lags": [(3, 5), (5, 9)], "kernel_widths": [2], "replicates": 2, "penalties": [0.05]}
_NETWORKS = {}


@cache
def _onidsc():
    return adapter_method("onidsc", find_plugins("methods")["onidsc"], SMALL)


def run_here(jobs):
    for job in jobs:
        if job.key not in _NETWORKS:
            _NETWORKS[job.key] = infer_network(job)
        yield Outcome("done", network=_NETWORKS[job.key])


def analyse(dataset, *, run=run_here, params=None, gene_sets=None, ordering=None, **settings):
    return analyse_cohort(
        sort_by_name(dataset),
        with_params(_onidsc(), **params or {}),
        ordering or Choice("markers", markers),
        CohortSettings(**settings),
        run,
        gene_sets=gene_sets,
    )


def frame_of(dataset):
    return pd.DataFrame(dataset.expression, dataset.cells, dataset.genes, copy=True)


def relabelled(dataset, **columns):
    return replace(dataset, metadata=dataset.metadata.assign(**columns))


def pairs(table):
    return set(zip(table["regulator"], table["target"], strict=True))
