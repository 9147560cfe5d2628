import numpy as np
import pandas as pd
import pytest

from scintime_bench import InputError, make_dataset
from scintime_bench.data.read_cells import read_metadata


@pytest.mark.parametrize(
    "text",
    [
        "cell,day,drug\nc1,0.5,none\nNA,,NA\nc3,2,RA\n",
        'Samples\n\n"day";"drug"\r\n"c1";0,5; none\r\n"NA";NA;\r\n"c3";2;RA\r\n',
    ],
)
def test_metadata_keeps_labels_as_text_and_reads_numbers(write, text):
    metadata = read_metadata(write("cells.csv", text))
    assert metadata.index.tolist() == ["c1", "NA", "c3"]
    np.testing.assert_equal(metadata["day"].to_numpy(), [0.5, np.nan, 2])
    assert metadata["drug"].fillna("missing").tolist() == ["none", "missing", "RA"]


def test_two_columns_with_one_name_are_refused(write):
    with pytest.raises(InputError, match="two columns named 'day'"):
        read_metadata(write("cells.csv", "cell,day,day\nc1,1,2\nc2,3,4\n"))


@pytest.mark.parametrize(
    "text",
    [
        "total,type,barcode\n5,stem,a\n7,endo,b\n",
        ",cell,type,total\n0,a,stem,5\n1,b,endo,7\n",
        "cell,type,total\na,stem,5\nb,endo,7\nTotal,,12\n",
    ],
)
def test_cell_names_are_found_by_their_heading_and_a_row_of_sums_is_left_out(write, text):
    expected = {"type": {"a": "stem", "b": "endo"}, "total": {"a": 5, "b": 7}}
    assert read_metadata(write("m.csv", text)).to_dict() == expected


def test_ids_that_spell_one_number_stay_apart_and_times_stay_numbers(write):
    text = "cell;id;day\na;1,1;1,0\nb;1,10;1,00\nc;nan;2\n"
    metadata = read_metadata(write("m.csv", text))
    assert metadata["id"].dropna().tolist() == ["1.1", "1.10"]
    assert metadata["day"].tolist() == [1, 1, 2]
    counts = pd.DataFrame(np.arange(6).reshape(3, 2), metadata.index, ["g0", "g1"])
    times = make_dataset(counts, metadata=metadata, pseudotime="id").pseudotime
    np.testing.assert_equal(times["id"].to_numpy(), [1.1, 1.1, np.nan])
