"""Time what a sweep costs beyond its methods, and follow its memory.

    python benchmarks/sweep_overhead.py [N_ROWS]

Every row is a job of its own, through the command line at its defaults. The clock covers
start-up, a process for each job, the cache, scoring with its nulls, MLflow and the report.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from measurement import Measurement

ADAPTER = """
def infer(expression, seed):
    return expression.sample(frac=0.5, random_state=seed).corr().fillna(0)
"""


def measure(n_rows: int = 1000) -> Iterator[Measurement]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "methods").mkdir()
        (folder / "methods" / "resampled.py").write_text(ADAPTER)
        command = [sys.executable, "-m", "scintime_bench", "run", "--json", "controls=[]"]
        command += ["method=random,resampled", f"seed=range({n_rows // 2})"]
        memory_mb = {}
        started_s = time.perf_counter()
        with (folder / "rows.json").open("w") as output:
            sweep = psutil.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
            while sweep.poll() is None:
                n_done = len(list(folder.glob("results/artifacts/*")))
                memory_mb.setdefault(10 * n_done // n_rows, sweep.memory_info().rss / 1e6)
                time.sleep(0.5)
        elapsed_s = time.perf_counter() - started_s
        rows = json.loads((folder / "rows.json").read_text())
    if [row["status"] for row in rows if not row["cached"]] != ["done"] * n_rows:
        raise SystemExit("Some rows of the sweep were not computed.")
    yield Measurement(
        work=f"A sweep of {n_rows:,} cheap jobs, beyond the methods",
        ours=(elapsed_s - sum(row["runtime_s"] for row in rows)) / n_rows,
        unit="s per row",
        limit=0.2,
        note=f"The driver holds {memory_mb[1]:.0f} MB after a tenth of the rows, "
        f"and {memory_mb[9]:.0f} MB after nine tenths",
    )


if __name__ == "__main__":
    print(*measure(*map(int, sys.argv[1:])))
