import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scintime_bench.report.statistics.holm import holm
from scintime_bench.report.statistics.ranks import rank_over_datasets
from scintime_bench.report.statistics.seeds import compare_entries
from scintime_bench.report.statistics.sensitivity import sensitivity
from scintime_bench.report.statistics.tuning import tuning
from scintime_bench.report.statistics.verdict import combine_over_seeds, verdicts
from scintime_bench.report.summary import summarize, with_labels
from scintime_bench.scoring.metrics import HEADLINES


def runs(method, values, *, dataset="d", **labels):
    """One row a seed. Equal values are one network, as from a deterministic method."""
    return [
        {
            "dataset": dataset,
            "model": dataset,
            "method": method,
            "pseudotime": None,
            "gold_standard": "g",
            "protocol": "default",
            "seed": seed,
            "sweep_id": "s",
            "overrides": {},
            "defaults": {},
            "control": False,
            "status": "failed" if value is None else "done",
            "network": f"{method}{value}",
            "run_id": f"{method}{value}",
            "runtime_s": 1.0,
            **dict.fromkeys(HEADLINES["default"], value),
            **{f"random_{name}": 0.1 for name in HEADLINES["default"]},
        }
        | labels
        for seed, value in enumerate(values)
    ]


def frame(*groups):
    return pd.DataFrame([row for group in groups for row in group])


def test_holm_matches_a_worked_example_and_skips_missing_tests():
    np.testing.assert_allclose(
        holm([0.04, np.nan, 0.01, 0.03, 0.6]), [0.09, np.nan, 0.04, 0.09, 0.6]
    )


def test_a_deterministic_method_has_one_network_and_a_failure_is_kept():
    summary = summarize(
        frame(runs("a", [0.3, 0.3]), runs("b", [0.4, 0.6, None]), runs("c", [None]))
    )
    assert summary[["entry", "n", "problems"]].to_numpy().tolist() == [
        ["b", 2, "1 failed"],
        ["a", 1, ""],
        ["c", 0, "1 failed"],
    ]
    np.testing.assert_allclose(summary["auroc_sd"], [np.std([0.4, 0.6], ddof=1), np.nan, np.nan])


def test_an_entry_keeps_its_name_when_a_setting_only_follows_the_dataset():
    def scode(dataset, n_dimensions, pseudotime):
        overrides = {"method.params.n_dimensions": n_dimensions, "method.params.n_trials": 5}
        return runs("scode", [0.1], dataset=dataset, overrides=overrides, pseudotime=pseudotime)

    scores = frame(
        *(scode(*case, order) for case in [("d", 4), ("e", 20)] for order in ("given", "dpt"))
    )
    expected = ["scode (pseudotime=given, n_trials=5)", "scode (pseudotime=dpt, n_trials=5)"]
    assert with_labels(scores)["entry"].tolist() == expected * 2


def test_a_setting_of_another_sweep_is_never_hidden():
    control = runs("leap", [0.1], pseudotime="shuffled", overrides={"method.params.lag": 1})
    plain = runs("leap", [0.2], pseudotime="given", dataset="e", sweep_id="other")
    entries = with_labels(frame(control, plain))["entry"].tolist()
    assert entries == ["leap (pseudotime=shuffled, lag=1)", "leap"]


def test_two_seeds_of_random_do_not_overturn_a_clear_lead():
    method = runs("good", [0.6, 0.6], p_value=0.001)
    random = runs("random", [0.33, 0.37], control=True, p_value=0.5)
    assert verdicts(frame(method, random))["beats_controls"][0] is True


def test_too_few_permutations_give_no_answer_instead_of_a_no():
    rows = [
        runs(name, [0.5], p_value=p, n_permutations=19) for name, p in [("a", 0.05), ("b", 0.6)]
    ]
    assert verdicts(frame(*rows))["beats_random"].tolist() == [None, False]


def test_a_users_pseudotime_files_are_an_axis_of_sensitivity():
    rows = [
        runs(method, [value], pseudotime=ordering, overrides={"dataset.pseudotime": file})
        for file, lagged in [("a.csv", 0.5), ("b.csv", 0.2)]
        for method, value, ordering in [("lagged", lagged, "given"), ("static", 0.4, None)]
    ]
    assert sensitivity(frame(*rows))["reversed_under"].tolist() == ["b.csv"]


def test_rows_on_different_files_are_not_taken_for_seeds():
    a, b = (
        runs("m", [value], overrides={"dataset.pseudotime": file})
        for value, file in [(1, "a"), (2, "b")]
    )
    assert summarize(frame(a))["benchmark"].tolist() == ["d against g"]
    assert summarize(frame(a, b))["n"].tolist() == [1, 1]


def test_seed_tests_match_scipy_and_need_noise_to_measure():
    a, b = [0.50, 0.52, 0.55, 0.51], [0.40, 0.47, 0.44]
    scores = frame(
        runs("a", a),
        runs("b", b),
        runs("c", [0.3, 0.3]),
        runs("d", [0.2, 0.2]),
        runs("once", [0.1]),
    )
    p_values = compare_entries(scores).set_index(["better", "worse"])["p_value"]
    assert p_values["a", "b"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert p_values["b", "c"] == pytest.approx(stats.ttest_1samp(b, 0.3).pvalue)
    assert np.isnan([p_values["c", "d"], p_values["a", "once"]]).all()


@pytest.mark.parametrize("dependence", [0, 0.9, 1])
def test_p_values_combined_over_seeds_hold_their_level(dependence):
    rng = np.random.default_rng(0)
    noise = dependence**0.5 * rng.normal(size=(4000, 1)) + (1 - dependence) ** 0.5 * rng.normal(
        size=(4000, 4)
    )
    assert np.mean([combine_over_seeds(row) < 0.05 for row in stats.norm.sf(noise)]) <= 0.05


def test_the_verdict_needs_a_lead_over_every_control_beyond_seed_noise():
    scores = frame(
        runs("good", [0.70, 0.71, 0.72], p_value=0.001, p_value_within_regulator=0.001),
        runs("lucky", [0.45, 0.52, 0.62], p_value=0.001, p_value_within_regulator=0.6),
        runs("poor", [0.1] * 3, p_value=0.4, p_value_within_regulator=0.5),
        runs("broken", [None] * 3),
        runs("variance", [0.5] * 3, control=True, p_value=0.001, p_value_within_regulator=1),
    )
    answers = verdicts(scores).set_index("entry")[
        ["beats_random", "finds_targets", "beats_controls"]
    ]
    assert answers.T.to_dict("list") == {
        "good": [True, True, True],
        "lucky": [True, False, False],
        "variance": [True, False, None],
        "poor": [False, False, False],
        "broken": [None, None, None],
    }


@pytest.mark.parametrize("decimals", [1, 9])
def test_ranks_over_datasets_match_scipy_with_and_without_ties(decimals):
    table = np.random.default_rng(0).normal([3, 2.9, 1, 0.9], 0.3, size=(10, 4)).round(decimals)
    ranking = rank_over_datasets(
        frame(
            *(runs("abcd"[j], [table[i, j]], dataset=f"d{i}") for i, j in np.ndindex(table.shape))
        )
    )
    assert ranking.mean_ranks[list("abcd")].tolist() == pytest.approx(
        stats.rankdata(-table, axis=1).mean(axis=0)
    )
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*table.T).pvalue)
    for better, worse, p_value, _ in ranking.pairs.to_numpy():
        expected = stats.wilcoxon(table[:, "abcd".index(better)], table[:, "abcd".index(worse)])
        assert p_value == pytest.approx(expected.pvalue)
    assert [set(group) for group in ranking.groups] == [{"a", "b"}, {"c", "d"}]


def test_replicates_count_once_a_failure_ranks_last_and_a_skip_is_left_out():
    replicates = [
        runs(method, [value], dataset=f"r{number}", model="one")
        for number in range(8)
        for method, value in [("a", 0.5), ("b", 0.4), ("c", 0.9)]
    ]
    assert rank_over_datasets(frame(*replicates)) is None
    other = [runs("a", [None]), runs("b", [0.1]), runs("c", [None], status="skipped")]
    ranking = rank_over_datasets(frame(*replicates, *other))
    assert (ranking.n_datasets, ranking.left_out) == (2, ["c"])
    assert ranking.mean_ranks.to_dict() == {"a": 1.5, "b": 1.5}


def test_sensitivity_names_the_setting_that_reverses_an_ordering():
    scores = frame(
        runs("lagged", [0.5], pseudotime="given"),
        runs("lagged", [0.2], pseudotime="shuffled"),
        runs("static", [0.4]),
        runs("weak", [0.1]),
        runs("lagged", [0.6], pseudotime="given", gold_standard="h"),
        runs("static", [0.3], gold_standard="h"),
        runs("weak", [0.35], gold_standard="h"),
    )
    found = sensitivity(scores).set_index(["axis", "better", "worse"])["reversed_under"]
    assert found.to_dict() == {
        ("gold standard", "lagged", "static"): "",
        ("gold standard", "lagged", "weak"): "",
        ("gold standard", "static", "weak"): "h",
        ("pseudotime", "lagged", "static"): "shuffled",
        ("pseudotime", "lagged", "weak"): "",
    }
    assert sensitivity(frame(runs("a", [None]))).empty


def test_a_setting_that_wins_by_one_regulator_gains_nothing_held_out():
    by_value = {1: [0.30, 0.30, 0.30], 2: [0.90, 0.29, 0.29]}
    key = "method.params.k"
    scores = frame(*(runs("m", [k], overrides={key: k}, defaults={key: 1}) for k in by_value))
    tables = {
        f"m{k}": pd.DataFrame({"regulator": list("ABC"), "average_precision": values})
        for k, values in by_value.items()
    }
    found = tuning(scores, tables).set_index("choice")
    assert found["setting"].to_dict() == {
        "default": "k=1",
        "held-out": "k=2",
        "best in hindsight": "k=2",
    }
    assert found["score"].tolist() == pytest.approx([0.3, 0.88 / 3, 1.48 / 3])
    without_default = scores.assign(defaults=[{key: 7}] * 2)
    assert np.isnan(tuning(without_default, tables)["score"][0])
