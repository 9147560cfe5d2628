"""Diffusion pseudotime, through scanpy."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import require
from scintime_bench.data.orderings.neighbours import neighbour_graph
from scintime_bench.data.orderings.root import best_root, start_cells

if TYPE_CHECKING:
    from anndata import AnnData

logger = logging.getLogger(__name__)

_MAX_ROOT_CANDIDATES = 50


def dpt(
    dataset: Dataset,
    *,
    root_markers: Sequence[str] = (),
    root_label: str | None = None,
    root_column: str | None = None,
    root_cell: str | None = None,
    n_components: int = 50,
    n_neighbours: int = 15,
    n_diffusion_components: int = 10,
) -> pd.DataFrame:
    """Order cells by diffusion distance from a root cell; NaN for cells that it cannot reach."""
    require(
        n_diffusion_components >= 3,
        f"n_diffusion_components={n_diffusion_components} must be 3 or more.",
    )
    is_start = start_cells(dataset, root_markers, root_label, root_column, root_cell)
    with neighbour_graph(
        dataset, n_components=n_components, n_neighbours=n_neighbours, metric="euclidean"
    ) as (graph, rows):
        is_start = np.bincount(rows, is_start) > 0
        reached = _connected_to(is_start, graph)
        times = np.full(len(reached), np.nan)
        times[reached] = _diffuse(graph[reached].copy(), is_start[reached], n_diffusion_components)
    times = times[rows]
    if n_unreached := np.isnan(times).sum():
        logger.warning(
            "%d of the %d cells of %s are not connected to the root, and get no pseudotime. "
            "Raise pseudotime.n_neighbours to join them.",
            n_unreached,
            len(times),
            dataset.name,
        )
    return pd.DataFrame({"pseudotime": times}, index=dataset.cells)


def _connected_to(is_start: np.ndarray, graph: "AnnData") -> np.ndarray:
    """Mark the connected part of the graph that holds the most start cells."""
    from scipy.sparse.csgraph import connected_components

    _, parts = connected_components(graph.obsp["connectivities"] > 0)
    return parts == np.bincount(parts[is_start]).argmax()


def _diffuse(graph: "AnnData", is_start: np.ndarray, n_diffusion_components: int) -> np.ndarray:
    import scanpy

    n_kept = min(n_diffusion_components, graph.n_obs - 1)
    scanpy.tl.diffmap(graph, n_comps=n_kept)

    def times_from(root: int) -> np.ndarray:
        graph.uns["iroot"] = root
        scanpy.tl.dpt(graph, n_dcs=n_kept)
        return graph.obs["dpt_pseudotime"].to_numpy(np.float64)

    candidates = np.flatnonzero(is_start)
    step = -(-len(candidates) // _MAX_ROOT_CANDIDATES)
    times = np.array([times_from(root) for root in candidates[::step]])
    return times[0 if is_start.all() else best_root(times, is_start)]
