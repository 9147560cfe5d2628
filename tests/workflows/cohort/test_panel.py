import pytest

from scintime_bench.analysis.cell_types import Rule
from scintime_bench.core.errors import InputError
from scintime_bench.workflows.cohort.panel import read_panel

RULES = [
    Rule("CD4 T", "T", (("CD3D", "CD3E"), ("CD4",)), ("CD8A",), ()),
    Rule("Monocytes", "innate", (("CD14",),), (), ("CD4 T",)),
]


@pytest.mark.parametrize(
    "text",
    [
        "cell_type,present,absent,yields_to\nCD4 T,CD3D|CD3E CD4,CD8A,\nMonocytes,CD14,,CD4 T\n",
        "\ufeffMy panel;;;\r\n\r\nCell type;Present;Absent;Yields to\r\n"
        "CD4 T;CD3D | CD3E, CD4;CD8A;NA\r\nMonocytes;CD14;-;CD4 T\r\n;;;\r\n",
        "present\tcell_type\tsource\tyields_to\tabsent\n"
        "CD3D|CD3E CD4\tCD4 T\tbook\t\tCD8A\nCD14\tMonocytes\t\tCD4 T\t\n",
    ],
)
def test_a_panel_is_read_as_people_save_it(write, text):
    assert read_panel(write("panel.csv", text)) == RULES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type,genes\nB,CD19\n", "needs a header with the columns cell_type and present"),
        ("cell_type,present\n", "no cell types"),
        ("cell_type,present,absnet\nB,CD19,CD3D\n", "Did you mean 'absent'"),
        ("cell_type,present\nB,CD19\nB,CD27\n", r"row 3.*'B' is there twice"),
        ("cell_type,present,absent\nB,,CD3D\n", r"row 2.*'B' has no markers"),
        ("cell_type,present,yields_to\nB,CD19,T\n", "'T' is not another type"),
    ],
)
def test_a_bad_panel_says_what_is_wrong(write, text, message):
    with pytest.raises(InputError, match=message):
        read_panel(write("panel.csv", text))
