"""The scripts that write the speed page, and the curves behind the estimates."""

import importlib
import itertools
from pathlib import Path

import pandas as pd
import pytest

MODULE = """
from measurement import Measurement

def measure():
    yield Measurement(work="{work}", ours=2.0, peer="other", theirs=5.0, target={target})
"""


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module


def test_a_failed_module_keeps_its_rows_and_a_miss_is_marked(script, monkeypatch, tmp_path):
    speed, page = script("speed"), tmp_path / "page.md"
    monkeypatch.setattr(speed, "MODULES", ("met", "short", "absent"))
    page.write_text("Before\n<!-- speed -->\nstale\n<!-- end speed -->\nAfter\n")
    for name, target in (("met", 2), ("short", 3)):
        (tmp_path / f"{name}.py").write_text(MODULE.format(work=name, target=target))
    monkeypatch.syspath_prepend(tmp_path)
    assert speed.run_module("met", tmp_path)
    assert speed.run_module("short", tmp_path)
    (tmp_path / "met.py").write_text("raise SystemExit('The answers differ.')")
    assert not speed.run_module("met", tmp_path)
    speed.write_table(tmp_path, page)
    text = page.read_text()
    assert "| met | 2 s | other | 5 s | 2.5x | 2x |" in text
    assert "| short | 2 s | other | 5 s | 2.5x | **3x: missed** |" in text
    assert "Not measured: absent." in text
    assert "stale" not in text
    assert text.endswith("<!-- end speed -->\nAfter\n")


def test_a_planted_cost_gives_back_its_powers_and_coefficients(script):
    fits = script("scaling_fits")
    sizes = itertools.product((100, 1000, 10_000), (500, 5000, 50_000))
    points = pd.DataFrame(sizes, columns=["genes", "cells"]).assign(storage="dense")
    points["cpu_time_s"] = 0.1 + 3e-9 * points["cells"] * points["genes"] ** 2
    assert [fits.exponent(points, along) for along in ("genes", "cells")] == ["2.0", "1.0"]
    found = fits.fit_terms(points, points["cpu_time_s"].to_numpy(), fits.USUAL_TERMS)
    assert found[fits.PRODUCT] == pytest.approx(3e-9)
