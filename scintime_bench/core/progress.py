"""Progress travels as log records, so that it crosses processes and only the CLI draws it."""

import logging

logger = logging.getLogger("scintime_bench.progress")


def report_progress(unit: str, n_done: int, n_total: int, *, title: str = "") -> None:
    """Log that `n_done` of `n_total` pieces of work are finished, and that `title` is next."""
    progress = (unit, n_done, n_total, title)
    logger.debug("%d of %d %s", n_done, n_total, unit, extra={"progress": progress})
