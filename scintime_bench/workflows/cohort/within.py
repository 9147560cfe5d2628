"""Turn the relations of one cell type's subsets into its consensus, and its test of the groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from scintime_bench.analysis.consensus import (
    common_relations,
    count_by_chance,
    fixed_threshold,
    look_up,
    tally,
    variable_threshold,
)
from scintime_bench.analysis.group_test import (
    can_test,
    compare_groups,
    count_pairs,
    count_relabellings,
    relabel,
)
from scintime_bench.core.errors import quote_some
from scintime_bench.workflows.cohort.settings import CohortSettings
from scintime_bench.workflows.cohort.subsets import Subset

Relations = Mapping[Subset, np.ndarray]
MIN_TESTED_COUNT, MIN_TESTED_SHARE = 3, 0.1
"""A rarer relation is not tested. The rule ignores the groups, so it cannot bias the test."""
MANY_RELABELLINGS = 100_000
"""With fewer, the test is run once more, to see whether it could find a lone relation."""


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
    comparable: pd.Index
    """Those of them that half of the controls or more measured, and so could be case-only."""
    n_by_chance: float
    n_cases: int
    n_controls: int


def find_consensus(
    relations: Relations,
    matched: Relations,
    genes: pd.Index,
    settings: CohortSettings,
    *,
    seed: int,
) -> Consensus:
    """Keep the relations that enough cases have, and see whether any control has them.

    `matched` are the networks on which the groups are tested, if they are. What is case-only must
    be so in those too, or it could come from lags that a control cannot fit.
    """
    cases = [own for own in relations if own.sample.is_case]
    controls = [own for own in relations if not own.sample.is_case]
    counts, others, matched_counts, matched_others = (
        tally([networks[own] for own in group], len(genes))
        for networks in (relations, matched or relations)
        for group in (cases, controls)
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
    in_controls, least = others + matched_others, max(1, len(controls) / 2)
    is_matched = look_up(matched_counts, codes) >= threshold
    is_absent = (look_up(in_controls, codes) == 0) & (table["n_controls_measured"] >= least)
    table["case_only"] = is_matched & is_absent
    patients = np.array([own.sample.patient for own in cases], dtype=object)
    table["cases"] = [";".join(patients[has]) for has in _present(codes, cases, relations)]
    n_out, n_in = (np.bincount(end, minlength=len(genes)) for end in np.divmod(codes, len(genes)))
    is_unrelated = in_controls.sum(axis=0) + in_controls.sum(axis=1) == 0
    is_related = np.isin(np.arange(len(genes)), np.divmod(codes[is_matched], len(genes)))
    n_measured = _count_measured(controls, len(genes))
    by_gene = pd.DataFrame({"gene": genes, "n_targets": n_out, "n_regulators": n_in}).assign(
        n_controls_measured=n_measured, case_only=is_related & is_unrelated & (n_measured >= least)
    )
    is_expressed = _count_measured(cases, len(genes)) >= threshold
    n_by_chance = count_by_chance(
        [relations[own] for own in cases],
        [own.is_measured for own in cases],
        threshold,
        np.random.default_rng(seed),
    )
    return Consensus(
        counts,
        threshold,
        codes,
        table.sort_values("n_cases", ascending=False, kind="stable"),
        by_gene[n_out + n_in > 0],
        genes[is_expressed],
        genes[is_expressed & (n_measured >= least)],
        n_by_chance,
        len(cases),
        len(controls),
    )


def why_untestable(subsets: Sequence[Subset]) -> str:
    """Say why these subsets' groups cannot be compared, or nothing if they can."""
    is_case = np.array([own.sample.is_case for own in subsets], dtype=bool)
    if is_case.all() or not is_case.any():
        return f"There are no {'controls' if is_case.any() else 'cases'}, so no test is possible."
    if not can_test(patients := [own.sample.patient for own in subsets], is_case):
        n_paired = count_pairs(patients)
        paired = f", with {n_paired} in both and so treated as paired" if n_paired else ""
        return (
            f"Too few donors to test: {is_case.sum()} among the cases and {(~is_case).sum()} among "
            f"the controls{paired}. It takes 4 and 4 unpaired, or 3 and 5, or 6 pairs."
        )
    if not shared_lags(subsets):
        return "No lag setting fits every subset, so no test is possible."
    return ""


def shared_lags(subsets: Sequence[Subset]) -> tuple[tuple[float, int], ...]:
    """Return the lag settings that all the subsets can fit."""
    return tuple(lag for lag in subsets[0].lags if all(lag in own.lags for own in subsets))


def lag_caveat(subsets: Sequence[Subset]) -> str:
    """Name the shared lags and the patients that limit them, or nothing if none does."""
    shared = shared_lags(subsets)
    if not (lost := {lag for own in subsets for lag in own.lags} - set(shared)):
        return ""
    limiting = sorted({own.sample.patient for own in subsets if lost - set(own.lags)})
    lags = ",".join(f"[{step:g},{n_lags}]" for step, n_lags in shared)
    return (
        f"The groups are compared on {len(shared)} of {len(shared) + len(lost)} lag settings, "
        f"[{lags}], as too few cells come late in the order of {quote_some(limiting)}."
    )


def compare_relations(
    relations: Relations,
    genes: pd.Index,
    markers: Sequence[str],
    settings: CohortSettings,
    *,
    seed: int,
) -> tuple[pd.DataFrame, float]:
    """Test each recurring relation, but for those of the `markers`, which make the order.

    Also return the p-value of one more that every case had and no control, or 0 for many patients.
    """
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
    lone_p_value = 0.0
    if len(codes) and count_relabellings(patients, is_case) < MANY_RELABELLINGS:
        planted = np.vstack([present, is_case]), np.vstack([measured, np.ones_like(is_case)])
        lone_p_value = float(compare_groups(*planted, labels, used)[1][-1])
    table = name_relations(codes, genes).assign(
        n_cases=present[:, is_case].sum(axis=1),
        n_cases_measured=measured[:, is_case].sum(axis=1),
        n_controls=present[:, ~is_case].sum(axis=1),
        n_controls_measured=measured[:, ~is_case].sum(axis=1),
        score=scores,
        p_value=p_values,
    )
    return table, lone_p_value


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
