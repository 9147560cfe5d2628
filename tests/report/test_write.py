"""Whole reports, read back by the programs that users will open them in."""

import csv
import re
import subprocess

import matplotlib
import pytest
from playwright.sync_api import sync_playwright
from report_cases import AWKWARD, awkward, evidence, pdf_text, program, runs, squeezed

from scintime_bench.core.errors import InputError
from scintime_bench.report.write import write_files

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    # Under these settings of a user's, the figures would need TeX and would read names as code.
    with matplotlib.rc_context({"text.usetex": True}):
        page = write_files(awkward(), tmp_path_factory.mktemp("report"))
        assert matplotlib.rcParams["text.usetex"]
    return page.parent


@pytest.fixture(scope="module")
def opened(folder):
    """The page in a browser, with what it logged and what it asked for."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=BROWSER_FLAGS
        )
        page, messages, requests = browser.new_page(offline=True), [], []
        page.on("console", lambda message: messages.append(message.text))
        page.on("pageerror", lambda error: messages.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "index.html").as_uri())
        yield page, messages, requests
        browser.close()


def test_the_page_needs_nothing_else_and_starts_with_the_verdict(opened, folder):
    page, messages, requests = opened
    assert messages == []
    assert requests == [(folder / "index.html").as_uri()]
    assert page.locator("h2").first.inner_text() == "Verdict"
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(list(folder.glob("figures/*.png"))) == 10
    assert min(widths) > 500
    for link in page.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
        assert page.locator(link).count() if link.startswith("#") else (folder / link).is_file()


def test_names_are_text_on_the_page(opened):
    page = opened[0]
    names = page.locator("#table-overview td:first-child").all_text_contents()
    assert names == [*AWKWARD, "broken", "Random level"]
    assert AWKWARD[3] in page.locator("#table-failures").text_content()
    assert page.title().startswith("Benchmark on a_b&c%")


def test_a_click_sorts_a_table_and_keeps_failures_last(opened):
    page, messages, _ = opened
    table = page.locator("#table-scores-a-b-c-against-truth")

    def sorted_by(title, column):
        table.get_by_role("button", name=title).click()
        return table.locator(f"td:nth-child({column})").all_text_contents()

    falling, rising = sorted_by("AUROC", 6), sorted_by("AUROC", 6)
    assert falling[-1] == rising[-1] == "failed"
    assert [float(text[:5]) for text in rising[:-1]] == [
        0.1,
        *(n / 1000 for n in range(105, 606, 100)),
    ]
    assert falling[:-1] == rising[-2::-1]
    runtimes = [float(text) for text in sorted_by("Runtime", 7)[: len(AWKWARD)]]
    assert runtimes == sorted(runtimes, reverse=True)
    names = sorted_by("Method", 1)
    assert names.index("a_b&c%") < names.index("broken") < names.index("Random level")
    assert messages == []


def test_the_latex_and_bibtex_compile_and_print_the_names(folder, tmp_path):
    tables = "".join(f"\\input{{{path}}}\\clearpage\n" for path in folder.glob("tables/*.tex"))
    preamble = r"\usepackage{booktabs,graphicx}\sloppy"
    (tmp_path / "references.bib").write_bytes((folder / "references.bib").read_bytes())
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}\input{{{folder}/methods.tex}}"
        rf"{tables}\bibliographystyle{{plain}}\bibliography{{references}}\end{{document}}"
    )
    latex = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper"]
    for command in (latex, [program("bibtex"), "paper"], latex, latex):
        ran = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, errors="replace"
        )
        assert ran.returncode == 0, ran.stdout[-2000:]
    assert not re.search("undefined|Overfull|Float too large|multiply defined", ran.stdout)
    # In TeX's default font an underscore is drawn as a rule.
    text = pdf_text(tmp_path / "paper.pdf").replace("_", "")
    for name in ("ab&c%", "#1", "=SUM(A1)", "</td><imgsrc=x", "TGF-β", "(U+57FA)", "0.605"):
        assert name in text


def test_names_are_text_in_the_figures(folder):
    for path in folder.glob("figures/*.pdf"):
        text = pdf_text(path)
        for name in AWKWARD[:5]:
            assert squeezed(name) in text, path.name
        assert b"/Type3" not in path.read_bytes()


def test_no_csv_field_is_a_formula_and_no_file_name_is_unsafe(folder):
    fields = set()
    for path in folder.glob("tables/*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            fields.update(field for line in csv.reader(file) for field in line)
    assert {"'=SUM(A1)", AWKWARD[3], AWKWARD[5]} <= fields
    assert not [field for field in fields if field.startswith(("=", "@", "+"))]
    assert all(re.fullmatch(r"[a-z0-9.-]+", path.name) for path in folder.rglob("*"))


def all_failed(dataset="d"):
    return evidence(
        runs("a", ["failed"], dataset=dataset),
        runs("b", ["timed_out"], dataset=dataset, control=True),
    )


def test_a_sweep_in_which_everything_failed_is_reported(tmp_path):
    page = write_files(all_failed(), tmp_path).read_text("utf-8")
    assert "Nothing was scored." in page
    assert "a said no" in page
    assert "timedout" in pdf_text(tmp_path / "figures" / "heat-map.pdf")


def test_protocols_and_a_failed_benchmark_share_a_report(tmp_path):
    mixed = evidence(
        runs("a", ["failed"], dataset="lost"),
        runs("a", [0.4], protocol="singe", overrides={"protocol": "singe"}),
    )
    page = write_files(mixed, tmp_path).read_text("utf-8")
    assert "Not tested against random. No control was scored." in page
    assert "Early AUPRC" in page
    assert "deshpande2022" in (tmp_path / "references.bib").read_text("utf-8")


def test_a_new_report_replaces_only_its_own_unchanged_files(tmp_path):
    write_files(all_failed("old"), tmp_path)
    (tmp_path / "tables" / "notes.txt").write_text("mine")
    edited = tmp_path / "tables" / "scores-old-against-truth.tex"
    edited.write_text("edited")
    write_files(all_failed("new"), tmp_path)
    assert list(tmp_path.glob("tables/*-old-*")) == [edited]
    assert (tmp_path / "tables" / "notes.txt").read_text() == "mine"
    assert "Benchmark on new" in (tmp_path / "index.html").read_text("utf-8")


def test_a_users_file_is_not_overwritten(tmp_path):
    (tmp_path / "references.bib").write_text("mine")
    with pytest.raises(InputError, match=r"overwrite your own or edited 'references\.bib'"):
        write_files(all_failed(), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="Cannot write the report"):
        write_files(all_failed(), tmp_path / "references.bib")
