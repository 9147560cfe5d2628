"""Watch and end all the processes below this one."""

import ctypes
import signal
import sys
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Stay the ancestor of a process whose parent has gone, such as a daemon. Linux only."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants() -> None:
    """Kill whatever is left, and wait until it has gone."""
    # Twice, for what was started during the first pass.
    for _ in range(2):
        if not (left := psutil.Process().children(recursive=True)):
            return
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=5)


def descendants_exceed(memory_gb: float, *, root: int | None = None) -> bool:
    """Tell whether they, or else process `root` and its own, hold more memory than this."""
    top = psutil.Process(root)
    processes = top.children(recursive=True) + ([top] if root else [])
    resident = shared_out = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= memory_gb * 1e9 or len(processes) == 1:
        return resident > memory_gb * 1e9
    # Forked processes share pages. Counting each page once is slower, so it comes second.
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            shared_out += getattr(memory, "pss", memory.uss)
    return shared_out > memory_gb * 1e9


def explain_exit(status: int) -> str:
    """Say why a method's process ended. A negative `status` is a signal."""
    if status >= 0:
        return f"The method ended its process, with exit code {status}."
    hint = ", which usually means that memory ran out" if status == -signal.SIGKILL else ""
    return f"The method was killed by {signal.Signals(-status).name}{hint}."
