import subprocess
import sys
from pathlib import Path

import pytest

from scintime_bench import conf
from scintime_bench.data.pseudotime import ORDERINGS, default_ordering


def test_every_ordering_has_a_config_and_only_the_control_follows_the_seed():
    files = {path.stem: path for path in Path(conf.__file__).parent.glob("pseudotime/*.yaml")}
    assert files.keys() == {"default", *ORDERINGS}
    assert [name for name, path in files.items() if "${seed}" in path.read_text()] == ["shuffled"]


def test_listing_the_orderings_loads_no_heavy_library():
    code = "import sys, scintime_bench.data.pseudotime; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"anndata", "numba", "scanpy", "scipy.stats", "sklearn", "umap"}.isdisjoint(loaded)


@pytest.mark.parametrize(("has_markers", "expected"), [(True, "markers"), (False, "given")])
def test_markers_are_the_default_only_where_there_are_some(has_markers, expected):
    assert default_ordering("markers", has_markers=has_markers) == expected
