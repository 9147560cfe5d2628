"""What a cohort analysis found and what it could not do, in sentences."""

from scintime_bench.report.wording import counted, listed
from scintime_bench.workflows.cohort.analyse import CohortTables

NOISY_SHARE = 0.5
"""A consensus is called out when chance alone would give this share of it."""


def findings(tables: CohortTables) -> list[str]:
    """Return the verdict on the groups, and then the size of the consensus."""
    found, n_tested = tables.significant, len(tables.comparison)
    if n_tested:
        verdict = (
            f"Cases and controls differ in {len(found):,} of {counted(n_tested, 'tested relation')}"
            f", at an FDR of {tables.settings.fdr:g}."
        )
    elif len(tables.untested) == len(tables.summary):
        verdict = "Cases were not tested against controls."
    else:
        verdict = "No relation recurs in enough patients to be tested."
    n_done, consensus = len(tables.subsets) - len(tables.skipped), tables.consensus
    sentences = [
        verdict,
        f"{n_done:,} of {counted(len(tables.subsets), 'subset')} gave a network, "
        f"at a penalty of {listed(f'{penalty:g}' for penalty in tables.penalties)}.",
        f"The consensus has {counted(len(consensus), 'relation')} "
        f"in {counted(len(tables.summary), 'cell type')}.",
    ]
    if consensus["case_only"].any():
        sentences.append(
            f"No control has {consensus['case_only'].sum():,} of them, which can be chance."
        )
    summary = tables.summary[tables.summary["n_relations"] > 0]
    if len(noisy := summary[summary["n_by_chance"] >= NOISY_SHARE * summary["n_relations"]]):
        sentences.append(
            f"{listed(noisy['cell_type'], limit=10)}: Much of the consensus may be noise, as "
            f"chance would give about {noisy['n_by_chance'].sum():,.0f} relations, against the "
            f"{noisy['n_relations'].sum():,} found. A higher threshold= leaves fewer to chance."
        )
    return sentences


def caveats(tables: CohortTables) -> list[str]:
    """Say which types were not tested, and what was left out."""
    by_reason: dict[str, list[str]] = {}
    for cell_type, reason in tables.untested.items():
        by_reason.setdefault(reason, []).append(cell_type)
    notes = [f"{listed(names, limit=10)}: {reason}" for reason, names in by_reason.items()]
    notes += tables.notes
    if tables.underpowered:
        notes.append(
            f"{listed(tables.underpowered, limit=10)}: With so few patients, a lone relation in "
            "every case and no control would not pass the FDR, so differences may be missed."
        )
    if lost := sorted(set(tables.subsets["cell_type"]) - set(tables.summary["cell_type"])):
        notes.append(f"No patient has a network of {listed(lost, limit=10)}.")
    if apart := _confounded(tables):
        effect = (
            "few differences can be found" if tables.settings.adjust else "that may be the cause"
        )
        notes.append(
            f"{listed(apart, limit=10)}: The groups do not overlap in marker level, depth or "
            f"number of cells, so {effect}."
        )
    if few := tables.summary.query("n_cases < threshold")["cell_type"].tolist():
        notes.append(f"{listed(few, limit=10)}: No consensus, with fewer cases than the threshold.")
    if n_skipped := (tables.skipped["status"] == "skipped").sum():
        notes.append(f"Skipped {counted(n_skipped, 'subset')}; a table gives the reasons.")
    if n_failed := (tables.skipped["status"] != "skipped").sum():
        notes.append(f"{counted(n_failed, 'subset')} failed or ran out of time.")
    return notes


def _confounded(tables: CohortTables) -> list[str]:
    """Return the tested types in which one of the covariates alone tells the groups apart."""
    subsets, names = tables.subsets, []
    is_tested = subsets["cell_type"].isin(tables.comparison["cell_type"].unique())
    for name, own in subsets[is_tested & (subsets["status"] == "done")].groupby("cell_type"):
        groups = own.groupby("group")[["marker_level", "depth", "n_cells"]]
        if (groups.min().max() > groups.max().min()).any():
            names.append(str(name))
    return names
