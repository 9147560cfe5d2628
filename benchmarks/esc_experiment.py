"""Time the ONIDsc paper's experiment on the ESC data, by the wall, on every core.

Usage: uv run python benchmarks/esc_experiment.py

The results folder is new, so every network is inferred, scored, logged and reported. The data are
on disk and the kernels compiled, as after any earlier run.
"""

import tempfile
from collections.abc import Iterator

from measurement import Measurement
from start_up import time_command

import scintime_bench as sb

OVERRIDES = ["experiment=onidsc_paper", "dataset=esc_endoderm"]
WARM_UP = {
    "onidsc": {"replicates": 1},
    "singe": {"replicates": 1},
    "genie3": {"n_trees": 1},
    "jump3": {"n_trees": 1},
    "sincerities": {},
    "scintime": {},
}


def measure() -> Iterator[Measurement]:
    dataset = sb.load_dataset("esc_endoderm")
    sb.load_gold_standard("escape", dataset)
    for method, params in WARM_UP.items():
        sb.infer(method, dataset, **params)
    with tempfile.TemporaryDirectory() as folder:
        seconds = time_command(["run", *OVERRIDES], folder)
    yield Measurement(
        work=f"`run {' '.join(OVERRIDES)}`",
        ours=seconds,
        limit=180,
        note="empty cache; kernels already compiled",
    )


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
