"""Choose between a file's gene identifiers and its symbols, and translate the one to the other."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import pick
from scintime_bench.core.gold_standard import GoldStandard

logger = logging.getLogger(__name__)

# Ensembl's, with those that it takes from WormBase, FlyBase and TAIR. A version may follow.
_IDENTIFIER = re.compile(r"(ENS[A-Z]*\d{6,}|WBGene\d+|FBgn\d+|AT[1-5CM]G\d{5})(\.\d+)?")
_SYMBOL_HEADER = re.compile(
    r"(gene|hgnc|mgi)?symbols?|(external)?gene(short)?names?|featurenames?|genes?|names?"
)
_NO_SYMBOL = ("", "nan", "None", "<NA>")


def name_genes(
    genes: pd.DataFrame, column: str | None, source: str
) -> tuple[pd.Index, dict[str, str]]:
    """Return the genes' names, and the name that each of their identifiers stands for.

    Unless `column` chooses, symbols take the place of an index of identifiers or row numbers.
    A gene with no symbol keeps its identifier.
    """
    index = genes.index
    columns = {str(name): values for name, values in genes.items()}
    if column is None and (_are_identifiers(index) or all(str(name).isdecimal() for name in index)):
        column = next((name for name in columns if _are_symbols(name, columns[name])), None)
    names = index
    if column not in (None, "index"):
        symbols = pick("column of gene names", str(column), {"index": index} | columns)
        pairs = zip(map(str, symbols), index, strict=True)
        names = pd.Index([own if symbol in _NO_SYMBOL else symbol for symbol, own in pairs])
        logger.info("%s: named the genes by the column %r.", source, column)
    identifiers = next(filter(_are_identifiers, [index, *columns.values()]), ())
    stems = map(_without_version, map(str, identifiers))
    aliases = {stem: str(name) for stem, name in zip(stems, names, strict=False)}
    return names, {stem: name for stem, name in aliases.items() if _IDENTIFIER.fullmatch(stem)}


def translate(names: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    """Replace each known identifier, of any version, with the dataset's name for that gene."""
    return [aliases.get(_without_version(name), name) for name in names]


def translate_gold_standard(gold_standard: GoldStandard, dataset: Dataset | None) -> GoldStandard:
    """Return the gold standard with the dataset's names in place of identifiers."""
    if dataset is None or not dataset.aliases:
        return gold_standard
    aliases, genes, false_edges = dataset.aliases, gold_standard.genes, gold_standard.false_edges

    def rename(edges: pd.DataFrame) -> pd.DataFrame:
        return edges.assign(
            regulator=translate(edges["regulator"], aliases),
            target=translate(edges["target"], aliases),
        )

    return replace(
        gold_standard,
        edges=rename(gold_standard.edges),
        false_edges=None if false_edges is None else rename(false_edges),
        regulators=tuple(translate(gold_standard.regulators, aliases)),
        genes=None if genes is None else pd.Index(translate(genes, aliases)).unique(),
    )


def names_genes(header: str, values: Iterable[object]) -> bool:
    """Tell whether a column holds symbols or identifiers."""
    return _are_symbols(header, values) or _are_identifiers(values)


def _are_symbols(header: str, values: Iterable[object]) -> bool:
    letters = re.sub(r"[\W_]", "", header.casefold())
    return _SYMBOL_HEADER.fullmatch(letters) is not None and not _are_identifiers(values)


def _are_identifiers(values: Iterable[object]) -> bool:
    matches = [_IDENTIFIER.fullmatch(str(value)) is not None for value in values]
    return 2 * sum(matches) > len(matches)


def _without_version(name: str) -> str:
    found = _IDENTIFIER.fullmatch(name)
    return found[1] if found else name
