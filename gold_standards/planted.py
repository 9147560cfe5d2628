"""The network that the simulator planted in a dataset."""

from scintime_bench.core.errors import InputError
from scintime_bench.core.gold_standard import GoldStandard


def build(planted: GoldStandard | None) -> GoldStandard:
    """Return the simulator's truth, which judges every ordered pair."""
    if planted is None:
        raise InputError(
            "Only a simulated dataset has a planted network. Choose another gold_standard."
        )
    return planted
