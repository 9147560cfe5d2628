"""The sources of the catalogue's datasets, each in its authors' own layout."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from scintime_bench.core.errors import require
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.annotated import Annotated
from scintime_bench.data.beeline import BEELINE_FILES
from scintime_bench.data.catalogue import encoding_of, public_files, resolve_file
from scintime_bench.data.edges import as_gold_standard, read_gold_standard
from scintime_bench.data.matlab import read_singe_files
from scintime_bench.data.read import read_expression
from scintime_bench.data.read_cells import read_pseudotime
from scintime_bench.data.sources import Parts

logger = logging.getLogger(__name__)

_RUN = re.compile(r"_(\d+)_(\d+)(?:_(\d+))?/" + re.escape(BEELINE_FILES["expression"]))


def from_beeline_model(
    encoding: str, *, folder: str, replicate: int = 0, n_cells: int = 2000, dropout_level: int = 0
) -> Parts:
    """Read one of BEELINE's simulations of a model, and the model's network."""
    model = folder.rpartition("/")[2]
    hashes = {
        (int(found[1]), int(found[3] or 0), int(found[2])): file.sha256
        for file in public_files(folder)
        if (found := _RUN.search(file.name))
    }
    require(hashes, f"{folder} is not the folder of one of BEELINE's models in the catalogue.")
    key = (n_cells, dropout_level, replicate)
    require(
        key in hashes,
        f"BEELINE's {model} has no replicate={replicate} with n_cells={n_cells} and "
        f"dropout_level={dropout_level}. It has {_describe_runs(sorted(hashes))}.",
    )
    if (first := min(other for other in hashes if hashes[other] == hashes[key])) != key:
        logger.warning(
            "Replicate %d of BEELINE's %s repeats replicate %d, so it adds no evidence.",
            replicate,
            model,
            first[2],
        )
    run = f"{folder}/{beeline_run_name(model, n_cells, replicate, dropout_level)}"
    files = {role: f"{run}/{name}" for role, name in BEELINE_FILES.items()}
    truth = read_gold_standard(resolve_file(files["gold_standard"]), complete=True)
    return Parts(
        read_expression(resolve_file(files["expression"])),
        read_pseudotime(resolve_file(files["pseudotime"])),
        planted=replace(truth, source=files["gold_standard"]),
    )


def beeline_run_name(model: str, n_cells: int, replicate: int, dropout_level: int) -> str:
    """Return what BEELINE calls a simulation, in its folders and in its tables."""
    return f"{model}_{n_cells}_{replicate}" + (f"_{dropout_level}" if dropout_level else "")


def _describe_runs(runs: list[tuple[int, int, int]]) -> str:
    replicates: dict[str, list[str]] = {}
    for n_cells, level, replicate in runs:
        replicates.setdefault(f"n_cells={n_cells} dropout_level={level}", []).append(str(replicate))
    return "; ".join(f"{kind} replicate={','.join(found)}" for kind, found in replicates.items())


def from_scode_files(encoding: str, *, expression: str, genes: str, times: str) -> Parts:
    """Read SCODE's files, which have no headers.

    The columns of `times` are collection time and pseudotime, or cell type, pseudotime and time.
    """
    names = resolve_file(genes).read_text(encoding_of(genes, encoding)).split()
    matrix = np.loadtxt(resolve_file(expression), delimiter="\t").T
    cells = pd.read_table(resolve_file(times), header=None)
    cells.index = _numbered("cell", len(cells))
    pseudotime = cells.pop(1).to_frame("pseudotime")
    cells.columns = pd.Index(["cell_type", "time"][-cells.shape[1] :])
    return Parts(Annotated(matrix, cells, pd.DataFrame(index=names)), pseudotime)


def from_dyngen_files(encoding: str, *, expression: str, genes: str, network: str) -> Parts:
    """Read a dyngen simulation saved for SINGE, and its network as R's `write.table` left it."""
    table = pd.read_csv(resolve_file(network), sep=" ", index_col=0)
    edges = table[["from", "to", "effect"]].set_axis(["regulator", "target", "sign"], axis=1)
    parts = read_singe_files(resolve_file(expression), resolve_file(genes))
    return Parts(*parts, planted=_planted(edges.reset_index(drop=True), network))


def from_sergio_files(encoding: str, *, expression: str, network: str) -> Parts:
    """Read a SERGIO simulation. Its genes are numbers from 0, and its header holds cell types."""
    table = pd.read_csv(resolve_file(expression), header=None)
    cell_types, matrix = table.iloc[0, 1:].to_numpy(np.int64), table.iloc[1:, 1:].to_numpy().T
    cells = pd.DataFrame({"cell_type": cell_types}, index=_numbered("cell", len(matrix)))
    genes = _numbered("gene", matrix.shape[1])
    regulators, targets = np.loadtxt(resolve_file(network), delimiter=",", dtype=np.intp).T
    edges = pd.DataFrame({"regulator": genes[regulators], "target": genes[targets]})
    data = Annotated(matrix, cells, pd.DataFrame(index=genes))
    return Parts(data, planted=_planted(edges, network))


def _planted(edges: pd.DataFrame, source: str) -> GoldStandard:
    return replace(as_gold_standard(edges, name="planted", complete=True), source=source)


def _numbered(kind: str, count: int) -> pd.Index:
    """Make names, from 0, that sort in file order."""
    return pd.Index([f"{kind}_{number:0{len(str(count - 1))}}" for number in range(count)])


PUBLIC_SOURCES: dict[str, Callable[..., Parts]] = {
    "beeline_model": from_beeline_model,
    "dyngen_files": from_dyngen_files,
    "scode_files": from_scode_files,
    "sergio_files": from_sergio_files,
}
