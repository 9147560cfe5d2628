"""Measure what a method costs, in a process that runs nothing else."""

import os
import platform
import resource
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from scintime_bench.core.method import Cost
from scintime_bench.core.network import Network


def measure(infer: Callable[[], Network], *, n_threads: int) -> tuple[Network, Cost]:
    """Run `infer`, leaving the time that numba spends compiling or loading code out of the cost."""
    compile_times_s: list[float] = []
    cpu_before_s, wall_before_s = _cpu_time_s(), time.perf_counter()
    with _compile_timer(compile_times_s.append):
        network = infer()
    compile_s = sum(compile_times_s)
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return network, Cost(
        runtime_s=time.perf_counter() - wall_before_s - compile_s,
        cpu_time_s=max(_cpu_time_s() - cpu_before_s - compile_s, 0),
        # macOS counts bytes, and Linux kibibytes.
        peak_memory_mb=peak * (1 if sys.platform == "darwin" else 1024) / 1e6,
        n_threads=n_threads,
        host=platform.node(),
    )


def _cpu_time_s() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _compile_timer(record: Callable[[float], None]) -> AbstractContextManager[object]:
    if "numba" not in sys.modules:
        return nullcontext()
    from numba.core.event import install_timer

    return install_timer("numba:compiler_lock", record)
