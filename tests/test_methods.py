"""One contract suite over every file in methods/."""

import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.engine.discover import find_files, packaged_folder

pytestmark = pytest.mark.usefixtures("workspace")

ADAPTERS = [name for name in find_files([packaged_folder("methods")], ".py") if name[0] != "_"]
# Smaller ensembles, which keep the suite quick and change nothing that it checks.
QUICK = {
    "consensus": {"methods": ["leap", "random"]},
    "genie3": {"n_trees": 5},
    "grnboost2": {"max_trees": 10},
    "jump3": {"n_trees": 10},
    "onidsc": {"replicates": 1},
    "scode": {"n_trials": 50},
    "singe": {"replicates": 1},
}


@pytest.mark.parametrize("name", ADAPTERS)
def test_the_contract_holds(name):
    overrides = [f"method.params.{key}={value}" for key, value in QUICK.get(name, {}).items()]
    verdicts = sb.verify(name, *overrides)
    assert verdicts.loc[~verdicts["passed"], "finding"].tolist() == []
    assert len(verdicts) == 8


@pytest.mark.parametrize("name", ADAPTERS)
def test_permuting_a_branching_simulation_changes_nothing(name):
    dataset = sb.simulate(n_genes=10, n_cells=200, n_branches=2).dataset
    counts = pd.DataFrame(dataset.expression, index=dataset.cells, columns=dataset.genes)
    shuffled = counts.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first, second = (
        sb.infer(
            name, frame, pseudotime=time, n_threads=n_threads, **QUICK.get(name, {})
        ).to_frame()
        for frame, time, n_threads in [
            (counts, dataset.pseudotime, 1),
            (shuffled, dataset.pseudotime.iloc[::-1, ::-1], 2),
        ]
    )
    pd.testing.assert_frame_equal(first, second, rtol=1e-9)
    assert not np.diag(first).any()
