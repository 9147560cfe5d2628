"""Keep names as text in every format."""

import re
import unicodedata
from collections.abc import Iterable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_"},
    # BibTeX counts braces even when they are escaped.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    # At the start of a table's line, these two would be read as options of the line before.
    "[": "{[}",
    "*": "{*}",
    "]": "{]}",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"\S{}",
    "“": "{``}",
    "”": "{''}",
    "…": r"\ldots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{MINUS SIGN}": "$-$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_GREEK_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
MAX_FILE_STEM = 60


def one_line(text: str) -> str:
    """Turn line breaks and other control characters into spaces."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def code_point(character: str) -> str:
    """Spell out a character that a font lacks, so that two names stay apart."""
    return f"(U+{ord(character):04X})"


def latex(text: str) -> str:
    """Return ASCII that any TeX engine, with no package, prints as `text`. It suits BibTeX too."""
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)


def _latex_character(character: str) -> str:
    if character.isascii() or character in _LATEX:
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFKD", character)
    base, accents = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and accents in _ACCENTS:
        return f"{{\\{_ACCENTS[accents]}{{{base}}}}}"
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(base, ""))
    if greek and "\u0391" <= base <= "\u03c9" and not accents:
        name = greek[2].lower().replace("lamda", "lambda")
        if greek[1] == "SMALL" and name != "omicron":
            return f"$\\{name}$"
        if name.title() in _GREEK_CAPITALS.split():
            return f"$\\{name.title()}$"
    return code_point(character)


def markdown(text: str) -> str:
    """Escape what Markdown, HTML in it, or Pandoc's maths and citations would act on."""
    return re.sub(r"[\\`*\[\]<>|&~$#^@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def spreadsheet(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """Give each name a distinct stem that is safe in any file system, address and LaTeX label."""
    stems: dict[str, str] = {}
    taken = set()
    for name in dict.fromkeys(names):
        base = re.sub(r"[^a-z0-9]+", "-", name.lower())[:MAX_FILE_STEM].strip("-") or "unnamed"
        stem, n_tried = base, 1
        while stem in taken:
            n_tried += 1
            stem = f"{base}-{n_tried}"
        taken.add(stem)
        stems[name] = stem
    return stems
