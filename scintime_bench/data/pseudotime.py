"""Ways to order cells. Each gives cells x branches, and its keywords are `pseudotime.*` settings.

Every command imports this module, so an ordering imports heavy libraries only when it is called.
"""

from collections.abc import Callable

import pandas as pd

from scintime_bench.data.orderings.ccat import ccat
from scintime_bench.data.orderings.ddrtree import ddrtree
from scintime_bench.data.orderings.diffusion import dpt
from scintime_bench.data.orderings.given import given, reversed_given, shuffled
from scintime_bench.data.orderings.markers import markers
from scintime_bench.data.orderings.principal_tree import principal_tree
from scintime_bench.data.orderings.time_points import time_points

ORDERINGS: dict[str, Callable[..., pd.DataFrame]] = {
    "given": given,
    "markers": markers,
    "ddrtree": ddrtree,
    "principal_tree": principal_tree,
    "dpt": dpt,
    "ccat": ccat,
    "time_points": time_points,
    "shuffled": shuffled,
    "reversed": reversed_given,
}


def default_ordering(preferred: str, *, has_markers: bool) -> str:
    """Name the ordering that a method gets when the user chooses none."""
    return "given" if preferred == "markers" and not has_markers else preferred
