"""Every command of the README and the manual is run, and every link is followed."""

import re
import runpy
import shutil
from pathlib import Path

import anndata
import pandas as pd
import pytest
from manual import ROOT, blocks, commands, run_page
from scipy import io, sparse

import scintime_bench as sb

PAGES = sorted(
    str(path.relative_to(ROOT)) for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
)
# The two analyses' tutorials are run beside their other tests.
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


def test_the_regulators_of_the_public_data_are_ranked(cli, write, results, derived, public_data):
    for path in (*derived.glob("*.h5ad"), *public_data.rglob("ReactomePathways.gmt")):
        Path(path.name).symlink_to(path)
    printed, _ = run_page("docs/regulators.md", cli, write, start="## Public data")
    assert printed.count("rank first") == 2 and "GSEA puts" in printed


def test_a_cohort_is_analysed_from_an_h5ad_and_a_10x_folder(cli, write, results):
    cli("simulate --cohort -o demo n_cell_types=1 n_cases=2 n_controls=1")
    shutil.copy("demo/modules.gmt", "reactome.gmt")
    cells = anndata.read_h5ad("demo/cohort.h5ad")
    cells.obs.to_csv("cells.csv")
    tenx = write("filtered_feature_bc_matrix/barcodes.tsv", "\n".join(cells.obs_names)).parent
    write(tenx / "genes.tsv", "\n".join(f"{gene}\t{gene}" for gene in cells.var_names))
    io.mmwrite(tenx / "matrix.mtx", sparse.coo_array(cells.X.T))
    names = {"patient": "donor", "group": "disease", "cell_type": "annotation"}
    cells.obs = cells.obs.astype(str).replace({"case": "lupus"}).rename(columns=names)
    cells.write_h5ad("cells.h5ad")
    printed, _ = run_page("docs/cohort.md", cli, write, start="## Your data")
    assert printed.lower().count("too few donors") == 2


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
