"""Time one case at one size, in a forked process that a cap on CPU time ends."""

import math
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from measurement import peak_memory_gb
from scaling_cases import Case

import scintime_bench as sb
from scintime_bench.core import parallel

SAMPLE_S = 0.5


@dataclass
class LoopSample:
    """Stands in for the engine under `accumulate`, and ends each loop after `SAMPLE_S`."""

    spared_s: float = 0
    """What the pieces that were left out would have cost."""
    optional_s: float = 0
    """What the pieces after the first cost."""

    def map_pieces(self, function: Callable, items: Sequence) -> Iterator:
        start = time.process_time()
        for n_done, item in enumerate(items, start=1):
            yield function(item)
            if (spent_s := time.process_time() - start) > SAMPLE_S or n_done == len(items):
                self.spared_s += spent_s * (len(items) / n_done - 1)
                self.optional_s += spent_s * (1 - 1 / n_done)
                return

    def restore(self, totals: np.ndarray) -> int:
        # Zeros take no memory until they are written, as a whole loop would do. A network
        # of zeros would also be refused, and a single penalty can give one.
        totals += 1e-30
        return 0

    def update(self, totals: np.ndarray, n_done: int) -> None:
        pass


def measure_point(case: Case, dataset: sb.Dataset, *, cap_s: float) -> dict[str, float | str]:
    """Return `cpu_time_s`, `peak_gb` above the input, `least_s` to measure it, and a `status`."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        process = context.Process(target=_prepare, args=(case, dataset, folder, cap_s, sender))
        process.start()
        sender.close()
        try:
            return receiver.recv()
        except EOFError:
            return {"status": "stopped"}
        finally:
            process.join()


def _prepare(case: Case, dataset: sb.Dataset, folder: str, cap_s: float, pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(cap_s), math.ceil(cap_s)))
    os.chdir(folder)
    work = case.prepare(dataset, Path(folder))
    # A second fork starts the peak of memory afresh.
    process = multiprocessing.get_context("fork").Process(target=_time, args=(work, pipe))
    process.start()
    process.join()


def _time(work: Callable[[], object], pipe: Connection) -> None:
    sample, before_gb = LoopSample(), peak_memory_gb()
    parallel.map_pieces.set(sample.map_pieces)
    parallel.next_checkpoint.set(lambda: sample)
    # The parts of an item repeat work and cannot be joined from a sample, so items stay whole.
    parallel.Division.__bool__ = lambda division: False
    try:
        work()
    except Exception as error:
        pipe.send({"status": f"failed: {error!r}"[:200]})
        return
    # A verb's jobs run in a worker, which counts once it has ended.
    times = os.times()
    spent_s = time.process_time() + times.children_user + times.children_system
    pipe.send(
        {
            "status": "sampled" if sample.spared_s else "whole",
            "cpu_time_s": spent_s + sample.spared_s,
            "least_s": spent_s - sample.optional_s,
            "peak_gb": peak_memory_gb() - before_gb,
        }
    )
