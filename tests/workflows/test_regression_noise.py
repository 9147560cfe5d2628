"""The tolerance, against SciPy's t tests and against simulated sweeps."""

import numpy as np
import pytest
from scipy import stats

from scintime_bench.workflows.regression.noise import FALSE_ALARM_RATE, ROUNDING, noise_tolerance

RECORDED = np.array([0.30, 0.34, 0.27, 0.33, 0.25, 0.31, 0.36, 0.28])


def drops(recorded, now, **options):
    tolerance = noise_tolerance(list(recorded), list(now), **options)
    return np.mean(recorded) - np.mean(now) > tolerance


def test_a_drop_of_one_tolerance_has_the_corrected_p_value():
    now = RECORDED[::-1] * 0.9
    tolerance = noise_tolerance(RECORDED, now, paired=False, n_comparisons=10)
    at_limit = now - now.mean() + RECORDED.mean() - tolerance
    p_value = stats.ttest_ind(at_limit, RECORDED, alternative="less").pvalue
    assert p_value == pytest.approx(FALSE_ALARM_RATE / 10 / 2)


def test_the_same_seeds_show_a_steady_drop_far_below_the_noise():
    now = RECORDED - 0.01 + np.tile([0.001, -0.001], 4)
    assert drops(RECORDED, now, paired=True, n_comparisons=10)
    assert not drops(RECORDED, now, paired=False, n_comparisons=10)


def test_a_bug_that_ruins_some_seeds_cannot_hide_in_its_own_spread():
    recorded = 0.8 + RECORDED / 10
    now = np.where(np.arange(8) < 2, 0.1, recorded)
    assert stats.ttest_ind(now, recorded).pvalue > 0.1
    assert drops(recorded, now, paired=True, n_comparisons=10)


def test_a_poor_optimum_that_the_recorded_seeds_missed_passes():
    recorded = 0.99 + RECORDED / 100
    now = np.where(np.arange(8) < 2, 0.93, recorded[::-1])
    assert not drops(recorded, now, paired=True, n_comparisons=10)


def test_a_deterministic_method_is_allowed_rounding_alone():
    assert noise_tolerance([0.4], [0.1], paired=True, n_comparisons=1000) == ROUNDING


def test_a_count_that_was_equal_by_luck_may_lose_one_edge():
    assert not drops([0.5] * 3, [0.45] * 3, paired=True, n_comparisons=2, step=0.05)
    assert drops([0.5] * 8, [0.3] * 8, paired=True, n_comparisons=2, step=0.05)


@pytest.mark.parametrize("n_seeds", [3, 8])
@pytest.mark.parametrize("noise", ["normal", "skewed", "overlapping"])
def test_unchanged_sweeps_seldom_fail(noise, n_seeds):
    rng, n_sweeps, n_comparisons = np.random.default_rng(0), 600, 4
    shape = (n_sweeps * n_comparisons, 2, n_seeds)
    if noise == "overlapping":
        networks = rng.normal(size=(*shape[:2], n_seeds + 1, 30))
        scores = -np.mean(np.diff(networks, axis=2) ** 2, axis=3)
    else:
        scores = rng.normal(size=shape) if noise == "normal" else rng.lognormal(0, 0.5, shape)
    options = {"paired": True, "n_comparisons": n_comparisons}
    n_failed = sum(drops(*pair, overlapping=noise == "overlapping", **options) for pair in scores)
    assert n_failed <= stats.binom.ppf(0.95, n_sweeps, FALSE_ALARM_RATE)


def test_a_tiny_score_may_not_lose_most_of_itself():
    assert noise_tolerance([0.003], [0.0011], paired=True, n_comparisons=1) < 0.0003
