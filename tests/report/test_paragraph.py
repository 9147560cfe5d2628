import re
from pathlib import Path

from report_cases import evidence, runs

from scintime_bench.report.citations import BEELINE, SCANPY, references_for
from scintime_bench.report.findings import find
from scintime_bench.report.paragraph import methods_paragraph

ROOT = Path(__file__).parents[2]


def test_every_packaged_citation_has_an_entry_of_its_own():
    sources = [*ROOT.glob("methods/*.py"), *ROOT.glob("conf/**/*.yaml")]
    text = "\n".join(path.read_text("utf-8") for path in sources)
    citations = re.findall(r'^(?:CITATION = "|citation: "?)(.+?)"?$', text, re.MULTILINE)
    assert len(citations) > 20
    for citation in [*citations, BEELINE, SCANPY]:
        for reference in references_for(citation):
            assert not reference.key.startswith("note"), f"Add {citation!r} to references.bib."
            assert re.search(r"year = \{(\d+)", reference.bibtex)[1] in citation


def test_a_users_citation_becomes_a_note_even_if_it_resembles_a_packaged_one():
    (reference,) = references_for("Hayashi et al. (2018), Another Journal & Co")
    assert r"note = {Hayashi et al. (2018), Another Journal \& Co}" in reference.bibtex
    assert "author" not in reference.bibtex


def test_the_paragraph_cites_and_describes_only_what_was_used():
    logged = evidence(
        runs("scode", [0.2], pseudotime="dpt"),
        runs("variance", [0.3], control=True),
        citations={"scode": "Matsumoto et al., Bioinformatics 33:2314 (2017)"},
    )
    for details in logged.details.values():
        details["gold_standard.citation"] = "Xu et al. (2013, 2014), the ESCAPE database"
    paragraph = methods_paragraph(find(logged))
    assert r"compare scode~\cite{matsumoto2017} with the control variance." in paragraph.latex()
    assert "truth [@xu2013; @xu2014]" in paragraph.markdown()
    keys = ["scintimebench", "matsumoto2017", "xu2013", "xu2014", "wolf2018"]
    assert re.findall(r"@\w+\{(\w+),", paragraph.bibtex()) == keys
    assert not re.search("Welch|Wilcoxon|permutations", paragraph.latex())
