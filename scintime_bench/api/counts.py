"""Give an analysis the raw counts that a scanpy user keeps in a layer, beside a scaled `X`."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scintime_bench.api.loading import is_name
from scintime_bench.config.overrides import key_of
from scintime_bench.core.dataset import Dataset
from scintime_bench.data.assemble import make_dataset

logger = logging.getLogger(__name__)

KEY = "dataset.layer"
COUNT_LAYERS = ("counts", "count", "raw_counts")


def with_counts(
    data: Any, overrides: Sequence[str], settings: Mapping[str, Any], *, metadata: Any = None
) -> tuple[tuple[str, ...], dict[str, Any]]:
    """Return the overrides and the settings, to which `dataset` is added with its layer chosen."""
    written = [text for text in overrides if key_of(text) == KEY]
    given = dict(settings)
    if not written and KEY not in given:
        found = [name for name in _layers(data) if str(name).lower() in COUNT_LAYERS]
        if found:
            logger.info("Using the layer %r. %s=null takes the main matrix.", found[0], KEY)
            given[KEY] = found[0]
    if is_name(data) or isinstance(data, Dataset):
        return tuple(overrides), given | {"dataset": data}
    # Data in memory are checked before the settings are composed, so their layer is chosen here.
    layer = written[-1].partition("=")[2].strip("'\"") if written else given.pop(KEY, None)
    dataset = make_dataset(data, layer=None if layer == "null" else layer, metadata=metadata)
    return tuple(text for text in overrides if text not in written), given | {"dataset": dataset}


def _layers(data: Any) -> Iterable[str]:
    if not is_name(data):
        return list(getattr(data, "layers", ()))
    import h5py

    if not (Path(data).is_file() and h5py.is_hdf5(data)):
        return ()
    try:
        with h5py.File(data, "r") as file:
            return list(file.get("layers", ()))
    except OSError:
        # The reader says what is wrong with the file.
        return ()
