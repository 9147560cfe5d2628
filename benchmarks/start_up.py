"""Time the verbs that should answer at once, from starting Python to its exit, by the wall.

Usage: uv run python benchmarks/start_up.py

Python keeps its bytecode, as it does in an installation.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measurement import Measurement
from scaling_data import make_network, make_truth

import scintime_bench as sb

N_RUNS, N_GENES = 5, 100
COMMANDS = {
    "`--help`": (["--help"], 0.3),
    "`list`": (["list"], 1),
    f"`score`, {N_GENES} genes": (["score", "edges.tsv", "truth.csv"], 1),
}


def time_command(arguments: list[str], folder: str) -> float:
    """Return the seconds that `scintime-bench` takes."""
    command, start = [sys.executable, "-m", "scintime_bench", *arguments], time.perf_counter()
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if process.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{process.stderr}")
    return time.perf_counter() - start


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        sb.write_network(make_network(N_GENES, "dense"), Path(folder, "edges.tsv"))
        make_truth(N_GENES).edges.to_csv(Path(folder, "truth.csv"), index=False)
        for work, (arguments, limit) in COMMANDS.items():
            seconds = median(time_command(arguments, folder) for _ in range(N_RUNS))
            yield Measurement(work=work, ours=seconds, limit=limit, note=f"median of {N_RUNS}")


if __name__ == "__main__":
    for row in measure():
        print(row, flush=True)
