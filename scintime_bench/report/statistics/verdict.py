"""Who beats random, and who beats the controls."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from scintime_bench.report.statistics.holm import ALPHA
from scintime_bench.report.statistics.seeds import compare_entries
from scintime_bench.report.summary import distinct_networks, lead_metric, with_labels

NULLS = {
    "p_value": ("p_random", "beats_random"),
    "p_value_within_regulator": ("p_within_regulator", "finds_targets"),
}


def verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a line for each benchmark and entry, best first.

    Columns: `benchmark`, `entry`, `control`, `score` (the mean lead metric, or NaN);
    `p_random` and `beats_random`, from shuffling all candidates; `p_within_regulator` and
    `finds_targets`, from shuffling each regulator's targets; `best_control`, the `margin` over it,
    `p_control` (Welch-Holm, seed noise only) and `beats_controls`: ahead of every control, above
    random, and not within seed noise of the best control.
    An answer is None where it was not tested.

    Permutation p-values are combined over seeds, then adjusted over a benchmark's entries for a
    false discovery rate of 5%.
    """
    tests = compare_entries(scores).set_index(["benchmark", "better", "worse"])["p_holm"].to_dict()
    tables = []
    for benchmark, rows in with_labels(scores).groupby("benchmark", sort=False):
        lines = pd.DataFrame(
            {"benchmark": benchmark, "entry": entry, **_describe(own)}
            for entry, own in rows.groupby("entry", sort=False)
        ).sort_values("score", ascending=False, kind="stable", ignore_index=True)
        for p_name, answer in NULLS.values():
            tested = lines[p_name].notna()
            if tested.any():
                lines.loc[tested, p_name] = false_discovery_control(lines.loc[tested, p_name])
            is_yes = lines[p_name] <= ALPHA
            # Beating every permutation and still getting no yes means that there were too few.
            is_answered = tested & (is_yes | ~lines.pop(f"{p_name}_at_floor"))
            lines[answer] = is_yes.astype(object).where(is_answered, None)
        controls = lines[lines["control"] & lines["score"].notna()].set_index("entry")["score"]
        against = [_against_controls(line, controls, tests) for line in lines.to_dict("records")]
        tables.append(lines.join(pd.DataFrame(against, dtype=object)))
    return pd.concat(tables, ignore_index=True).astype({"margin": float, "p_control": float})


def _describe(rows: pd.DataFrame) -> dict[str, Any]:
    done = distinct_networks(rows)
    p_values = done.reindex(columns=list(NULLS)).astype(float)
    floor = 1 / (done.reindex(columns=["n_permutations"]).astype(float).iloc[:, 0] + 1)
    return {
        **{
            f"{name}_at_floor": bool((p_values[metric] < 1.5 * floor).all())
            for metric, (name, _) in NULLS.items()
        },
        "control": bool(rows["control"].iloc[0]),
        "score": done[lead_metric(rows)].astype(float).mean(),
        **{
            name: combine_over_seeds(p_values[metric].to_numpy())
            for metric, (name, _) in NULLS.items()
        },
    }


def combine_over_seeds(p_values: np.ndarray) -> float:
    """Return n / k times the k-th smallest, for the k just past the median (Rüger's bound).

    It holds under any dependence, and seeds on the same data are far from independent.
    """
    ordered = np.sort(p_values[~np.isnan(p_values)])
    k = len(ordered) // 2 + 1
    return min(ordered[k - 1] * len(ordered) / k, 1.0) if len(ordered) else np.nan


def _against_controls(
    line: Mapping[Any, Any], controls: pd.Series, tests: Mapping[Any, float]
) -> dict[str, Any]:
    if line["control"] or controls.empty or np.isnan(line["score"]):
        return {"best_control": None, "margin": np.nan, "p_control": np.nan, "beats_controls": None}

    best, margin = controls.index[0], line["score"] - controls.iloc[0]
    pair = (line["entry"], best) if margin > 0 else (best, line["entry"])
    p_control = tests.get((line["benchmark"], *pair), np.nan)
    # The permutation null knows the spread of random rankings far better than a few seeds do.
    is_noise = p_control >= ALPHA and (best != "random" or line["beats_random"] is None)
    return {
        "best_control": best,
        "margin": margin,
        "p_control": p_control,
        "beats_controls": bool(margin > 0 and not is_noise and line["beats_random"] is not False),
    }
