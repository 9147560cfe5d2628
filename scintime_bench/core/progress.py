"""Progress travels as log records, so that it crosses processes and only the CLI draws it."""

import logging

logger = logging.getLogger("scintime_bench.progress")


def report_progress(unit: str, n_done: int, n_total: int) -> None:
    """Log that `n_done` of `n_total` pieces of work are finished."""
    logger.debug("%d of %d %s", n_done, n_total, unit, extra={"progress": (unit, n_done, n_total)})
