"""The page of the `regulators` analysis, with the files from which it is loaded again."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from scintime_bench.analysis.gene_ranking import count_top
from scintime_bench.report.analysis_page import Download, Page, Section, frame_table
from scintime_bench.report.escape import file_stems
from scintime_bench.report.figures.canvas import Picture, house_style
from scintime_bench.report.figures.enrichment import FDR_LEVEL, draw_enrichment
from scintime_bench.report.regulators import overview, pathways, trends
from scintime_bench.report.tables.formats import to_csv
from scintime_bench.report.wording import counted, listed
from scintime_bench.workflows.regulators.analyse import RegulatorFindings
from scintime_bench.workflows.regulators.data import Prepared
from scintime_bench.workflows.regulators.pathways import tested_genes
from scintime_bench.workflows.regulators.settings import RegulatorSettings

TRENDS_FILE = "data/trends.npz"
TABLE_FILE = "data/{name}.parquet"
N_FEATURED, N_WITH_EDGES = 8, 3
N_LINES = 20
N_NAMED = 5
N_SETS_PER_CLUSTER = 2
LOW_OVERLAP = 0.5
NOT_CAUSAL = (
    "A high rank says that a gene's edges change, and not that it drives the change: on "
    "simulations, planted master regulators rank little better than chance."
)
SCORE_NAMES = {
    "mahalanobis": "Mahalanobis distance in the embedding of their {} slopes",
    "norm": "norm of their {} slopes",
}


def build_page(
    prepared: Prepared,
    findings: RegulatorFindings,
    settings: RegulatorSettings,
    params: Mapping[str, Any],
    *,
    with_figures: bool,
) -> Page:
    """Lay out the findings. `params` are the method's."""

    def draw(function: Callable[..., Picture | None], *data: Any, **options: Any) -> Picture | None:
        with house_style():
            return function(*data, **options) if with_figures else None

    sections = [
        _ranking(findings, settings, draw),
        *([_pathways(findings, settings, draw)] if "gsea" in findings.tables else []),
        _trends(findings, settings, draw),
        _data(prepared, findings, settings, params, draw),
    ]
    dataset = prepared.dataset
    return Page(
        title=f"Master regulators in {dataset.name}",
        subtitle=f"scInTime on {len(dataset.genes):,} genes and {len(dataset.cells):,} cells, "
        f"ordered by {prepared.ordering}.",
        sections=sections,
        findings=_findings(findings, settings),
        caveats=[NOT_CAUSAL, *_instability(findings), *findings.caveats],
    )


def _findings(findings: RegulatorFindings, settings: RegulatorSettings) -> list[str]:
    genes, metrics = findings.tables["genes"], findings.metrics
    score = SCORE_NAMES[settings.score].format(settings.profile)
    sentences = [f"{listed(genes['gene'].head(N_NAMED))} rank first, by the {score}."]
    if "seed_spearman" in metrics:
        sentences.append(
            f"Two seeds share {metrics['seed_top_overlap']:.0%} of their top "
            f"{count_top(len(genes)):,} genes on average, and their rankings have a Spearman "
            f"correlation of {metrics['seed_spearman']:.2f}."
        )
    if (table := findings.tables.get("gsea")) is not None:
        found = table[(table["fdr"] <= FDR_LEVEL) & (table["es"] > 0)]["gene_set"]
        first = f" First is {found.iloc[0]}." if len(found) else ""
        sentences.append(
            f"GSEA puts {len(found):,} of {counted(len(table), 'gene set')} at the top of the "
            f"ranking, at an FDR of {FDR_LEVEL}.{first}"
        )
    return sentences


def _instability(findings: RegulatorFindings) -> list[str]:
    if findings.metrics.get("seed_top_overlap", 1) >= LOW_OVERLAP:
        return []
    return [
        "Most of the top genes change with the seed. Trust only those whose worst rank is good, "
        "or use score=norm, which has no seed."
    ]


def _ranking(
    findings: RegulatorFindings, settings: RegulatorSettings, draw: Callable[..., Any]
) -> Section:
    genes = findings.tables["genes"]
    caption = "The genes whose edges change most unusually come first."
    if "top_share" in genes:
        caption += (
            f" top_share is the share of {settings.n_seeds} seeds that put it in the top "
            f"{count_top(len(genes)):,}."
        )
    shown = [name for name in genes.columns if name not in ("x", "y")]
    table = frame_table(
        genes, stem="genes", title="Ranked genes", caption=caption, max_lines=N_LINES, shown=shown
    )
    return Section(
        "Ranking",
        [
            table,
            draw(overview.embedding_figure, genes, method=settings.embedding, score=settings.score),
            draw(overview.stability_figure, genes, n_seeds=settings.n_seeds),
        ],
    )


def _pathways(
    findings: RegulatorFindings, settings: RegulatorSettings, draw: Callable[..., Any]
) -> Section:
    along, within = findings.tables["gsea"], findings.tables["cluster_enrichment"]
    ranked = tested_genes(findings.tables["genes"], settings).set_index("gene")[settings.score]
    # One cluster's overlapping sets would fill the lines that are shown.
    is_later = within.groupby("cluster").cumcount() >= N_SETS_PER_CLUSTER
    return Section(
        "Gene sets",
        [
            f"Sets are tested against the {len(ranked):,} ranked genes, not the genome. Both "
            "tests take genes to be independent, so sets that are merely co-expressed pass too.",
            frame_table(
                along,
                stem="gsea",
                title="GSEA of the ranking",
                caption="Sets at the top of the ranking come first.",
                max_lines=N_LINES,
                shown=list(along.columns[:-1]),
            ),
            draw(pathways.gsea_figure, along, ranked, findings.members),
            draw(pathways.leading_edge_figure, along, findings.trends),
            frame_table(
                pd.concat([within[~is_later], within[is_later]]),
                stem="cluster-enrichment",
                title="Gene sets in clusters",
                caption="Hypergeometric tests, with the FDR controlled within each cluster. The "
                f"best {N_SETS_PER_CLUSTER} sets of each cluster come before all others.",
                max_lines=N_LINES,
                shown=list(within.columns[:-1]),
            ),
            draw(
                draw_enrichment,
                within.drop_duplicates("cluster"),
                stem="cluster-enrichment",
                title="The best gene set of each cluster",
                group="cluster",
            ),
        ],
    )


def _trends(
    findings: RegulatorFindings, settings: RegulatorSettings, draw: Callable[..., Any]
) -> Section:
    own = findings.trends
    asked = list(dict.fromkeys(str(own.genes[own.position(gene)]) for gene in settings.genes))
    featured = asked or findings.tables["genes"]["gene"].head(N_FEATURED).tolist()
    stems = file_stems(asked or featured[:N_WITH_EDGES])
    edges = pd.concat({gene: own.top_regulators(gene) for gene in featured}, names=["gene", None])
    return Section(
        "Along pseudotime",
        [
            draw(trends.expression_figure, own, featured),
            *(draw(trends.edge_figure, own, gene, stem=f"edges-{stems[gene]}") for gene in stems),
            draw(trends.regulator_graph, own, featured),
            Download(
                "tables/top-regulators.csv",
                to_csv(edges.reset_index(level="gene")),
                "These genes' regulators, with their weights in each window.",
            ),
            "For any other gene: scintime-bench regulators THIS_FOLDER --gene NAME",
        ],
    )


def _data(
    prepared: Prepared,
    findings: RegulatorFindings,
    settings: RegulatorSettings,
    params: Mapping[str, Any],
    draw: Callable[..., Any],
) -> Section:
    dataset, tables = prepared.dataset, findings.tables
    filters = listed(f"{key}={value}" for key, value in prepared.filters.items())
    scale = "Pearson residuals" if dataset.is_counts else "z-scores"
    return Section(
        "Data and method",
        [
            f"Of {prepared.n_read[0]:,} cells and {prepared.n_read[1]:,} genes, "
            f"{len(dataset.cells):,} and {len(dataset.genes):,} were used, with "
            f"{filters or 'no filter'}. In each of {len(tables['windows'])} windows, every gene's "
            f"{scale} were regressed on {params['n_components']} principal components of the "
            "other regulators, and each edge was given its slope over the windows. The genes' "
            f"{settings.profile} slopes were reduced to at most {settings.svd_rank} dimensions, "
            f"embedded by {overview.AXIS_NAMES[settings.embedding]} and clustered by k-means "
            "(Xu et al., Genes 13:371, 2022).",
            draw(overview.cells_figure, tables["cells"], tables["windows"]),
            Download("tables/cells.csv", to_csv(tables["cells"]), "Each cell's pseudotime."),
            Download("tables/windows.csv", to_csv(tables["windows"]), "Each window's span."),
            Download(TRENDS_FILE, findings.trends.to_bytes(), "Every gene's top regulators."),
            *(
                Download(TABLE_FILE.format(name=name), table.to_parquet(index=False))
                for name, table in tables.items()
            ),
        ],
    )
