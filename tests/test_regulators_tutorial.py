"""The tutorial on master regulators is run as written."""

import re
from pathlib import Path

import scintime_bench as sb

PAGE = Path(__file__).parents[1] / "docs" / "regulators.md"


def test_the_tutorial_runs(cli, write, results, workspace):
    tutorial = PAGE.read_text("utf-8").partition("## Tutorial")[2].partition("\n## ")[0]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL))
    name, _, content = blocks["text"].partition("\n")
    write(name.removeprefix("# "), content)
    for line in blocks["sh"].splitlines():
        expanded = re.sub(r"\S+\*", lambda word: str(*Path().glob(word[0])), line)
        ran = cli(expanded.removeprefix("scintime-bench "))
        assert ran.code == 0, (line, ran.out, ran.err)
    assert len(ran.out.splitlines()) == 31 and "window_10" in ran.out
    assert (workspace / "edges.png").read_bytes().startswith(b"\x89PNG")
    assert tuple(content.splitlines()[0].split()[2:]) == sb.simulate(n_genes=100).master_regulators

    first = sb.load_regulators(*results.glob("regulators/*"))
    assert set(first.gsea["gene_set"]) == {"masters", "first"}
    assert "rank-stability" in first.figures
    assert (first.genes["best_rank"] < first.genes["worst_rank"]).any()

    names = {}
    exec(blocks["python"], names)
    assert names["analysis"].genes["norm"].is_monotonic_decreasing
    assert (workspace / "expression.pdf").read_bytes().startswith(b"%PDF")
