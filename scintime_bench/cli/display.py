"""Show the package's log, and its progress as bars, on standard error."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

LINE_INTERVAL_S = 30
"""How often progress is written as a line, where there is no terminal to draw bars on."""


class _Display(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("left:"),
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            speed_estimate_period=24 * 3600,
        )
        self.tasks: dict[str, TaskID] = {}
        self.last_line_s = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            self._advance(*progress)
        elif record.levelno >= logging.INFO:
            prefix = "warning: " if record.levelno >= logging.WARNING else ""
            self._write(prefix + record.getMessage())

    def _write(self, line: str) -> None:
        self.bars.console.out(line, highlight=False)
        self.last_line_s = time.monotonic()

    def _advance(self, unit: str, n_done: int, n_total: int, title: str) -> None:
        if title:
            # A new row: the bars of a method that ended early must not stay.
            for stale in [other for other in self.tasks if other != unit]:
                self.bars.remove_task(self.tasks.pop(stale))
        if unit not in self.tasks:
            self.tasks[unit] = self.bars.add_task(unit, total=n_total)
        self.bars.update(
            self.tasks[unit], completed=n_done, total=n_total, description=title or unit
        )
        if n_done == n_total:
            self.bars.remove_task(self.tasks.pop(unit))
        if self.bars.console.is_terminal:
            (self.bars.start if self.tasks else self.bars.stop)()
        elif self.tasks and time.monotonic() - self.last_line_s > LINE_INTERVAL_S:
            task = self.bars.tasks[-1]
            left = task.time_remaining
            estimate = "" if left is None else f", {timedelta(seconds=left)} left"
            self._write(f"{task.description}: {task.completed:.0f} of {task.total:.0f}{estimate}")


@contextmanager
def show_logs() -> Iterator[None]:
    """Attach the display for the length of one command."""
    logger, display = logging.getLogger("scintime_bench"), _Display()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(display)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    try:
        yield
    finally:
        if display.bars.live.is_started:
            display.bars.stop()
        logger.removeHandler(display)
        logger.setLevel(level)
        logger.propagate = propagate
