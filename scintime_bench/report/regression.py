"""A check's verdict as text, Markdown and JUnit XML."""

from collections import defaultdict
from collections.abc import Iterable
from xml.etree import ElementTree

from scintime_bench.report.escape import markdown, one_line
from scintime_bench.report.text import format_columns
from scintime_bench.report.wording import counted
from scintime_bench.workflows.regression.compare import Finding, Verdict

HEADER = ["status", "subject", "recorded", "now", "change", "tolerance", "detail"]


def format_verdict(verdict: Verdict) -> str:
    """Write what moved under the name of each row, the failures first, and then the conclusion."""
    moved = _moved(verdict.findings)
    if not moved:
        return _conclusion(verdict)
    header, *lines = format_columns([HEADER, *map(_cells, moved)]).splitlines()
    by_row: dict[str, list[str]] = defaultdict(list)
    for finding, line in zip(moved, lines, strict=True):
        by_row[finding.row].append(f"  {line}")
    blocks = ["\n".join([one_line(row), *own]) for row, own in by_row.items()]
    return "\n".join([f"  {header}", *blocks, "", _conclusion(verdict)])


def markdown_verdict(verdict: Verdict) -> str:
    """Write the conclusion and a table of what moved, as for a pull request."""
    rows = [[finding.row, *_cells(finding)] for finding in _moved(verdict.findings)]
    header = [["row", *HEADER], ["---"] * (len(HEADER) + 1)]
    table = [f"| {' | '.join(map(markdown, row))} |" for row in header + rows]
    return "\n".join([f"**{markdown(_conclusion(verdict))}**", "", *(table if rows else ()), ""])


def junit_verdict(verdict: Verdict) -> str:
    """Write a test case for each finding, with its row as the class."""
    findings = verdict.findings
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name=one_line(verdict.baseline),
        tests=str(len(findings)),
        failures=str(sum(not finding.passed for finding in findings)),
        errors="0",
        skipped=str(sum(finding.status == "still skipped" for finding in findings)),
    )
    for finding in findings:
        case = ElementTree.SubElement(
            suite, "testcase", classname=one_line(finding.row), name=one_line(finding.subject)
        )
        cells = zip(HEADER, _cells(finding), strict=True)
        message = ", ".join(f"{title}: {cell}" for title, cell in cells if cell)
        if not finding.passed:
            ElementTree.SubElement(case, "failure", message=message, type=finding.status)
        elif finding.status == "still skipped":
            ElementTree.SubElement(case, "skipped", message=message)
        ElementTree.SubElement(case, "system-out").text = message
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True).decode() + "\n"


def _moved(findings: Iterable[Finding]) -> list[Finding]:
    moved = [finding for finding in findings if finding.status not in ("same", "still skipped")]
    return sorted(moved, key=lambda finding: (finding.passed, finding.status == "within tolerance"))


def _cells(finding: Finding) -> list[str]:
    recorded, now = finding.recorded, finding.now
    return [
        finding.status if finding.passed else finding.status.upper(),
        one_line(finding.subject),
        *("" if value is None else f"{value:.4f}" for value in (recorded, now)),
        "" if recorded is None or now is None else f"{now - recorded:+.4f}",
        "" if finding.tolerance is None else f"{finding.tolerance:.4f}",
        one_line(finding.detail),
    ]


def _conclusion(verdict: Verdict) -> str:
    rows = {finding.row for finding in verdict.findings}
    n_failed = len({finding.row for finding in verdict.findings if not finding.passed})
    n_moved = len({finding.row for finding in _moved(verdict.findings)})
    name, total = one_line(verdict.baseline), counted(len(rows), "row")
    seeds = f" Seeds: seed={','.join(map(str, verdict.seeds))}" if verdict.seeds else ""
    if n_failed:
        return f"Failed: {n_failed} of {total} did not hold to {name}.{seeds}"
    return f"Passed: {total} held to {name}, and {n_moved or 'none'} moved.{seeds}"
