from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression

from scintime_bench.analysis.group_test import (
    can_test,
    compare_groups,
    exact_test,
    relabel,
    score_test,
)
from scintime_bench.analysis.relation_model import SLOPE_RIDGE, fit_chances, sample_effects


def labels_of(n_cases, n_controls, n_permutations=500):
    is_case = np.arange(n_cases + n_controls) < n_cases
    patients = [f"p{index}" for index in range(len(is_case))]
    return relabel(patients, is_case, n_permutations, np.random.default_rng(0))


@pytest.fixture(scope="module")
def case():
    """Relations, where they were measured, the samples' effects, and a design."""
    rng = np.random.default_rng(1)
    measured, effects = rng.random((20, 12)) < 0.9, np.linspace(-1, 1, 12)
    present = measured & (rng.random((20, 12)) < special.expit(effects))
    return present, measured, effects, np.column_stack([np.ones(12), rng.normal(size=(12, 2))])


def test_the_chances_are_scikit_learns_ridge_logistic_fit(case):
    present, measured, _, design = case
    chances = fit_chances(present, measured, np.zeros(12), design)
    # scikit-learn 1.10 replaces C by its inverse.
    has_alpha = "alpha" in LogisticRegression().get_params()
    ridge = {"alpha": SLOPE_RIDGE} if has_alpha else {"C": 1 / SLOPE_RIDGE}
    for fitted, has, used in zip(chances, present, measured, strict=True):
        model = LogisticRegression(**ridge, tol=1e-9).fit(design[used, 1:], has[used])
        assert fitted[used] == pytest.approx(model.predict_proba(design[used, 1:])[:, 1], abs=1e-5)


def test_planted_sample_effects_are_recovered():
    rng, planted = np.random.default_rng(0), np.linspace(-1, 1, 40)
    present = rng.random((3000, 40)) < special.expit(rng.normal(0, 1.5, (3000, 1)) + planted)
    fit = stats.linregress(planted, sample_effects(present, np.ones_like(present)))
    assert fit.slope == pytest.approx(1, abs=0.07) and fit.rvalue > 0.99


def test_a_score_is_the_partial_correlation_of_the_logistic_residuals(case):
    present, measured, effects, design = case
    labels = labels_of(7, 5)
    scores, _ = score_test(present, measured, labels, effects, design)
    for score, has, used in zip(scores, present, measured, strict=True):
        has, own = has[used], effects[used]
        intercept = optimize.brentq(
            lambda a, has=has, own=own: (has - special.expit(a + own)).sum(), -10, 10
        )
        both = np.column_stack([has - special.expit(intercept + own), labels[0, used]])
        rest = both - design[used] @ np.linalg.lstsq(design[used], both)[0]
        expected = stats.pearsonr(*rest.T).statistic * np.sqrt(used.sum() - 3)
        assert score == pytest.approx(expected, abs=1e-5)


def test_the_exact_test_has_the_noncentral_hypergeometric_null():
    is_case, null = np.arange(14) < 8, stats.nchypergeom_fisher(14, 8, 6, np.exp(0.8))
    tails = np.minimum(1, 2 * np.minimum(null.cdf(range(7)), null.sf(np.arange(7) - 1)))
    for n_cases in range(7):
        present = np.isin(range(14), [*range(n_cases), *range(8, 14 - n_cases)])[np.newaxis]
        excess, p_value = exact_test(
            present, np.ones_like(present), is_case, 0.8 * is_case, np.ones((14, 1))
        )
        assert excess == pytest.approx(n_cases - null.mean())
        assert p_value == pytest.approx(null.pmf(range(7))[tails <= tails[n_cases]].sum())


def test_with_like_patients_and_one_margin_the_p_value_is_fishers():
    # Every way for 4 of 10 patients to have a relation, so that all patients have equally many.
    present = np.array([np.isin(range(10), chosen) for chosen in combinations(range(10), 4)])
    _, p_values = compare_groups(present, np.ones_like(present), labels_of(5, 5), np.empty((10, 0)))
    for has, p_value in zip(present[::7], p_values[::7], strict=True):
        table = [[group.sum(), (~group).sum()] for group in (has[:5], has[5:])]
        assert p_value == pytest.approx(stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize(("n_cases", "n_controls", "gap"), [(12, 12, 1), (56, 5, -1)])
def test_groups_that_differ_only_in_their_edge_counts_do_not_differ(n_cases, n_controls, gap):
    rng, labels, n_with_any = np.random.default_rng(2), labels_of(n_cases, n_controls, 100), 0
    for _ in range(10):
        chances = special.expit(rng.normal(-1, 1.3, (500, 1)) + np.where(labels[0], gap, -gap))
        present, none = rng.random(chances.shape) < chances, np.empty((labels.shape[1], 0))
        _, p_values = compare_groups(present, np.ones_like(present), labels, none)
        assert (p_values <= 0.05).mean() < 0.07
        n_with_any += stats.false_discovery_control(p_values).min() <= 0.05
    assert n_with_any <= 1


def test_a_covariate_explains_most_of_a_steep_dependence_away():
    rng, labels = np.random.default_rng(3), labels_of(20, 20)
    level = labels[0] + rng.normal(0, 0.4, 40)
    chances = np.vstack([np.tile(special.expit(5 * level - 2.5), (50, 1)), np.full((450, 40), 0.4)])
    present = rng.random(chances.shape) < chances
    everywhere, covariates = np.ones_like(present), np.column_stack([level, np.full(40, 0.1)])
    _, plain = compare_groups(present, everywhere, labels, covariates[:, :0])
    _, adjusted = compare_groups(present, everywhere, labels, covariates)
    assert (plain[:50] <= 0.01).mean() > 0.5
    assert (adjusted[:50] <= 0.01).mean() < (plain[:50] <= 0.01).mean() / 4


def test_no_relations_give_no_tests():
    nothing = np.empty((0, 10), dtype=bool)
    scores, p_values = compare_groups(nothing, nothing, labels_of(5, 5), np.eye(10, 3))
    assert len(scores) == len(p_values) == 0


def test_a_relation_that_no_control_measured_is_no_evidence():
    labels = labels_of(6, 6)
    present = np.vstack([labels[0], np.arange(12) < 3, np.arange(12) % 2 == 0])
    measured = np.vstack([labels[0], labels[0], np.ones(12, dtype=bool)])
    _, p_values = compare_groups(present, measured, labels, np.empty((12, 0)))
    assert p_values[:2].tolist() == [1, 1]


def test_a_patient_in_both_groups_only_swaps_its_labels():
    is_case = np.array([True, False, True, False, True, False, False])
    labels = relabel(list("aabbcde"), is_case, 200, np.random.default_rng(0))
    assert (labels[0] == is_case).all()
    assert (labels[:, 0] != labels[:, 1]).all() and (labels[:, 2] != labels[:, 3]).all()
    assert (labels[:, 4:].sum(axis=1) == 1).all()
    assert len(np.unique(labels, axis=0)) == 2 * 2 * 3


@pytest.mark.parametrize(
    ("cases", "controls", "expected"),
    [
        ("ab", "ab", False),
        ("abc", "defg", False),
        ("abcd", "efgh", True),
        ("abc", "defgh", True),
        ("abcdefghijklmnop", "qr", False),
        ("abcde", "abcde", False),
        ("abcdef", "abcdef", True),
    ],
)
def test_the_smallest_cohorts_that_can_be_tested(cases, controls, expected):
    is_case = np.arange(len(cases + controls)) < len(cases)
    assert can_test(list(cases + controls), is_case) == expected
