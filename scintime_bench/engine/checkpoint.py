"""Save the totals of a method's long loop now and then, so that a killed job resumes."""

import itertools
import logging
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from scintime_bench.engine.archive import read_archive, write_archive
from scintime_bench.engine.measure import Clock
from scintime_bench.engine.store import PROGRESS_FILES

logger = logging.getLogger(__name__)

SHORTEST_INTERVAL_S = 0.5
LARGEST_SHARE_OF_TIME = 0.03
"""Of a job's time, the most that goes into saving."""


class SavedTotals:
    """The totals of the first items of one loop, with the time that they took."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self.clock = clock
        self._start_s = clock.read()
        self._due_s = time.monotonic() + SHORTEST_INTERVAL_S

    def restore(self, totals: np.ndarray) -> int:
        if (saved := read_archive(self.path)) is None:
            return 0
        header, arrays = saved
        if "places" in arrays:
            totals[...] = 0
            totals[tuple(arrays["places"])] = arrays["values"]
        else:
            totals[...] = arrays["values"]
        self.clock.add(runtime_s=header["runtime_s"], cpu_time_s=header["cpu_time_s"])
        logger.info("Resuming after %d finished pieces of an earlier attempt.", header["n_done"])
        return header["n_done"]

    def update(self, totals: np.ndarray, n_done: int) -> None:
        if (started_s := time.monotonic()) < self._due_s:
            return
        arrays = {"values": totals}
        if np.count_nonzero(totals) < totals.size / 8:
            places = np.nonzero(totals)
            arrays = {"places": np.array(places), "values": totals[places]}
        runtime_s, cpu_time_s = (self.clock.read() - self._start_s).tolist()
        header = {"n_done": n_done, "runtime_s": runtime_s, "cpu_time_s": cpu_time_s}
        try:
            write_archive(self.path, header, arrays, scratch=self.path.parent)
        except OSError as error:
            # The disk may have room again by the time that the job ends.
            logger.debug("Cannot save the job's progress: %r", error)
        pause_s = (time.monotonic() - started_s) / LARGEST_SHARE_OF_TIME
        self._due_s = time.monotonic() + max(pause_s, SHORTEST_INTERVAL_S)


def checkpoints(folder: Path, clock: Clock) -> Callable[[], SavedTotals]:
    """Return a function that gives a file to each of a job's loops, which always come in order."""
    numbers = itertools.count()
    return lambda: SavedTotals(folder / f"{next(numbers)}.npz", clock)


def earlier_runtime_s(folder: Path) -> float:
    """Return the time that went into the progress saved in a job's folder."""
    saved = (read_archive(path, header_only=True) for path in folder.glob(PROGRESS_FILES))
    return sum(one[0]["runtime_s"] for one in saved if one)
