"""`experiment=beeline` and its script, against the tables of BEELINE's authors."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "beeline_tables.py"


def test_pidc_has_the_authors_scores_at_each_dropout_level(public_data, cli, write, results):
    ran = cli(
        "run experiment=beeline dataset=beeline_mcad dataset.replicate=0 method=pidc "
        "controls=[] n_threads=1 --json"
    )
    assert ran.code == 0, ran.err
    command = [sys.executable, SCRIPT, write("rows.json", ran.out)]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    method, model, n, *metrics, n_same, _ = table.splitlines()[2].strip("| ").split(" | ")
    assert (method, model, n, n_same) == ("pidc", "mCAD", "3", "3")
    assert [len(set(cell.split(" / "))) for cell in metrics] == [1, 1, 1]
