"""Every command of the README and the manual is run, and every link is followed."""

import re
import runpy
import shutil
from pathlib import Path

import anndata
import pandas as pd
import pytest
from manual import ROOT, blocks, commands, run_page

import scintime_bench as sb

PAGES = sorted(
    str(path.relative_to(ROOT)) for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
)
CHECKED_BELOW = ("adding-a-method", "python", "regression-gate", "regulators", "cohort")
PUBLIC = re.compile(r"esc_endoderm|retinoic_acid|fetch|experiment=")


def has_examples(page):
    return any(language == "python" or commands(language, text) for language, text in blocks(page))


@pytest.fixture
def _readers_files(cli, results):
    """Those that the examples take as given."""
    cli("simulate -o given mean_count=100")
    simulation = sb.simulate(mean_count=100)
    counts = pd.read_csv("given/ExpressionData.csv", index_col=0).T.astype("float32")
    cells = simulation.dataset.pseudotime.set_axis(["dpt_pseudotime"], axis=1)
    counts = counts.rename(columns={counts.sum().idxmin(): "MT-CO1"})
    anndata.AnnData(counts, obs=cells, layers={"counts": counts}).write_h5ad("cells.h5ad")
    for name in ("truth.csv", "refNetwork.csv"):
        shutil.copy("given/refNetwork.csv", name)
    sb.write_network(sb.infer("pearson", simulation.dataset), "rankedEdges.csv")


@pytest.mark.usefixtures("_readers_files")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if has_examples(page) and Path(page).stem not in CHECKED_BELOW]
)
def test_a_pages_examples_run(page, cli, write, request):
    if any(PUBLIC.search(line) for block in blocks(page) for line in commands(*block)):
        request.getfixturevalue("public_data")
    printed, names = run_page(page, cli, write)
    assert printed or names


def test_every_example_of_adding_a_method_is_scored(cli, write, results):
    printed, _ = run_page("docs/adding-a-method.md", cli, write)
    for entry in (r"lagged \(lag=10\)", "lagged", "lagged_far", "bagged", "means", "theirs"):
        assert re.search(rf"^{entry} +0\.\d{{3}} ", printed, re.MULTILINE), entry


def test_the_gates_examples_pass_their_check(cli, write):
    run_page("docs/regression-gate.md", cli, write)
    assert Path("gate.md").read_text().startswith("**Passed")


def test_the_python_example_shows_tables_and_plots(cli, write, results):
    _, names = run_page("docs/python.md", cli, write)
    assert set(names["scores"]["status"]) == {"done"}
    assert names["network"].edges(1)["target"][0] in names["network"]._repr_html_()
    report = names["report"]
    assert "<td>scintime" in report._repr_html_()
    assert report._repr_html_().count("<img") >= 2
    next(iter(report.figures.values())).save("figure.pdf")
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")


def test_the_reference_is_up_to_date(workspace):
    script = runpy.run_path(ROOT / "docs" / "write_reference.py")
    assert script["reference"]() == script["PAGE"].read_text("utf-8"), "Run write_reference.py."


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    text = (ROOT / page).read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{file}#{anchor}"
