"""SCODE's reference networks among transcription factors (Matsumoto et al., 2017)."""

from dataclasses import replace

import pandas as pd

from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.data.catalogue import resolve_file
from scintime_bench.data.edges import as_gold_standard


def build(*, file: str) -> GoldStandard:
    """Read a reference, whose rows have the target first.

    It covers under half of a dataset's genes and says nothing of the rest, so it judges only its
    own regulators x the genes that it names.
    """
    edges = pd.read_table(
        resolve_file(file), names=["target", "regulator"], usecols=[0, 1], na_filter=False
    )
    genes = sorted({*edges["regulator"], *edges["target"]})
    pairs = pd.MultiIndex.from_product(
        [edges["regulator"].unique(), genes], names=["regulator", "target"]
    )
    is_true = pairs.isin(pd.MultiIndex.from_frame(edges[["regulator", "target"]]))
    labelled = pairs.to_frame(index=False).assign(weight=is_true.astype(int))
    return replace(as_gold_standard(labelled, name="scode_reference"), source=file)
