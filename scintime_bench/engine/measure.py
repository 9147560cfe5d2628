"""Measure what a method costs, in a process that runs nothing else."""

import os
import platform
import resource
import sys
import time
from contextlib import ExitStack
from typing import Any

import numpy as np

from scintime_bench.core.method import Cost


class Clock(ExitStack):
    """Counts time, apart from what numba spends compiling or loading code. Use it in `with`."""

    def __init__(self, n_threads: int) -> None:
        super().__init__()
        self.n_threads = n_threads
        """The most that the job has had, those of a cluster included."""
        self._compiler: Any = None
        if "numba" in sys.modules:
            from numba.core.event import TimingListener, install_listener

            listener = install_listener("numba:compiler_lock", TimingListener())
            self._compiler = self.enter_context(listener)
        self._start_s = _now_s()

    def read(self) -> np.ndarray:
        """Return the seconds of wall time and of CPU time so far."""
        compile_s = self._compiler.duration if self._compiler and self._compiler.done else 0
        return np.maximum(_now_s() - self._start_s - compile_s, 0)

    def add(self, *, runtime_s: float = 0, cpu_time_s: float = 0) -> None:
        """Count work that an earlier attempt, or another machine, did for the job."""
        self._start_s -= (runtime_s, cpu_time_s)

    def cost(self) -> Cost:
        runtime_s, cpu_time_s = self.read().tolist()
        peak = max(
            resource.getrusage(who).ru_maxrss
            for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        # macOS counts bytes, and Linux kibibytes.
        peak_memory_mb = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Cost(runtime_s, cpu_time_s, peak_memory_mb, self.n_threads, platform.node())


def _now_s() -> np.ndarray:
    times = os.times()
    cpu_time_s = time.process_time() + times.children_user + times.children_system
    return np.array([time.perf_counter(), cpu_time_s])
