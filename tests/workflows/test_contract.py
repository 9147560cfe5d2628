"""The checks behind `verify` must catch each fault that they name."""

import numpy as np
import pandas as pd
import pytest

import scintime_bench as sb

pytestmark = pytest.mark.usefixtures("workspace")


def lagged(expression, pseudotime):
    ordered = expression.loc[pseudotime.sort_values().index]
    scaled = ((ordered - ordered.mean()) / ordered.std()).to_numpy()
    return pd.DataFrame(scaled[:-20].T @ scaled[20:], expression.columns, expression.columns)


def transposed(expression, pseudotime):
    return lagged(expression, pseudotime).T


def unseeded(expression):
    return expression.corr() + np.random.default_rng().random(1)[0]


def ignores_its_seed(expression, seed):
    return expression.corr()


def half_empty(expression):
    return expression.corr() * np.tri(expression.shape[1])


def takes_rows_for_time(expression):
    return expression.diff().corr()


def ignores_its_regulators(expression, regulators):
    return expression.corr()


def only_regulators_as_targets(expression, regulators):
    return expression[regulators].corr()


def all_nan(expression):
    return expression.corr() * np.nan


def raises(expression):
    return expression["Sox2"]


@pytest.mark.parametrize(
    ("method", "broken"),
    [
        (lagged, []),
        (transposed, ["direction"]),
        (unseeded, ["seeding"]),
        (ignores_its_seed, ["seeding"]),
        (half_empty, ["gene order"]),
        (takes_rows_for_time, ["cell order"]),
        (ignores_its_regulators, ["regulators"]),
        (only_regulators_as_targets, ["regulators"]),
        (all_nan, ["output"]),
        (raises, ["output"]),
    ],
)
def test_exactly_the_planted_fault_is_found(method, broken):
    verdicts = sb.verify(method)
    assert verdicts.loc[~verdicts["passed"], "check"].tolist() == broken


def test_the_command_says_what_is_broken_and_exits_with_1(cli, write):
    write("mine.py", "DIRECTED = True\ndef infer(expression):\n    return expression.corr()")
    ran = cli("verify mine.py")
    assert ran.code == 1
    assert "BROKEN  direction" in ran.out
    assert "Yet it claims direction" in ran.out
    assert cli("verify pearson").code == 0
