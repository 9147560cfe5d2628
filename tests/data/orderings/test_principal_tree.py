"""UMAP's layout differs between processors, so the bounds on its results leave room."""

import numpy as np
import pandas as pd
import pytest
from planted_trajectories import assert_finds_both_arms, dataset_of, planted
from published_baselines import beeline_input

from scintime_bench.data.orderings.given import agreement
from scintime_bench.data.orderings.principal_tree import fit_principal_tree, principal_tree
from scintime_bench.data.orderings.tree import tree_pseudotime
from scintime_bench.data.preprocess import sort_by_name
from scintime_bench.data.simulate import simulate


def test_the_centres_follow_a_noisy_arc_more_closely_than_its_noise():
    rng = np.random.default_rng(0)
    angles, radii = rng.uniform(0, np.pi, 1500), rng.normal(10, 0.3, 1500)
    centres = fit_principal_tree((radii * [np.cos(angles), np.sin(angles)]).T, 40)
    assert np.abs(np.linalg.norm(centres, axis=1) - 10).max() < 0.3
    assert np.ptp(centres[:, 0]) > 19


def test_a_fork_in_the_plane_gives_two_branches():
    dataset = planted(n_arms=2, n_cells=600)
    times = dataset.pseudotime["time"].to_numpy()
    sideways = (2 * dataset.metadata["arm"].to_numpy() - 1) * (times - 1).clip(0)
    points = np.random.default_rng(1).normal(5 * np.column_stack([times, sideways]), 0.2)
    centres = fit_principal_tree(points, 100)
    branches = tree_pseudotime(points, centres, times < 0.1, min_branch_centres=10, branches=True)
    assert_finds_both_arms(branches.set_axis(dataset.cells), dataset)
    assert agreement(branches.set_axis(dataset.cells), dataset.pseudotime) > 0.98


@pytest.mark.parametrize(("n_branches", "least"), [(1, 0.85), (2, 0.7)])
def test_simulated_counts_are_ordered(n_branches, least):
    dataset = sort_by_name(simulate(n_branches=n_branches).dataset)
    assert agreement(principal_tree(dataset), dataset.pseudotime) > least


def test_a_seed_repeats_exactly():
    dataset = planted(n_cells=100)
    times = principal_tree(dataset, metric="euclidean")
    assert principal_tree(dataset, metric="euclidean").equals(times)
    assert not principal_tree(dataset, metric="euclidean", seed=1).equals(times)


def test_it_finds_both_lineages_of_a_published_bifurcation(public_data):
    run = "Synthetic/dyn-BF/dyn-BF_2000_0"
    expression = beeline_input(public_data, run, "ExpressionData.csv").T
    truth = beeline_input(public_data, run, "PseudoTime.csv").loc[expression.index]
    dataset = dataset_of(expression.to_numpy(), pseudotime=truth.to_numpy())
    branches = principal_tree(dataset, branches=True)
    assert branches.shape[1] == 2
    assert agreement(branches, dataset.pseudotime) > 0.9
    past_the_fork = branches.isna().any(axis=1)
    sides = pd.concat([branches["branch_1"], dataset.pseudotime[0]], axis=1).notna()
    assert abs(sides[past_the_fork].corr().iloc[0, 1]) > 0.7
