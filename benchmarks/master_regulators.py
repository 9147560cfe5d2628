"""Measure how high each way of ranking genes puts the simulator's planted master regulators.

    python benchmarks/master_regulators.py [--genes 100] [--cells 600] [--simulations 10]

All settings are the defaults, with no quality control. SINGE takes most of the time, and
--without-singe leaves it out. Its influence is the sum of a gene's outgoing scores. The trend test
is an F-test of log expression for a cubic in pseudotime. PHATE is measured if it is installed.
"""

import argparse
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

import scintime_bench as sb
from scintime_bench.analysis.embedding import embed, mahalanobis, reduce_profiles
from scintime_bench.analysis.gene_ranking import gene_profiles, slope_norms
from scintime_bench.data.selection.statistics import trend_p_values
from scintime_bench.workflows.regulators.settings import RegulatorSettings

TOP_SHARE = 0.1


def score_genes(dataset: sb.Dataset, *, with_singe: bool) -> dict[str, np.ndarray]:
    """Return each variant's scores, in the order of the simulator's genes, which is by name."""
    settings, scores = RegulatorSettings(), {}
    slopes = sb.infer("scintime", dataset).weights
    for profile in ("incoming", "outgoing"):
        profiles = gene_profiles(slopes, profile)
        features = reduce_profiles(profiles, rank=settings.svd_rank)
        for method in ("tsne", "phate") if find_spec("phate") else ("tsne",):
            points = embed(features, 0, method=method, perplexity=settings.perplexity)
            scores[f"`profile={profile} embedding={method}`"] = mahalanobis(points)
        scores[f"`profile={profile} score=norm`"] = slope_norms(profiles)
    if with_singe:
        scores["SINGE's influence"] = np.abs(sb.infer("singe", dataset).weights).sum(axis=1)
    scores["Trend test"] = -trend_p_values(dataset, np.arange(len(dataset.cells)))
    return scores


def measure(n_genes: int, n_cells: int, n_simulations: int, *, with_singe: bool) -> pd.DataFrame:
    """Return a line for each simulation and variant."""
    lines = []
    for seed in range(n_simulations):
        simulation = sb.simulate(n_genes=n_genes, n_cells=n_cells, seed=seed)
        is_master = simulation.dataset.genes.isin(simulation.master_regulators)
        for variant, scores in score_genes(simulation.dataset, with_singe=with_singe).items():
            is_top = stats.rankdata(-scores) <= TOP_SHARE * n_genes
            lines.append((variant, roc_auc_score(is_master, scores), is_top[is_master].mean()))
    return pd.DataFrame(lines, columns=["variant", "auroc", "in_top"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--genes", type=int, default=100)
    parser.add_argument("--cells", type=int, default=600)
    parser.add_argument("--simulations", type=int, default=10)
    parser.add_argument("--without-singe", action="store_true")
    arguments = parser.parse_args()
    lines = measure(
        arguments.genes,
        arguments.cells,
        arguments.simulations,
        with_singe=not arguments.without_singe,
    )
    print("| Ranking | AUROC (95% interval) | Masters in the top tenth | Against chance |")
    print("|---|---|--:|---|")
    for variant, own in lines.groupby("variant", sort=False):
        mean = own["auroc"].mean()
        margin = stats.t.ppf(0.975, len(own) - 1) * own["auroc"].sem()
        low, high = mean - margin, mean + margin
        verdict = "better" if low > 0.5 else "worse" if high < 0.5 else "no different"
        print(
            f"| {variant} | {mean:.2f} ({low:.2f} to {high:.2f}) | {own['in_top'].mean():.0%} "
            f"| {verdict} |"
        )


if __name__ == "__main__":
    main()
