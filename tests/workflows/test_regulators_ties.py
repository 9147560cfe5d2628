import numpy as np
import pytest

from scintime_bench.algorithms.windows import sliding_windows
from scintime_bench.workflows.regulators.trends import tie_caveats


@pytest.mark.parametrize(
    ("tie", "window_size", "is_warned"), [(200, None, True), (5, None, False), (200, 200, False)]
)
def test_only_large_ties_that_a_window_splits_get_a_caveat(tie, window_size, is_warned):
    times = np.arange(600) // tie
    windows = sliding_windows(times, n_windows=3, window_size=window_size)
    assert bool(tie_caveats(times, windows)) == is_warned
