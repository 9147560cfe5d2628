"""Lay a cohort analysis out as a page."""

from collections.abc import Iterator, Mapping

import pandas as pd
import pyarrow as pa

from scintime_bench.data.edges import as_network
from scintime_bench.data.formats.graphml import write_graphml
from scintime_bench.report.analysis_page import Download, Page, Section, frame_table
from scintime_bench.report.cohort.findings import caveats, findings
from scintime_bench.report.cohort.relation_figures import (
    comparison_figure,
    counts_figure,
    overlap_figure,
)
from scintime_bench.report.cohort.subset_figures import order_figure, search_figure
from scintime_bench.report.escape import file_stems
from scintime_bench.report.figures.canvas import Picture, house_style
from scintime_bench.report.figures.enrichment import draw_enrichment
from scintime_bench.report.figures.graph import graph_figure
from scintime_bench.report.tables.table import Table
from scintime_bench.report.wording import counted, listed
from scintime_bench.workflows.cohort.across import PATHWAY_SIZES, genes_of
from scintime_bench.workflows.cohort.analyse import CohortTables

N_SHOWN = 50
TABLES = {
    "summary": (
        "Consensus by cell type",
        "The relations that any case has (unfiltered), the number of cases that must have one "
        "(threshold), the genes and relations that remain, and the relations that would remain if "
        "each case's targets were shuffled (by chance).",
    ),
    "consensus": (
        "Consensus relations",
        "Case-only ones were measured in half of the controls or more, but found in none. The CSV "
        "file names the cases.",
    ),
    "genes": (
        "Consensus genes",
        "Case-only ones were measured in half of the controls or more, but in no relation.",
    ),
    "counts": ("Cases with each relation", "In the order of the heat map."),
    "overlaps": ("Overlaps", "What is in exactly these members, and in no other."),
    "comparison": (
        "Tested relations",
        "A positive score means more common in cases. The FDR is over all cell types.",
    ),
    "pathways": ("Pathways", "The FDR is within one cell type and network."),
    "skipped": ("Skipped subsets", "They count in no threshold and no test."),
    "subsets": (
        "Subsets",
        "The marker level is the mean of the cells' summed marker genes. The CSV file adds the "
        "modes of each penalty search.",
    ),
}
CSV_ONLY = {"consensus": ["cases"], "subsets": ["best_mode", "one_se_mode"]}


def cohort_page(tables: CohortTables, *, draw: bool = True) -> Page:
    """Return the page, whose figures may be left out."""
    stems = file_stems(tables.summary["cell_type"])
    with house_style():
        sections = [
            Section("Groups", list(_groups(tables, stems, draw))),
            Section("Consensus", list(_consensus(tables, stems, draw))),
            Section("Across cell types", list(_across(tables, draw))),
            Section("Pathways", list(_pathways(tables, draw))),
            Section("Subsets", list(_subsets(tables, stems, draw))),
        ]
    patients = counted(tables.subsets["patient"].nunique(), "patient")
    subtitle = f"ONIDsc networks of {patients}, by cell type."
    return Page(
        f"Patient networks in {tables.name}", subtitle, sections, findings(tables), caveats(tables)
    )


Items = Iterator[str | Table | Picture | Download | None]


def _groups(tables: CohortTables, stems: Mapping[str, str], draw: bool) -> Items:
    if tables.comparison.empty:
        yield "No relation was tested."
        return
    given = ", marker level, depth and number of cells" if tables.settings.adjust else ""
    yield (
        "Within a cell type, groups are compared on the lag settings that every subset can fit. A "
        "patient counts only where both genes were measured. The test allows for each subset's "
        f"number of relations{given}. A p-value is the larger of an exact test's and that of "
        f"{tables.settings.n_permutations:,} permutations of the patients."
    )
    yield comparison_figure(tables.comparison, fdr=tables.settings.fdr) if draw else None
    yield _table("comparison", tables.comparison)
    for name, found in tables.significant.groupby("cell_type"):
        edges, stem = found.assign(weight=found["score"]), f"differences-{stems[str(name)]}"
        if draw:
            yield graph_figure(
                edges,
                stem=stem,
                title=f"Differences in {name}",
                caption=f"The relations with an FDR of {tables.settings.fdr:g} or less.",
                signed=True,
                sign_names=("more in cases", "more in controls"),
            )
        yield _graphml(edges, stem, f"{name}, weighted by the score.")


def _consensus(tables: CohortTables, stems: Mapping[str, str], draw: bool) -> Items:
    yield _table("summary", tables.summary)
    for name, kept in tables.consensus.groupby("cell_type"):
        edges, stem = kept.assign(weight=kept["n_cases"]), f"consensus-{stems[str(name)]}"
        case_only = edges[edges["case_only"]]
        marked = genes_of(case_only)
        caption = "A wider arrow is in more cases."
        caption += " Genes in yellow have a relation that no control has." if marked else ""
        if draw:
            title = f"Consensus of {name}"
            yield graph_figure(edges, stem=stem, title=title, caption=caption, marked=marked)
        yield _graphml(edges, stem, f"{name}, weighted by the number of cases.")
        if marked:
            yield _graphml(case_only, f"case-only-{stems[str(name)]}", "Those in no control.")
    yield _table("consensus", tables.consensus)
    yield _table("genes", tables.genes)


def _across(tables: CohortTables, draw: bool) -> Items:
    if draw:
        yield counts_figure(tables.counts)
        for between in ("cell types", "lineages"):
            yield overlap_figure(tables.overlaps, between=between)
    yield _table("counts", tables.counts.add_prefix("n_cases: ").reset_index())
    yield _table("overlaps", tables.overlaps.assign(members=tables.overlaps["members"].map(listed)))


def _pathways(tables: CohortTables, draw: bool) -> Items:
    if tables.pathways is None:
        yield "No gene sets were given. Name a GMT file with --gene-sets."
        return
    if tables.pathways.empty:
        yield "No network has a gene in a set that holds {} to {} of the tested genes.".format(
            *PATHWAY_SIZES
        )
        return
    yield "Each network's genes are tested against those that could have been in it."
    for network, found in tables.pathways.groupby("network", sort=False) if draw else ():
        stem, title = f"pathways-{str(network).replace(' ', '-')}", f"Pathways: {network}"
        yield draw_enrichment(found, stem=stem, title=title, group="cell_type")
    yield _table("pathways", tables.pathways)


def _subsets(tables: CohortTables, stems: Mapping[str, str], draw: bool) -> Items:
    if tables.ordering == "markers":
        yield f"Cells are ordered by their summed log expression of {listed(tables.markers)}."
    else:
        yield f"Each subset's cells are ordered by pseudotime={tables.ordering}."
    yield _table("skipped", tables.skipped) if len(tables.skipped) else "No subset was skipped."
    yield _table("subsets", tables.subsets.drop(columns="reason"))
    if not draw:
        return
    yield search_figure(tables.search) if tables.search else "The penalty was set, not searched."
    for name, stem in stems.items():
        own = {key: cells for key, cells in tables.embeddings.items() if key.cell_type.name == name}
        yield order_figure(own, stem=stem, cell_type=name)


def _table(stem: str, data: pd.DataFrame) -> Table:
    title, caption = TABLES[stem]
    shown = [name for name in data.columns if name not in CSV_ONLY.get(stem, ())]
    return frame_table(
        data, stem=stem, title=title, caption=caption, max_lines=N_SHOWN, shown=shown
    )


def _graphml(edges: pd.DataFrame, stem: str, description: str) -> Download:
    stream = pa.BufferOutputStream()
    write_graphml(as_network(edges[["regulator", "target", "weight"]]), stream)
    content = stream.getvalue().to_pybytes()
    return Download(f"networks/{stem}.graphml", content, f"For Cytoscape. {description}")
