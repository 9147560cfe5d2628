"""Regulator importances from trees that switch a target's promoter on and off over time (Jump3)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from scintime_bench.algorithms.jump3_model import decay_rate, target_model
from scintime_bench.algorithms.jump3_ranges import Predictors, sort_predictors
from scintime_bench.algorithms.jump3_tree import grow_tree, make_workspace
from scintime_bench.algorithms.seeds import gene_seed
from scintime_bench.algorithms.totals import set_column
from scintime_bench.core.errors import UnsuitableDataError, require
from scintime_bench.core.parallel import accumulate


def jump_tree_importances(
    expression: np.ndarray,
    genes: Sequence[str],
    regulators: np.ndarray,
    *,
    n_trees: int,
    max_candidates: int | None,
    intrinsic_variance: float,
    observation_variance: float,
    first_wins: bool,
    seed: int,
) -> np.ndarray:
    """Return regulators x genes shares of the likelihood gained, averaged over each target's trees.

    `expression` is cells x genes in time order, and the cells are taken as evenly spaced.
    `regulators` holds column positions. A tree with no split counts as zeros. Regulators that split
    a leaf alike are equally likely to get the credit, unless `first_wins`.
    """
    require(n_trees >= 1, f"n_trees={n_trees} must be 1 or more.")
    require(
        max_candidates is None or max_candidates >= 1,
        f"max_candidates={max_candidates} must be 1 or more, or null for all regulators.",
    )
    require(
        0 <= intrinsic_variance < np.inf,
        f"intrinsic_variance={intrinsic_variance} must be finite, and 0 or more.",
    )
    require(
        0 < observation_variance < np.inf,
        f"observation_variance={observation_variance} must be finite, and above 0.",
    )
    _check_data(expression, genes)
    fit = partial(
        _fit_target,
        sort_predictors(expression[:, regulators]),
        regulators,
        n_trees=n_trees,
        max_candidates=max_candidates or len(regulators),
        intrinsic_variance=intrinsic_variance,
        observation_variance=observation_variance,
        first_wins=first_wins,
    )
    # Seeded by name, so that a target's trees depend on neither its position nor its thread.
    targets = [
        (expression[:, position], position, gene_seed(seed, gene))
        for position, gene in enumerate(genes)
    ]
    importances = np.zeros((len(regulators), len(genes)))
    return accumulate(fit, targets, importances, set_column, unit="targets")


def _check_data(expression: np.ndarray, genes: Sequence[str]) -> None:
    if len(expression) < 3:
        raise UnsuitableDataError(f"Jump3 needs 3 or more cells, but has {len(expression)}.")
    lowest = expression.min(axis=0)
    if lowest.min() < 0:
        raise UnsuitableDataError(
            f"Jump3 needs expression of 0 or more, but {genes[lowest.argmin()]!r} falls to "
            f"{lowest.min():g}. Give counts or log(1 + x) values, not centred or scaled ones."
        )


def _fit_target(
    predictors: Predictors,
    regulators: np.ndarray,
    target: tuple[np.ndarray, int, int],
    *,
    n_trees: int,
    max_candidates: int,
    intrinsic_variance: float,
    observation_variance: float,
    first_wins: bool,
) -> np.ndarray:
    values, position, seed = target
    importances = np.zeros(len(regulators))
    others, decay = np.flatnonzero(regulators != position), decay_rate(values)
    if decay == 0 or len(others) == 0:
        return importances
    model = target_model(
        values,
        decay=decay,
        intrinsic_variance=intrinsic_variance,
        observation_variance=observation_variance,
    )
    n_candidates = min(max_candidates, len(others))
    work = make_workspace(len(values), len(others), n_candidates)
    rng = np.random.default_rng(seed)
    for counter in rng.integers(2**64, size=n_trees, dtype=np.uint64):
        order = rng.permutation(others)
        gains = grow_tree(model, predictors, order, n_candidates, first_wins, counter, work)
        if gains.any():
            importances += gains / gains.sum()
    return importances / n_trees
