"""Simulate single-cell counts along a trajectory, from a network that is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.kinetics import BRANCH_TIME, draw_signals, simulate_log_levels
from scintime_bench.data.planted_network import plant_network
from scintime_bench.data.sequencing import draw_counts


@dataclass(frozen=True, eq=False)
class Simulation:
    """A dataset, and the truth that a method must not see."""

    dataset: Dataset
    gold_standard: GoldStandard
    master_regulators: tuple[str, ...]
    """The genes that drive the trajectory and that no gene regulates, sorted by name."""


def simulate(
    *,
    n_genes: int = 30,
    n_cells: int = 600,
    n_branches: int = 1,
    n_master_regulators: int | None = None,
    mean_in_degree: float = 1.7,
    repressor_share: float = 0.4,
    noise: float = 0.4,
    mean_count: float = 20.0,
    library_spread: float = 0.3,
    dropout: float = 0.05,
    seed: int = 0,
) -> Simulation:
    """Plant a network, run its kinetics in each cell, and sequence it. See docs/simulator.md.

    The network depends only on the seed and on the settings that describe it, so one truth can
    be observed with more cells, more noise or more dropout.
    """
    for name, value, lowest, highest in (
        ("n_genes", n_genes, 2, np.inf),
        ("n_cells", n_cells, 2, np.inf),
        ("n_branches", n_branches, 1, min(n_genes - 1, n_cells // 2)),
        ("mean_in_degree", mean_in_degree, 1, 100),
        ("repressor_share", repressor_share, 0, 1),
        ("noise", noise, 0, 2),
        ("mean_count", mean_count, 0.001, 10_000),
        ("library_spread", library_spread, 0, 2),
        ("dropout", dropout, 0, 0.999),
        ("seed", seed, 0, np.inf),
    ):
        check_range(name, value, lowest, highest)
    n_masters = n_master_regulators
    if n_masters is None:
        n_masters = min(max(round(n_genes**0.5 / 2), n_branches + 1), n_genes - 1)
    check_range("n_master_regulators", n_masters, n_branches, n_genes - 1)

    network_rng, cell_rng, kinetics_rng, count_rng = np.random.default_rng(seed).spawn(4)
    network = plant_network(
        n_genes,
        n_masters,
        mean_in_degree=mean_in_degree,
        repressor_share=repressor_share,
        rng=network_rng,
    )
    # Genes are shuffled, and cells are drawn in no order, so that names reveal nothing.
    columns = network_rng.permutation(n_genes)
    times, fates = _draw_cells(n_cells, n_branches, cell_rng)
    signals = draw_signals(n_masters, fates, n_branches=n_branches, rng=kinetics_rng)
    counts = draw_counts(
        simulate_log_levels(network, signals, times, noise=noise, rng=kinetics_rng),
        columns,
        mean_count=mean_count,
        library_spread=library_spread,
        dropout=dropout,
        rng=count_rng,
    )

    genes, cells = numbered("gene", n_genes), numbered("cell", n_cells)
    pseudotime = _pseudotime(times, fates, n_branches).set_axis(cells)
    return Simulation(
        Dataset("simulated", counts, cells, genes, is_counts=True, pseudotime=pseudotime),
        _gold_standard(network, genes[columns]),
        tuple(sorted(genes[columns[:n_masters]])),
    )


def check_range(name: str, value: float, lowest: float, highest: float) -> None:
    """Refuse a setting that is out of its range."""
    allowed = f"{lowest} or more" if highest == np.inf else f"from {lowest} to {highest}"
    require(lowest <= value <= highest, f"The simulator's {name}={value} must be {allowed}.")


def _draw_cells(
    n_cells: int, n_branches: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's time and branch. Both are stratified, so that no branch is left empty."""
    ranks = rng.permutation(n_cells)
    return (ranks + rng.random(n_cells)) / n_cells, ranks % n_branches


def numbered(prefix: str, count: int) -> pd.Index:
    """Return names that sort in the order of their numbers."""
    return pd.Index([f"{prefix}_{number:0{len(str(count))}}" for number in range(1, count + 1)])


def _pseudotime(times: np.ndarray, fates: np.ndarray, n_branches: int) -> pd.DataFrame:
    names = numbered("branch", n_branches) if n_branches > 1 else ["pseudotime"]
    return pd.DataFrame(
        {
            name: np.where((times < BRANCH_TIME) | (fates == branch), times, np.nan)
            for branch, name in enumerate(names)
        }
    )


def _gold_standard(network: sparse.csc_array, names: pd.Index) -> GoldStandard:
    entries = network.tocoo()
    edges = pd.DataFrame(
        {
            "regulator": names[entries.row],
            "target": names[entries.col],
            "sign": np.sign(entries.data).astype(int),
        }
    ).sort_values(["regulator", "target"], ignore_index=True)
    return GoldStandard("planted", edges, complete=True, source="The simulator's planted network")
