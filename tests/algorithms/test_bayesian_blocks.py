import itertools

import numpy as np
import pytest

from scintime_bench.algorithms.bayesian_blocks import bayesian_blocks


def block_fitness(values):
    """Return the score of the block of distinct values [start, end), and their number."""
    distinct, counts = np.unique(values, return_counts=True)
    edges = np.r_[distinct[0], (distinct[1:] + distinct[:-1]) / 2, distinct[-1]]
    below = np.r_[0, counts.cumsum()]

    def fitness(start, end):
        count = below[end] - below[start]
        prior = 4 - np.log(73.53 * 0.05 * end**-0.478)
        return count * np.log(count / (edges[end] - edges[start])) - prior

    return fitness, len(distinct)


def bins_from(cuts, values):
    return np.searchsorted(cuts, np.unique(values, return_inverse=True)[1], side="right")


@pytest.mark.parametrize("seed", range(10))
def test_no_partition_is_better(seed):
    rng = np.random.default_rng(seed)
    values = rng.permutation(np.repeat(rng.lognormal(size=10), rng.integers(1, 30, size=10)))
    fitness, n = block_fitness(values)
    partitions = [cuts for size in range(n) for cuts in itertools.combinations(range(1, n), size)]
    best = max(
        partitions, key=lambda cuts: sum(fitness(*b) for b in itertools.pairwise([0, *cuts, n]))
    )
    assert np.array_equal(bayesian_blocks(values), bins_from(best, values))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["normal", "uniform", "dropouts", "rounded"])
def test_dropping_starts_leaves_the_full_search_s_answer(kind, seed):
    rng = np.random.default_rng(seed)
    values = {
        "normal": rng.normal(size=800),
        "uniform": rng.random(800) * 1e-6,
        "dropouts": rng.lognormal(size=800) * (rng.random(800) < 0.6),
        "rounded": rng.gamma(2, size=3000).round(2) * 1e6,
    }[kind]
    fitness, n = block_fitness(values)
    best, cuts = np.zeros(n + 1), [[]]
    for end in range(1, n + 1):
        totals = best[:end] + fitness(np.arange(end), end)
        best[end] = totals.max()
        cuts.append([*cuts[totals.argmax()], totals.argmax()])
    assert np.array_equal(bayesian_blocks(values), bins_from(cuts[n][1:], values))


def test_rounding_error_makes_no_bins():
    assert not bayesian_blocks(np.full(9, 3.0)).any()
    rng = np.random.default_rng(0)
    values = rng.poisson(3, size=500) / 7
    jittered = values * (1 + rng.integers(-2, 3, size=500) * np.finfo(float).eps)
    assert np.array_equal(bayesian_blocks(jittered), bayesian_blocks(values))
