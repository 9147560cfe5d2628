"""Fit the points of scaling.py: exponents for the docs, and the curves behind users' estimates."""

import math

import numpy as np
import pandas as pd
from docs_page import figure, markdown_table
from scaling_cases import CASES, MULTIPLIERS
from scipy.optimize import nnls

from scintime_bench.engine.estimate import CURVES

# Below this, a time is mostly overhead and says nothing of growth.
LEAST_S, LEAST_GB = 0.05, 0.05

# A term is the powers of the numbers of cells, regulators and genes.
ENTRIES, PAIRS, PRODUCT = (1, 0, 1), (0, 1, 1), (1, 1, 1)
ALL_PAIRS, ALL_PRODUCT = (0, 0, 2), (1, 0, 2)
TIME_TERMS = {
    "random": [ENTRIES, PAIRS],
    "variance": [ENTRIES, PAIRS],
    "ppcor": [ENTRIES, ALL_PAIRS, ALL_PRODUCT],
    "pidc": [ENTRIES, ALL_PAIRS, ALL_PRODUCT],
    "sincerities": [ENTRIES, PAIRS, ALL_PRODUCT],
    "scode": [ENTRIES, PAIRS, (1, 0, 0)],
    "jump3": [ENTRIES, (2, 0, 1), PRODUCT],
    "genie3": [(1, 0.5, 1)],
    "onidsc search": [ENTRIES],
}
USUAL_TERMS = [ENTRIES, PAIRS, PRODUCT]
NEED_ALL_PAIRS = ("ppcor", "pidc", "sincerities")


def exponent(points: pd.DataFrame, along: str, *, value: str = "cpu_time_s") -> str:
    """Return the power of `along`, from the costliest pair of points that differ only in it."""
    others = ["storage", "cells" if along == "genes" else "genes"]
    points = points.sort_values(along)
    growth = np.log(points[[value, along]].clip(lower=1e-6))
    steps = growth.groupby([points[name] for name in others]).diff().dropna()
    steps = steps[points.loc[steps.index, value] >= LEAST_S]
    if steps.empty:
        return ""
    step = steps.loc[points.loc[steps.index].sort_values([along, value]).index[-1]]
    return f"{max(step[value] / step[along], 0):.1f}"


def format_table(points: pd.DataFrame) -> str:
    rows = []
    for name, case in CASES.items():
        own = points[points["case"] == name]
        timed = own.dropna(subset="cpu_time_s")
        if timed.empty:
            continue
        by_size = timed.set_index(["genes", "cells", "storage"])
        cells = [
            " / ".join(_seconds(by_size, (*size, storage)) for storage in ("dense", "sparse"))
            for size in [(1_000, 500), (10_000, 500), (1_000, 5_000), (1_000, 50_000)]
        ]
        cells[2:] = cells[2:] if case.uses_cells else ["", ""]
        powers = [exponent(timed, along) for along in ("genes", "cells")]
        top = timed.loc[timed["peak_gb"].idxmax()]
        size = f"{top.genes:,} x {top.cells:,}" if case.uses_cells else f"{top.genes:,}"
        peak = f"{top.peak_gb:.1f} at {size}" if top.peak_gb >= LEAST_GB else "under 0.1"
        rows.append([name, *cells, *powers, peak, f"{len(timed)} of {len(own)}"])
    header = ["Case", "1,000 x 500", "10,000 x 500", "1,000 x 5,000", "1,000 x 50,000"]
    header += ["Power of genes", "Power of cells", "Highest peak, GB", "Points timed"]
    return markdown_table(header, "lrrrrrrrr", rows)


def _seconds(by_size: pd.DataFrame, size: tuple[int, int, str]) -> str:
    if size not in by_size.index:
        return "-"
    point = by_size.loc[size]
    mark = "≈" if point["status"] == "sampled" else ""
    return mark + figure(float(f"{max(point['cpu_time_s'], 0.001):.2g}"))


def fit_terms(points: pd.DataFrame, values: np.ndarray, terms: list[tuple]) -> dict[tuple, float]:
    """Fit a constant and the terms, none negative, weighting towards relative error."""
    cells, genes = points[["cells", "genes"]].to_numpy(float).T
    design = np.column_stack([cells**a * genes ** (b + c) for a, b, c in [(0, 0, 0), *terms]])
    weights, norms = 1 / np.sqrt(values), design.max(axis=0)
    coefficients = nnls(design / norms * weights[:, None], values * weights)[0] / norms
    # The constant is start-up, which matters to no job that is worth an estimate.
    return {term: value for term, value in zip(terms, coefficients[1:], strict=True) if value}


def write_cost_curves(points: pd.DataFrame) -> None:
    """Rewrite the curves of the methods that have points, and keep the others."""
    table, rows = pd.read_table(CURVES, keep_default_na=False), []
    # The search fits up to 300 genes, so smaller grids say little of a large job.
    is_partial = (points["case"] == "onidsc search") & (points["genes"] < 300)
    for name, own in points[~is_partial].dropna(subset="cpu_time_s").groupby("case"):
        if (method := name.removesuffix(" search")) not in MULTIPLIERS:
            continue
        scaled = MULTIPLIERS.get(name, {})
        scale = math.prod(len(each) if isinstance(each, list) else each for each in scaled.values())
        unless = "" if name == method else "penalties"
        times = fit_terms(own, own["cpu_time_s"].to_numpy(), TIME_TERMS.get(name, USUAL_TERMS))
        for term, value in times.items():
            rows.append((method, "cpu_time_s", *term, value / scale, " ".join(scaled), unless))
        if name == method:
            pairs = ALL_PAIRS if method in NEED_ALL_PAIRS else PAIRS
            peaks = fit_terms(own, own["peak_gb"].to_numpy().clip(0.01) * 1e9, [ENTRIES, pairs])
            rows += [
                (method, "memory_bytes", *term, value, "", "") for term, value in peaks.items()
            ]
    fitted = pd.DataFrame(rows, columns=table.columns)
    parts = [table[~table["method"].isin(fitted["method"])], fitted]
    table = pd.concat([part for part in parts if len(part)]).sort_values("method", kind="stable")
    table.to_csv(CURVES, sep="\t", index=False, float_format="%.2g")
