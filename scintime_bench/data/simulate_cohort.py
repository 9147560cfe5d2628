"""Simulate patients whose cells lie along an interferon response, with planted delayed edges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.data.simulate import check_range, numbered

ORDER_GENES = ("IFNA1", "IFNA2", "IFNB1", "IFNG", "IFNL1", "IFNL2", "ISG15", "ISG20")
TYPE_MARKERS = {
    "CD4 T": ("CD3D", "CD4"),
    "Monocytes": ("CD14", "LYZ"),
    "Memory B": ("MS4A1", "CD27"),
}
HOUSEKEEPING = ("ACTB", "B2M")
"""They share most of the library, so that scaling by it does not tie other genes together."""
DELAY = 0.12
"""By which a target trails its regulator, on a response that runs from 0 to 1."""
WAVE_LENGTH = 0.035
"""The distance along the response over which a gene's level is correlated."""
N_WAVES = 40
PATIENT_SPREAD = 0.3
"""The standard deviation, between patients, of log interferon level and of log depth."""


@dataclass(frozen=True, eq=False)
class CohortSimulation:
    """A cohort, and the truth that the analysis must not see."""

    dataset: Dataset
    """Counts, with the metadata columns `patient`, `group` and `cell_type`."""
    edges: pd.DataFrame
    """`cell_type, regulator, target, sign, case_only`."""


def simulate_cohort(
    *,
    n_cases: int = 10,
    n_controls: int = 10,
    n_cell_types: int = 2,
    n_cells: int = 200,
    n_genes: int = 40,
    n_shared_edges: int = 6,
    n_case_edges: int = 6,
    case_interferon: float = 1.0,
    control_interferon: float = 1.0,
    case_depth: float = 1.0,
    control_depth: float = 1.0,
    noise: float = 0.2,
    seed: int = 0,
) -> CohortSimulation:
    """Plant edges in all patients and others in cases alone, and sequence. See docs/simulator.md.

    `n_cells` is for each patient and cell type. `n_genes` leaves out the named marker genes.
    """
    for name, value, lowest, highest in (
        ("n_cases", n_cases, 1, np.inf),
        ("n_controls", n_controls, 0, np.inf),
        ("n_cell_types", n_cell_types, 1, len(TYPE_MARKERS)),
        ("n_cells", n_cells, 2, np.inf),
        ("n_shared_edges", n_shared_edges, 0, np.inf),
        ("n_case_edges", n_case_edges, 0, np.inf),
        ("n_genes", n_genes, max(2, 2 * (n_shared_edges + n_case_edges)), np.inf),
        ("case_interferon", case_interferon, 0.01, 10),
        ("control_interferon", control_interferon, 0.01, 10),
        ("case_depth", case_depth, 0.001, 100),
        ("control_depth", control_depth, 0.001, 100),
        ("noise", noise, 0, 2),
        ("seed", seed, 0, np.inf),
    ):
        check_range(name, value, lowest, highest)
    truth_rng, *rngs = np.random.default_rng(seed).spawn(1 + n_cases + n_controls)
    names, types = numbered("gene", n_genes), list(TYPE_MARKERS)[:n_cell_types]
    edges = _plant(n_genes, n_shared_edges, n_case_edges, types, truth_rng)
    means, trends = 20 * truth_rng.lognormal(0, 0.5, n_genes), truth_rng.normal(0, 0.5, n_genes)
    markers = [gene for cell_type in types for gene in TYPE_MARKERS[cell_type]]

    blocks, labels = [], []
    for index, (patient, rng) in enumerate(zip(numbered("patient", len(rngs)), rngs, strict=True)):
        is_case = index < n_cases
        own = (case_interferon, case_depth) if is_case else (control_interferon, control_depth)
        interferon, depth = own * rng.lognormal(0, PATIENT_SPREAD, 2)
        for cell_type in types:
            response = rng.random(n_cells) ** (1 / interferon)
            active = edges[(edges["cell_type"] == cell_type) & (is_case | ~edges["case_only"])]
            waves = _waves(response, n_genes + len(markers) + 1, active, rng)
            waves += rng.normal(0, noise, waves.shape)
            marker_means = [20 * (gene in TYPE_MARKERS[cell_type]) for gene in markers]
            share = 1 / (1 + np.exp(2 * waves[:, -1:]))
            levels = np.column_stack(
                [
                    means * np.exp(waves[:, :n_genes] + np.outer(response - 0.5, trends)),
                    np.tile(np.expm1(6 * response)[:, np.newaxis], len(ORDER_GENES)),
                    marker_means * np.exp(waves[:, n_genes:-1]),
                    300 * (n_genes + 100) * np.hstack([share, 1 - share]),
                ]
            )
            blocks.append(rng.poisson(levels * depth * rng.lognormal(0, 0.3, (n_cells, 1))))
            labels += [(patient, "case" if is_case else "control", cell_type)] * n_cells

    cells = numbered("cell", len(labels))
    dataset = Dataset(
        "simulated_cohort",
        np.concatenate(blocks, dtype=np.int32),
        cells,
        pd.Index([*names, *ORDER_GENES, *markers, *HOUSEKEEPING]),
        is_counts=True,
        metadata=pd.DataFrame(labels, index=cells, columns=["patient", "group", "cell_type"]),
    )
    ends = {end: names[edges[end].to_numpy()] for end in ("regulator", "target")}
    return CohortSimulation(dataset, edges.assign(**ends))


def _plant(
    n_genes: int, n_shared: int, n_case: int, types: list[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Pair genes off, by position. Of several cell types, each lacks another part of the edges."""
    numbers = np.arange(n_shared + n_case)
    regulators, targets = rng.permutation(n_genes)[: 2 * len(numbers)].reshape(2, -1)
    edges = pd.DataFrame({"regulator": regulators, "target": targets}).assign(
        sign=rng.choice([-1, 1], len(numbers)), case_only=numbers >= n_shared
    )
    lacking = numbers % (len(types) + 1) - 1 if len(types) > 1 else np.full(len(numbers), -1)
    by_type = {name: edges[lacking != index] for index, name in enumerate(types)}
    return pd.concat(by_type, names=["cell_type"]).reset_index(level=0).reset_index(drop=True)


def _waves(
    response: np.ndarray, n_genes: int, edges: pd.DataFrame, rng: np.random.Generator
) -> np.ndarray:
    """Return cells x genes log levels: random curves of the response, with variance 1.

    A target has its regulator's curve, delayed. So a gene alone looks the same with or without
    its edge, and only the pair tells cases from controls.
    """
    frequencies = rng.normal(0, 1 / WAVE_LENGTH, (N_WAVES, n_genes))
    phases = rng.uniform(0, 2 * np.pi, (N_WAVES, n_genes))
    regulators, targets = edges["regulator"].to_numpy(), edges["target"].to_numpy()
    frequencies[:, targets] = frequencies[:, regulators]
    turned = np.pi * (edges["sign"].to_numpy() < 0)
    phases[:, targets] = phases[:, regulators] - DELAY * frequencies[:, regulators] + turned
    levels = np.zeros((len(response), n_genes))
    for frequency, phase in zip(frequencies, phases, strict=True):
        levels += np.cos(np.outer(response, frequency) + phase)
    return levels * np.sqrt(2 / N_WAVES)
