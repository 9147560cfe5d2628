"""Read gene sets from a GMT file, or download a named Enrichr library."""

import csv
import gzip
import logging
import re
import sys
import unicodedata
import zlib
from os import PathLike
from pathlib import Path

from scintime_bench.core.errors import InputError, quote_some, require, suggest

logger = logging.getLogger(__name__)

GMT_LAYOUT = "Each line is a name, a description and the genes, separated by tabs."
FILE_SUFFIXES = (".gmt", ".gz", ".txt", ".tsv", ".csv", ".xlsx")
WEIGHT = re.compile(r",\s*-?[\d.]+(e[-+]?\d+)?$", re.IGNORECASE)
"""Enrichr may follow a gene with a comma and a weight."""
GENE_LIST = re.compile(r"[,; ]+[^\W\d]")
"""Another name after a separator, which PIP1;2 does not have."""


def read_gene_sets(
    source: str | PathLike[str], *, encoding: str = "utf-8-sig"
) -> dict[str, list[str]]:
    """Return each set's distinct genes. Text that cannot be a file's name is a library's."""
    path = Path(source).expanduser()
    is_file = path.exists() or len(path.parts) > 1 or path.suffix.lower() in FILE_SUFFIXES
    if is_file or not isinstance(source, str):
        return _read_gmt(path, encoding)
    return _download(source)


def _read_gmt(path: Path, encoding: str) -> dict[str, list[str]]:
    gene_sets: dict[str, list[str]] = {}
    skipped, descriptions = [], []
    for number, line in enumerate(_read_lines(path, encoding), start=1):
        name, *rest = _split(line)
        genes = list(dict.fromkeys(WEIGHT.sub("", field) for field in rest[1:] if field))
        if not genes or name.startswith("#"):
            skipped += [name[:60]] if name else []
            continue
        require(name, f"{path}, line {number}: the set has no name. {GMT_LAYOUT}")
        require(
            len(genes) > 1 or not GENE_LIST.search(genes[0]),
            f"{path}, line {number}: {genes[0][:60]!r} is several genes in one field. {GMT_LAYOUT}",
        )
        descriptions.append(rest[0])
        require(
            set(gene_sets.setdefault(name, genes)) == set(genes),
            f"{path}, line {number}: {name!r} is there twice, with different genes. Rename one.",
        )
    require(gene_sets, f"{path} has no gene sets. {GMT_LAYOUT}")
    members = {gene for genes in gene_sets.values() for gene in genes}
    misplaced = [text for text in descriptions if text in members and text not in gene_sets]
    require(
        2 * len(misplaced) <= len(descriptions),
        f"{path} has genes where the descriptions belong ({quote_some(misplaced)}), which would be "
        f"lost. Add a second column, even an empty one. {GMT_LAYOUT}",
    )
    if skipped:
        logger.warning("%s: skipped lines that are no gene set: %s.", path, quote_some(skipped))
    return gene_sets


def _read_lines(path: Path, encoding: str) -> list[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    not_text = (
        f"{path} is not {encoding.removesuffix('-sig')} text. Save it as tab-separated UTF-8, "
        "or name its encoding with --encoding (encoding= in Python)."
    )
    try:
        with opener(path, "rt", encoding=encoding) as file:
            text = file.read()
    except UnicodeError as error:
        raise InputError(not_text) from error
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1252 or utf-16.") from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read the gene sets {path}: {reason}. Check the file.") from error
    require("\0" not in text, not_text)
    return unicodedata.normalize("NFC", text).split("\n")


def _split(line: str) -> list[str]:
    """Split at tabs, and undo the quotes that a spreadsheet puts round a field."""
    try:
        fields = next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error:
        fields = line.split("\t")
    return [field.strip() for field in fields] or [""]


def _download(name: str) -> dict[str, list[str]]:
    import gseapy

    try:
        names = gseapy.get_library_name()
        if name in names:
            return dict(gseapy.get_library(name, max_size=sys.maxsize))
    # gseapy raises a bare Exception when the server refuses.
    except Exception as error:
        raise InputError(
            f"There is no file {name!r}, and Enrichr could not be asked for a library of that "
            f"name ({type(error).__name__}). Check the network, or give a GMT file."
        ) from error
    raise InputError(f"There is no file or Enrichr library {name!r}. {suggest(name, names)}")
