"""Turn the relations of one cell type's subsets into its consensus, and its test of the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.analysis.consensus import (
    common_relations,
    fixed_threshold,
    look_up,
    tally,
    variable_threshold,
)
from scintime_bench.analysis.group_test import can_test, compare_groups, relabel
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Subset

Relations = Mapping[Subset, np.ndarray]
MIN_TESTED_COUNT, MIN_TESTED_SHARE = 3, 0.1
"""A rarer relation is not tested. The rule ignores the groups, so it cannot bias the test."""


@dataclass(frozen=True, eq=False)
class Consensus:
    """What the cases of one cell type share."""

    counts: sparse.csr_array
    """Regulators x targets: the cases with each relation, kept or not."""
    threshold: int
    codes: np.ndarray
    relations: pd.DataFrame
    genes: pd.DataFrame
    expressed: pd.Index
    """The genes that `threshold` cases or more measured, and so could be in the consensus."""
    n_cases: int
    n_controls: int


def find_consensus(relations: Relations, genes: pd.Index, settings: CohortSettings) -> Consensus:
    """Keep the relations that enough cases have, and see whether any control has them."""
    cases = [own for own in relations if own.sample.is_case]
    controls = [own for own in relations if not own.sample.is_case]
    counts, others = (
        tally([relations[own] for own in group], len(genes)) for group in (cases, controls)
    )
    if settings.threshold is None:
        threshold = variable_threshold(counts, settings.consensus_genes)
    else:
        threshold = fixed_threshold(settings.threshold, len(cases))
    codes = common_relations(counts, threshold)
    table = name_relations(codes, genes).assign(
        n_cases=look_up(counts, codes),
        n_controls=look_up(others, codes),
        n_controls_measured=_measured(codes, controls, len(genes)).sum(axis=1),
    )
    table["case_only"] = (table["n_controls"] == 0) & (table["n_controls_measured"] > 0)
    patients = np.array([own.sample.patient for own in cases], dtype=object)
    table["cases"] = [";".join(patients[has]) for has in _present(codes, cases, relations)]
    n_out, n_in = (np.bincount(end, minlength=len(genes)) for end in np.divmod(codes, len(genes)))
    is_unrelated = others.sum(axis=0) + others.sum(axis=1) == 0
    n_measured = _count_measured(controls, len(genes))
    by_gene = pd.DataFrame({"gene": genes, "n_targets": n_out, "n_regulators": n_in}).assign(
        n_controls_measured=n_measured, case_only=is_unrelated & (n_measured > 0)
    )
    return Consensus(
        counts,
        threshold,
        codes,
        table.sort_values("n_cases", ascending=False, kind="stable"),
        by_gene[n_out + n_in > 0],
        genes[_count_measured(cases, len(genes)) >= threshold],
        len(cases),
        len(controls),
    )


def why_untestable(subsets: Sequence[Subset]) -> str:
    """Say why these subsets' groups cannot be compared, or nothing if they can."""
    is_case = np.array([own.sample.is_case for own in subsets], dtype=bool)
    if is_case.all() or not is_case.any():
        return f"There are no {'controls' if is_case.any() else 'cases'}, so no test is possible."
    if not can_test([own.sample.patient for own in subsets], is_case):
        return (
            f"Too few donors to test: {is_case.sum()} among the cases and {(~is_case).sum()} among "
            "the controls. It takes 4 and 4, or 3 and 5, or 6 who are each in both groups."
        )
    if not shared_lags(subsets):
        return "No lag setting fits every subset, so no test is possible."
    return ""


def shared_lags(subsets: Sequence[Subset]) -> tuple[tuple[float, int], ...]:
    """Return the lag settings that all the subsets can fit."""
    return tuple(lag for lag in subsets[0].lags if all(lag in own.lags for own in subsets))


def compare_relations(
    relations: Relations,
    genes: pd.Index,
    markers: Sequence[str],
    settings: CohortSettings,
    *,
    seed: int,
) -> pd.DataFrame:
    """Test each recurring relation, but for those of the `markers`, which make the order."""
    subsets, n_genes = list(relations), len(genes)
    least = max(MIN_TESTED_COUNT, fixed_threshold(MIN_TESTED_SHARE, len(subsets)))
    codes = common_relations(tally(list(relations.values()), n_genes), least)
    is_marker = genes.isin(markers)
    codes = codes[~is_marker[codes // n_genes] & ~is_marker[codes % n_genes]]
    present = _present(codes, subsets, relations)
    measured = _measured(codes, subsets, n_genes)
    is_case = np.array([own.sample.is_case for own in subsets])
    patients, rng = [own.sample.patient for own in subsets], np.random.default_rng(seed)
    labels = relabel(patients, is_case, settings.n_permutations, rng)
    covariates = np.array(
        [(own.marker_level, np.log(own.depth), np.log(len(own.rows))) for own in subsets]
    )
    used = covariates if settings.adjust else covariates[:, :0]
    scores, p_values = compare_groups(present, measured, labels, used)
    return name_relations(codes, genes).assign(
        n_cases=present[:, is_case].sum(axis=1),
        n_cases_measured=measured[:, is_case].sum(axis=1),
        n_controls=present[:, ~is_case].sum(axis=1),
        n_controls_measured=measured[:, ~is_case].sum(axis=1),
        score=scores,
        p_value=p_values,
    )


def name_relations(codes: np.ndarray, genes: pd.Index) -> pd.DataFrame:
    """Return the codes as a `regulator, target` table."""
    regulators, targets = np.divmod(codes, len(genes))
    return pd.DataFrame({"regulator": genes[regulators], "target": genes[targets]})


def _present(codes: np.ndarray, subsets: Sequence[Subset], relations: Relations) -> np.ndarray:
    """Return relations x subsets, true where a subset has the relation."""
    columns = [np.isin(codes, relations[own]) for own in subsets]
    return np.array(columns, dtype=bool).reshape(len(subsets), len(codes)).T


def _measured(codes: np.ndarray, subsets: Sequence[Subset], n_genes: int) -> np.ndarray:
    """Return relations x subsets, true where a subset measured both genes."""
    by_gene = np.array([own.is_measured for own in subsets], dtype=bool).reshape(-1, n_genes).T
    return by_gene[codes // n_genes] & by_gene[codes % n_genes]


def _count_measured(subsets: Sequence[Subset], n_genes: int) -> np.ndarray:
    return sum((own.is_measured for own in subsets), start=np.zeros(n_genes, dtype=int))
