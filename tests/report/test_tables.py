import io

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from report_cases import AWKWARD, awkward, evidence, large, ordinary, runs

from scintime_bench.report import escape
from scintime_bench.report.findings import find
from scintime_bench.report.tables import comparisons, record, scores, verdict
from scintime_bench.report.tables.formats import to_csv, to_latex, to_markdown


@pytest.fixture(scope="module")
def findings():
    return find(ordinary())


def texts(table):
    return {line[0].text: [cell.text + cell.marks for cell in line[1:]] for line in table.lines}


def test_the_best_is_bold_marks_follow_the_verdict_and_nothing_is_dropped(findings):
    table = scores.score_table(findings.benchmarks[0])
    assert {name: cells[0] for name, cells in texts(table).items()} == {
        "good": "0.510 ± 0.010*†‡",
        "flaky": "0.205 ± 0.007*§",
        "poor": "0.110",
        "slow": "timed out",
        "picky": "skipped",
        "variance (control)": "0.300*",
        "Random level": "0.100",
    }
    assert texts(table)["poor"][-2:] == ["\N{EN DASH}", "1"]
    assert texts(table)["flaky"][-1] == "2 (1 failed)"
    assert r"good & \textbf{0.510\,$\pm$\,0.010}$^{*\dagger\ddagger}$ &" in to_latex(table)
    assert r"slow & \textit{timed out} &" in to_latex(table)
    assert r"| good | **0.510 ± 0.010**\*†‡ |" in to_markdown(table)
    data = pd.read_csv(io.StringIO(to_csv(table.data)), index_col="entry")
    assert list(data.index[data["best"]]) == ["good"]
    assert data.loc["slow", "status"] == "timed out"
    assert pd.isna(data.loc["poor", "runtime_s"])


def test_the_verdict_counts_methods_and_says_when_a_control_wins(findings):
    assert verdict.verdict_sentences(findings.benchmarks[0]) == [
        "2 of 3 methods beat random. 1 of 3 methods beats the controls.",
        "The highest average precision is 0.510, from good; the random level is 0.100.",
        "No score for slow (timed out) and picky (skipped).",
    ]
    beaten = find(evidence(runs("a", [0.3]), runs("variance", [0.5], control=True))).benchmarks[0]
    headline, lead = verdict.verdict_sentences(beaten)
    assert headline == "a beats random. a does not beat the controls."
    assert "from the control variance" in lead


def test_a_lead_within_seed_noise_is_called_so():
    close = find(evidence(runs("a", [0.2, 0.5]), runs("variance", [0.3, 0.3], control=True)))
    assert texts(verdict.verdict_table(close.benchmarks[0]))["a"][-1] == "no (+0.050, within noise)"


def test_tables_across_benchmarks_tell_failed_from_not_run():
    found = find(
        evidence(runs("a", [0.5]), runs("b", ["failed"]), runs("a", [0.0012], dataset="e"))
    )
    assert texts(scores.overview_table(found))["b"] == ["failed", "not run"]
    assert texts(verdict.tally_table(found))["a"] == ["1 of 2", "1 of 2", "\N{EN DASH}", "0 of 2"]


def test_small_scores_keep_their_digits():
    sparse = evidence(runs("a", [0.00123], random_average_precision=0.0004))
    assert texts(scores.score_table(find(sparse).benchmarks[0]))["a"][0] == "0.00123"


def test_a_markdown_parser_reads_names_back_as_text():
    table = scores.overview_table(find(awkward()))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(to_markdown(table))
    cells = [token.children for token in tokens if token.type == "inline"]
    plain = [parts[0].content for parts in cells if [part.type for part in parts] == ["text"]]
    assert {name.replace("\n", " ") for name in AWKWARD} <= set(plain)


def test_a_long_and_wide_table_is_continued_with_every_cell():
    table = scores.overview_table(find(large(18, 8)))
    latex = to_latex(table)
    assert latex.count(r"\begin{table}") >= 2
    assert latex.count(r"\label") == 1
    assert all(cell.text in latex for line in table.lines for cell in line[1:])


def test_failures_keep_their_reasons(findings):
    assert record.failure_table(findings).data.to_numpy()[:, 1:].tolist() == [
        ["flaky", "1", "failed", "flaky said no"],
        ["slow", "0, 1, 2", "timed out", "slow said no"],
        ["picky", "0, 1, 2", "skipped", "picky said no"],
    ]


def test_different_data_under_one_name_are_flagged():
    logged = evidence(runs("a", [0.2]), runs("b", [0.3]))
    assert record.caveats(find(logged)) == []
    for run_id, details in logged.details.items():
        details["digest.expression"] = run_id
    assert "different data under one name" in record.caveats(find(logged))[0]


def test_tuning_keeps_hindsight_apart_from_the_default():
    key = "method.params.lag"
    swept = [runs("a", [lag / 10], overrides={key: lag}, defaults={key: 2}) for lag in (2, 4)]
    lines = comparisons.tuning_table(find(evidence(*swept))).lines
    assert [[cell.text for cell in line[2:]] for line in lines] == [
        ["default", "lag=2", "0.200"],
        ["held-out", "lag=4", "0.400"],
        ["best in hindsight", "lag=4", "0.400"],
    ]


@pytest.mark.parametrize(("n_datasets", "can_differ"), [(5, False), (6, True)])
def test_ranks_say_when_the_datasets_are_too_few(n_datasets, can_differ):
    pairs = [
        runs(name, [score], dataset=f"d{number}")
        for number in range(n_datasets)
        for name, score in (("a", 0.4), ("b", 0.2))
    ]
    ranks, tests = comparisons.rank_tables(find(evidence(*pairs)))
    assert ("too few" not in ranks.caption) == can_differ == (tests.lines[0][-1].marks == "*")


def test_file_stems_are_distinct_even_where_case_is_ignored():
    stems = escape.file_stems(["A/b", "a b", "a-b-2", "../..", "基因"])
    assert list(stems.values()) == ["a-b", "a-b-2", "a-b-2-2", "unnamed", "unnamed-2"]
