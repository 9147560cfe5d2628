"""Over-representation and GSEA through gseapy, against the genes that were tested.

Genes are matched without regard to letter case, and results spell them as the data do.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from scintime_bench.core.errors import require

GeneSets: TypeAlias = Mapping[str, Sequence[str]]

OVER_REPRESENTATION_COLUMNS = {
    "gene_set": object,
    "n_hits": int,
    "set_size": int,
    "fold_enrichment": float,
    "p_value": float,
    "fdr": float,
    "genes": object,
}
GSEA_COLUMNS = {
    "gene_set": object,
    "set_size": int,
    "es": float,
    "nes": float,
    "p_value": float,
    "fdr": float,
    "leading_edge": object,
}
SEPARATOR = ";"
"""Between the genes in one cell of a table."""


def restrict(
    gene_sets: GeneSets, genes: Iterable[str], *, min_size: int = 1, max_size: int | None = None
) -> dict[str, list[str]]:
    """Cut each set down to `genes`, in their spelling, and keep those whose size is in range."""
    spellings: dict[str, list[str]] = {}
    for gene in dict.fromkeys(genes):
        spellings.setdefault(gene.casefold(), []).append(gene)
    matched = {
        name: sorted({own for gene in members for own in spellings.get(gene.casefold(), ())})
        for name, members in gene_sets.items()
    }
    if spellings:
        example = next((gene for members in gene_sets.values() for gene in members), "")
        require(
            any(matched.values()),
            f"The gene sets share no genes with the data ({example!r} against "
            f"{next(iter(spellings.values()))[0]!r}). Use the same species and identifiers.",
        )
    largest = len(spellings) if max_size is None else max_size
    return {name: own for name, own in sorted(matched.items()) if min_size <= len(own) <= largest}


def over_representation(
    genes: Iterable[str],
    gene_sets: GeneSets,
    *,
    background: Iterable[str],
    min_size: int = 1,
    max_size: int | None = None,
) -> pd.DataFrame:
    """Return the sets that hold any of `genes`, by rising hypergeometric p-value.

    Sizes count only genes of the `background`. The FDR is Benjamini and Hochberg's over every set
    of an allowed size: gseapy's own leaves out those with no hit, which makes it too small.
    """
    from gseapy.stats import calc_pvalues

    tested = list(dict.fromkeys(background))
    folded = {gene.casefold() for gene in genes}
    query = {gene for gene in tested if gene.casefold() in folded}
    usable = restrict(gene_sets, tested, min_size=min_size, max_size=max_size)
    tests = list(zip(*calc_pvalues(query, usable, background=len(tested)), strict=True))
    p_values = np.ones(len(usable))
    p_values[: len(tests)] = np.clip([test[1] for test in tests], 0, 1)
    rows = [
        (name, n_hits, size, n_hits / len(query) * len(tested) / size, p, fdr, _join(hits))
        for (name, p, _, n_hits, size, hits), fdr in zip(
            tests, false_discovery_control(p_values), strict=False
        )
    ]
    return _table(rows, OVER_REPRESENTATION_COLUMNS).sort_values(
        ["p_value", "gene_set"], ignore_index=True
    )


def gsea(
    scores: pd.Series,
    gene_sets: GeneSets,
    *,
    min_size: int = 15,
    max_size: int = 500,
    seed: int = 0,
    n_threads: int = 1,
) -> pd.DataFrame:
    """Test whether each set gathers at an end of the genes ranked by falling score.

    P-values are fgsea's multilevel ones, so they are not bounded by a number of permutations. Sets
    at the top of the ranking (nes > 0) come first, by rising p-value.
    """
    from gseapy import prerank

    ranked = scores.sort_values(ascending=False, kind="stable").astype(np.float64)
    largest = min(max_size, len(ranked) - 1)
    usable = restrict(gene_sets, ranked.index, min_size=min_size, max_size=largest)
    if not usable:
        return _table([], GSEA_COLUMNS)
    # gseapy changes the case of names and joins them with semicolons, so it is given codes.
    codes = {gene: f"G{place}" for place, gene in enumerate(ranked.index)}
    # It also complains of ties, which a step far below the scores' precision breaks.
    steps = np.arange(len(ranked), 0, -1) * 1e-15 * (ranked.abs().max() or 1)
    found = prerank(
        pd.Series(ranked.to_numpy() + steps, index=list(codes.values())),
        {name: [codes[gene] for gene in members] for name, members in usable.items()},
        min_size=min_size,
        max_size=largest,
        ascending=None,
        method="multilevel",
        seed=seed,
        threads=n_threads,
    ).res2d
    columns = ["Term", "ES", "NES", "NOM p-val", "FDR q-val", "Lead_genes"]
    genes = {code: gene for gene, code in codes.items()}
    rows = [
        (name, len(usable[name]), *values, SEPARATOR.join(genes[c] for c in lead.split(";") if c))
        for name, *values, lead in found[columns].itertuples(index=False)
    ]
    table = _table(rows, GSEA_COLUMNS)
    order = np.lexsort((table["gene_set"], -table["nes"], table["p_value"], table["es"] <= 0))
    return table.iloc[order].reset_index(drop=True)


def running_score(ranked: pd.Series, members: Iterable[str]) -> np.ndarray:
    """Return GSEA's running sum down the `ranked` scores. Its extreme is the set's `es`."""
    is_hit = ranked.index.isin(list(members))
    gains = np.where(is_hit, ranked.abs(), 0)
    return np.cumsum(gains / (gains.sum() or 1) - ~is_hit / (~is_hit).sum())


def _join(genes: Iterable[str]) -> str:
    return SEPARATOR.join(sorted(genes))


def _table(rows: Sequence[tuple], columns: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(dict(columns))
