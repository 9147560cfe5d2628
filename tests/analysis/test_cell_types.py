import runpy
from pathlib import Path

import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.analysis.cell_types import DEFAULT_PANEL, guess_lineage, type_cells
from scintime_bench.workflows.cohort.panel import read_panel

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "cohort_public.py"
TYPES_OF_GENES = {
    "CD3D IL7R": ["CD4 T"],
    "CD3D IL7R CD8A": [],
    "CD3E CD8B GZMB": ["CD8 Tc1"],
    "CD3E CD8B GATA3": ["CD8 Tc2"],
    "CD3E CD8B GZMB GATA3": [],
    "CD14 LYZ": ["Monocytes"],
    "CD14 LYZ CD3D CD4": ["CD4 T"],
    "FCGR3A LYZ FCGR3B S100A8": ["Low-density granulocytes"],
    "MS4A1 CD27": ["Memory B"],
    "MS4A1 CD27 CD3E CD8B GZMB": ["CD8 Tc1"],
    "SDC1 MZB1": ["Plasma cells"],
}


@pytest.mark.parametrize("spell", [str.upper, str.capitalize])
def test_the_panel_follows_the_papers_rules_of_precedence(spell):
    cells = {genes: dict.fromkeys(map(spell, genes.split()), 1) for genes in TYPES_OF_GENES}
    counts = pd.DataFrame.from_dict(cells, orient="index").fillna(0)
    typed = type_cells(sb.make_dataset(counts), read_panel(DEFAULT_PANEL))
    assert {cell: list(has.index[has]) for cell, has in typed.iterrows()} == TYPES_OF_GENES


def test_scaled_values_cannot_be_typed():
    scaled = pd.DataFrame({"CD14": [-1.5, 0.5, 1], "LYZ": [0.2, -1, 0.8]}, index=list("abc"))
    with pytest.raises(sb.InputError, match="scaled values"):
        type_cells(sb.make_dataset(scaled), read_panel(DEFAULT_PANEL))


def test_lineages_are_read_from_whole_words():
    names = ["CD14+ Monocytes", "pDC", "naive B cells", "T_CD8", "Platelets"]
    assert list(map(guess_lineage, names)) == ["innate", "innate", "B", "T", "Platelets"]


def test_most_cells_that_the_panel_types_have_that_label_from_the_authors(derived):
    table = runpy.run_path(SCRIPT)["compare_types"](derived / "pbmc4k_half.h5ad")
    assert (table["precision"].dropna() > 0.6).all()
    assert (table.loc[["CD4 T", "Monocytes"], "recall"] > 0.6).all()
    assert table.loc["Low-density granulocytes", "n_cells"] < 10
