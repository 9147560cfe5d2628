"""The tables of record: what went wrong, and where the rows came from."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from scintime_bench.report.findings import Findings, known
from scintime_bench.report.summary import format_settings
from scintime_bench.report.tables.table import Cell, Table
from scintime_bench.report.wording import MISSING, listed

MAX_TEXT = 600
"""Characters in a cell. The CSV file has the whole text."""
DATA_DIGESTS = ("digest.expression", "digest.gold_standard")


def failure_table(findings: Findings) -> Table | None:
    """List the rows that gave no score, with the seeds that ended alike on one line."""
    rows = findings.rows[findings.rows["status"] != "done"]
    if rows.empty:
        return None
    seeds = rows.groupby(["benchmark", "entry", "status", "reason"], sort=False)["seed"]
    lines = [
        (benchmark, entry, _joined(own), status.replace("_", " "), reason)
        for (benchmark, entry, status, reason), own in seeds
    ]
    header = ["Benchmark", "Method", "Seeds", "Status", "Reason"]
    caption = "A skipped method cannot use these data. MLflow has what each method printed."
    return _text_table("failures", "Rows without a score", caption, header, lines)


def provenance_tables(findings: Findings) -> list[Table]:
    """List the sweeps, the data, the methods' settings and the software."""
    return [_sweeps(findings), _benchmarks(findings), _settings(findings), _software(findings)]


def caveats(findings: Findings) -> list[str]:
    """Say what a reader must know before trusting any table."""
    notes = [
        f"Sweep {sweep['sweep_id'][:8]} is incomplete: it has logged {sweep['n_logged']:,} of its "
        f"{sweep['n_planned']:,} rows."
        for sweep in findings.evidence.sweeps.to_dict("records")
        if sweep["n_logged"] < sweep["n_planned"]
    ]
    rows = findings.rows
    digests = pd.DataFrame(_details(findings, rows), index=rows.index, columns=list(DATA_DIGESTS))
    n_versions = digests.groupby([rows["benchmark"], rows["seed"]]).nunique().max(axis=1)
    if mixed := list(n_versions[n_versions > 1].index.unique("benchmark")):
        notes.append(
            f"The rows of {listed(mixed, limit=4)} were scored on different data under one name, "
            "so they cannot be compared. Report their sweeps apart."
        )
    return notes


def _sweeps(findings: Findings) -> Table:
    n_used = findings.rows["sweep_id"].value_counts()
    lines = [
        (
            sweep["sweep_id"],
            sweep["name"].replace(",", ", "),
            f"{sweep['started']:%Y-%m-%d %H:%M}",
            f"{n_used.get(sweep['sweep_id'], 0)} of {sweep['n_planned']}",
        )
        for sweep in findings.evidence.sweeps.to_dict("records")
    ]
    header = ["Sweep", "Name", "Started (UTC)", "Rows used"]
    caption = "Of equal rows in several sweeps, the latest is used."
    return _text_table("sweeps", "Sweeps", caption, header, lines)


def _benchmarks(findings: Findings) -> Table:
    lines = []
    for benchmark in findings.benchmarks:
        rows = benchmark.rows
        sizes = [known(rows, key).map("{:,.0f}".format) for key in ("n_candidates", "n_true_edges")]
        details = _details(findings, rows)
        digests = [_digests(details, key) for key in DATA_DIGESTS]
        lines.append((benchmark.name, *map(_joined, (*sizes, rows["seed"])), *digests))
    header = ["Benchmark", "Candidates", "True edges", "Seeds", "Expression", "Gold standard"]
    caption = "The last two columns start the hashes of the data."
    return _text_table("benchmarks", "Benchmarks", caption, header, lines)


def _settings(findings: Findings) -> Table:
    lines = []
    for entry, rows in findings.rows.groupby("entry", sort=False):
        details = _details(findings, rows)
        keys = sorted({key for one in details for key in one if key.startswith("method.params.")})
        values = {key: _joined((one[key] for one in details if key in one), " or ") for key in keys}
        orderings, code = _joined(rows["pseudotime"].dropna()), _digests(details, "digest.code")
        lines.append((entry, orderings, format_settings(values), code))
    header = ["Method", "Pseudotime", "Hyperparameters", "Code"]
    caption = "Every hyperparameter, defaults included, and the start of the code's hash."
    return _text_table("settings", "Method settings", caption, header, lines)


def _software(findings: Findings) -> Table:
    details = _details(findings, findings.rows)
    keys = sorted({key for one in details for key in one if key.startswith("version.")})
    lines = [
        (key.removeprefix("version."), _joined(one[key] for one in details if key in one))
        for key in [*keys, "host"]
    ]
    lines.append(("threads", _joined(known(findings.rows, "n_threads").astype(int))))
    caption = "Runtimes compare only on one host, with one number of threads."
    return _text_table("software", "Software and hardware", caption, ["Item", "Value"], lines)


def _details(findings: Findings, rows: pd.DataFrame) -> list[Mapping[str, str]]:
    return [findings.evidence.details[run_id] for run_id in rows["run_id"]]


def _digests(details: Sequence[Mapping[str, str]], key: str) -> str:
    return _joined(one[key][:8] for one in details if key in one)


def _joined(values: Iterable[object], separator: str = ", ") -> str:
    return separator.join(dict.fromkeys(map(str, values)))


def _text_table(
    stem: str, title: str, caption: str, header: Sequence[str], lines: Sequence[Sequence[str]]
) -> Table:
    cells = [
        [
            Cell(f"{text[:MAX_TEXT]}..." if len(text) > MAX_TEXT else text or MISSING)
            for text in line
        ]
        for line in lines
    ]
    data = pd.DataFrame(lines, columns=[name.lower().replace(" ", "_") for name in header])
    return Table(stem, title, caption, header, "l" * len(header), [cells], data)
