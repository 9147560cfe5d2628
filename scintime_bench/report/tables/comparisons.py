"""The tables of statistics: seed noise, ranks over datasets, sensitivity and tuning."""

import pandas as pd

from scintime_bench.report.findings import Findings
from scintime_bench.report.statistics.holm import ALPHA
from scintime_bench.report.statistics.ranks import Ranking
from scintime_bench.report.statistics.seeds import compare_entries
from scintime_bench.report.statistics.sensitivity import sensitivity
from scintime_bench.report.statistics.tuning import tuning
from scintime_bench.report.tables.table import (
    MAX_LINES,
    Cell,
    Table,
    cut_note,
    entry_cell,
    number_cell,
    p_cell,
)
from scintime_bench.report.wording import MISSING, format_p, in_sentence, listed


def seed_table(findings: Findings) -> Table | None:
    """List Welch's tests between the pairs of entries that have seed noise to measure."""
    data = compare_entries(findings.evidence.scores).dropna(subset="p_value")
    if data.empty:
        return None
    cells = [
        [
            Cell(pair["benchmark"]),
            entry_cell(pair["better"]),
            entry_cell(pair["worse"]),
            number_cell(pair["difference"]),
            p_cell(pair["p_holm"], is_significant=pair["p_holm"] < ALPHA),
        ]
        for pair in data.head(MAX_LINES).to_dict("records")
    ]
    caption = (
        "Welch's test of the lead metric over seeds, with Holm's correction within a benchmark; "
        "* p < 0.05. This is seed noise only: it says nothing about other data." + cut_note(data)
    )
    header = ["Benchmark", "Higher", "Lower", "Difference", "p (Holm)"]
    title = "Differences over seeds"
    return Table("seed-noise", title, caption, header, "lllrr", [cells], data)


def describe_ranking(ranking: Ranking) -> str:
    """Say what was ranked, and what the ranks can show."""
    text = (
        f"Mean rank by {in_sentence(ranking.metric)} over {ranking.n_datasets} "
        "datasets, counting a model's replicates once; "
        "1 is best, and a method that failed ranks last."
    )
    if pd.notna(ranking.friedman_p):
        text += f" Friedman's test: {format_p(ranking.friedman_p, prefix=True)}."
    # This is the adjusted p-value of a method that beats another on every dataset.
    if len(ranking.pairs) * 2.0 ** (1 - ranking.n_datasets) >= ALPHA:
        text += " These are too few datasets for Wilcoxon's test to tell any two methods apart."
    if ranking.left_out:
        text += f" Left out, as not run on all: {listed(ranking.left_out, limit=10)}."
    return text


def rank_tables(findings: Findings) -> list[Table]:
    """List the mean ranks over datasets, and Wilcoxon's tests between them."""
    if (ranking := findings.ranking) is None:
        return []
    ranks, pairs, controls = ranking.mean_ranks, ranking.pairs, findings.controls
    rank_cells = [
        [
            entry_cell(entry, is_control=entry in controls),
            Cell(f"{rank:.2f}", rank, bold=rank == ranks.iloc[0]),
        ]
        for entry, rank in ranks.items()
    ]
    data = ranks.rename_axis("entry").reset_index(name="mean_rank")
    header, caption = ["Method", "Mean rank"], describe_ranking(ranking)
    means = Table("ranks", "Ranks over datasets", caption, header, "lr", [rank_cells], data)
    may_differ = not ranking.friedman_p >= ALPHA
    pair_cells = [
        [
            entry_cell(pair["better"]),
            entry_cell(pair["worse"]),
            p_cell(pair["p_value"]),
            p_cell(pair["p_holm"], is_significant=may_differ and pair["p_holm"] < ALPHA),
        ]
        for pair in pairs.head(MAX_LINES).to_dict("records")
    ]
    caption = (
        f"Wilcoxon's signed-rank test over {ranking.n_datasets} datasets, with Holm's correction; "
        "* p < 0.05, unless Friedman's test finds no difference." + cut_note(pairs)
    )
    header, title = ["Higher", "Lower", "p", "p (Holm)"], "Differences over datasets"
    return [means, Table("rank-pairs", title, caption, header, "llrr", [pair_cells], pairs)]


def sensitivity_table(findings: Findings) -> Table | None:
    """List which orderings survive a change of setting, those that do not first."""
    data = sensitivity(findings.evidence.scores).sort_values("survives", kind="stable")
    if data.empty:
        return None
    cells = [
        [
            Cell(pair["dataset"]),
            Cell(f"{pair['axis']}, from {pair['reference']}"),
            Cell(pair["better"]),
            Cell(pair["worse"]),
            Cell(
                f"{pair['n_held']} of {pair['n_settings']}",
                pair["n_held"] / pair["n_settings"],
                tone="yes" if pair["survives"] else "no",
            ),
            Cell(pair["reversed_under"] or MISSING),
        ]
        for pair in data.head(MAX_LINES).to_dict("records")
    ]
    caption = (
        f"Of {len(data):,} orderings of two methods, {data['survives'].sum():,} hold under every "
        "setting that was swept. The others come first." + cut_note(data)
    )
    header = ["Dataset", "Change of", "Higher", "Lower", "Holds in", "Not under"]
    return Table("sensitivity", "Sensitivity", caption, header, "llllll", [cells], data)


def tuning_table(findings: Findings) -> Table | None:
    """Set a swept hyperparameter's default, held-out choice and best in hindsight apart."""
    rows = findings.rows
    changed = rows["method"].isin(rows.loc[rows["defaults"].map(bool), "method"])
    tables = {
        run_id: table
        for run_id in rows.loc[changed, "run_id"]
        if (table := findings.evidence.table(run_id, "per_regulator")) is not None
    }
    if not tables or (data := tuning(findings.evidence.scores, tables)).empty:
        return None
    blocks = [
        [
            [
                *(
                    Cell(line[key] or MISSING)
                    for key in ("benchmark", "method", "choice", "setting")
                ),
                number_cell(line["score"]),
            ]
            for line in choices.to_dict("records")
        ]
        for _, choices in data.groupby(["benchmark", "method"], sort=False)
    ]
    caption = (
        "Mean over regulators of their average precision (AP). Held-out: each regulator is scored "
        "under the setting that is best on all the others, and the most frequent is named. The "
        "best in hindsight is chosen on these very scores: an upper bound, and not a result. "
        "A dash marks a default that the sweep left out, or too few regulators."
    )
    header = ["Benchmark", "Method", "Choice", "Setting", "Per-regulator AP"]
    return Table("tuning", "Hyperparameters", caption, header, "llllr", blocks, data)
