"""PIDC: the information about a gene that one other gene alone carries."""

import logging

import pandas as pd

from scintime_bench.algorithms.bayesian_blocks import discretise
from scintime_bench.algorithms.information import context_scores, unique_contributions
from scintime_bench.core.errors import UnsuitableDataError, quote_some
from scintime_bench.core.network import Network

CITATION = "Chan, Stumpf and Babtie, Cell Systems 5:251 (2017)"

logger = logging.getLogger("scintime_bench.methods.pidc")


def infer(expression: pd.DataFrame) -> Network:
    """Return unsigned, symmetric weights, from 0 to 2 unless a gene's gamma fit fails."""
    genes = expression.columns
    if len(genes) < 3:
        raise UnsuitableDataError(f"PIDC needs 3 genes that vary, but there are {len(genes)}.")
    bins = discretise(expression.to_numpy())
    if bins.any(axis=1).sum() < 2:
        raise UnsuitableDataError(
            f"PIDC needs 2 genes whose values fall into several bins, but {len(expression):,} "
            "cells did not give that. Use more cells."
        )
    weights, failed = context_scores(unique_contributions(bins))
    if failed.any():
        logger.warning(
            "PIDC could not fit a gamma distribution for %s. As in the original, their edges get "
            "z-scores, which are on another scale.",
            quote_some(genes[failed]),
        )
    return Network(weights, genes, genes, extras={"n_failed_fits": int(failed.sum())})
