"""The graph of nearest cells on which scanpy computes UMAP and diffusion maps."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import numpy as np
from threadpoolctl import threadpool_limits

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.data.orderings.features import MIN_CELLS, principal_components

if TYPE_CHECKING:
    from anndata import AnnData


@contextmanager
def neighbour_graph(
    dataset: Dataset,
    *,
    n_components: int,
    n_neighbours: int,
    metric: Literal["cosine", "euclidean"],
) -> Iterator[tuple["AnnData", np.ndarray]]:
    """Give the graph of the distinct cells' principal components, and each cell's row in it.

    The block runs on one thread. More would change the rounding, and so cached networks' keys.
    """
    require(n_components >= 2, f"n_components={n_components} must be 2 or more.")
    require(n_neighbours >= 3, f"n_neighbours={n_neighbours} must be 3 or more.")
    import scanpy
    from anndata import AnnData
    from sklearn.neighbors import KNeighborsTransformer

    with threadpool_limits(1):
        components = principal_components(dataset, n_components)
        # A crowd of identical cells would have no neighbours but each other.
        _, firsts, rows = np.unique(
            components.round(8), axis=0, return_index=True, return_inverse=True
        )
        if len(firsts) < MIN_CELLS:
            raise UnsuitableDataError(
                f"A graph needs {MIN_CELLS} cells that differ, but {dataset.name!r} has "
                f"{len(firsts)}. Choose another pseudotime."
            )
        graph = AnnData(components[firsts])
        n_neighbours = min(n_neighbours, graph.n_obs - 1)
        # An exact search repeats, and spares the long compilation of the approximate one.
        search = KNeighborsTransformer(n_neighbors=n_neighbours - 1, metric=metric)
        # n_pcs=0 takes the matrix as it is. The kernel stays UMAP's, as the Gaussian one of
        # scanpy 1.11 comes out asymmetric and depends on the order of the cells.
        scanpy.pp.neighbors(graph, n_neighbours, n_pcs=0, transformer=search)
        yield graph, rows.ravel()
