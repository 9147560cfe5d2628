"""Turn the citation text of methods, datasets, gold standards and orderings into BibTeX."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from scintime_bench.report import escape

BEELINE = "Pratapa et al., Nature Methods 17:147 (2020)"
SINGE = "Deshpande et al., Cell Reports 38:110333 (2022)"
SCANPY = "Wolf, Angerer and Theis, Genome Biology (2018)"
JOINING_WORDS = (
    "^As compiled by |, as prepared by |, as simulated for its 2019 preprint$|"
    ", the ESCAPE database$"
)
"""What packaged citations hold besides the texts in references.bib."""


@dataclass(frozen=True)
class Reference:
    key: str
    text: str
    bibtex: str


def references_for(citation: str) -> list[Reference]:
    """Return the packaged entries that a citation names, or else one that holds its text."""
    if not citation.strip():
        return []
    parts = filter(None, re.split(JOINING_WORDS, citation))
    found = [[one for one in _packaged() if one.text == part] for part in parts]
    if found and all(found):
        return [one for own in found for one in own]
    key = f"note{hashlib.sha256(citation.encode()).hexdigest()[:8]}"
    return [note_reference(key, citation)]


def note_reference(key: str, text: str) -> Reference:
    """Return an entry that claims no author or title."""
    bibtex = f"@misc{{{key},\n  key = {{{key}}},\n  note = {{{escape.latex(text)}}}\n}}"
    return Reference(key, text, bibtex)


@cache
def _packaged() -> list[Reference]:
    text = files("scintime_bench.report").joinpath("references.bib").read_text("utf-8")
    entries = re.findall(r"^% ([^\n]+)\n(@\w+\{(\w+),.*?^\})", text, re.MULTILINE | re.DOTALL)
    return [Reference(key, cited_as, bibtex) for cited_as, bibtex, key in entries]
