"""Save a network for other programs."""

from os import PathLike
from pathlib import Path

import pandas as pd

from scintime_bench.core.network import Network
from scintime_bench.data.edges import as_network
from scintime_bench.data.write import write_edges


def write_network(network: Network | pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a network as `.tsv`, `.csv`, `.graphml` or BEELINE's `rankedEdges.csv`, by its name."""
    write_edges(as_network(network), Path(path))
