import numpy as np
import pandas as pd
import pytest
from cohort_support import frame_of

import scintime_bench as sb
from scintime_bench.data.simulate_cohort import DELAY, ORDER_GENES


def test_a_target_trails_its_regulator_only_where_the_edge_is_planted():
    simulation = sb.simulate_cohort(n_cases=4, n_controls=4, n_cell_types=1, n_cells=500)
    counts, labels = frame_of(simulation.dataset), simulation.dataset.metadata
    logs = np.log1p(counts.div(counts.sum(axis=1), axis=0) * counts.sum(axis=1).median())
    lines = []
    for (_, group), cells in logs.groupby([labels["patient"], labels["group"]]):
        response = cells[list(ORDER_GENES)].mean(axis=1) / 6
        steps = cells.groupby((response / (DELAY / 4)).round()).mean().reindex(range(34))
        for edge in simulation.edges.itertuples():
            lagged = steps[edge.regulator].shift(4).corr(steps[edge.target])
            lines.append((group, edge.case_only, edge.sign * lagged))
    means = pd.DataFrame(lines).groupby([0, 1])[2].mean()
    assert abs(means.pop(("control", True))) < 0.2
    assert (means > 0.6).all()


def test_the_groups_interferon_and_depth_can_differ():
    dataset = sb.simulate_cohort(n_cells=20, control_interferon=0.3, control_depth=0.2).dataset
    counts, groups = frame_of(dataset), dataset.metadata["group"]
    depth = counts.sum(axis=1)
    depths, levels = (own.groupby(groups).mean() for own in (depth, counts["ISG15"] / depth))
    assert depths["control"] / depths["case"] == pytest.approx(0.2, rel=0.3)
    assert levels["control"] < 0.6 * levels["case"]


def test_a_seed_fixes_the_cohort():
    first, again, other = (sb.simulate_cohort(n_cells=5, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.dataset.expression, again.dataset.expression)
    assert not first.edges.equals(other.edges)


def test_the_verb_writes_the_same_cohort_and_never_over_a_file(cli):
    line = "simulate --cohort -o demo n_cells=5 n_cases=2 seed=3"
    assert cli(line).code == 0
    expected, written = sb.simulate_cohort(n_cells=5, n_cases=2, seed=3), "demo/cohort.h5ad"
    dataset = sb.load_dataset(written)
    assert (dataset.metadata["patient"] == expected.dataset.metadata["patient"]).all()
    assert dataset.expression.sum() == expected.dataset.expression.sum()
    assert pd.read_csv("demo/planted.csv").to_numpy().tolist() == expected.edges.to_numpy().tolist()
    for bad, message in (
        (line, "already exists"),
        ("simulate --cohort n_genes=5", "n_genes"),
        ("simulate --cohort n_case=5", "n_cases"),
    ):
        ran = cli(bad)
        assert ran.code == 2 and message in ran.err
