"""What every method must do. Each check raises `_Broken` with the fault and its likely fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.errors import InputError, MethodError, describe_crash, quote_some, require
from scintime_bench.core.progress import report_progress
from scintime_bench.data.edges import as_network
from scintime_bench.workflows.contract.planted import (
    renamed,
    with_cell_names,
    with_constant_genes,
    with_two_branches,
)
from scintime_bench.workflows.contract.subject import ROUNDING, Subject
from scintime_bench.workflows.rows import Inference


@dataclass(frozen=True)
class CheckResult:
    """The result of one check, in plain words."""

    check: str
    passed: bool
    finding: str


class _Broken(Exception):
    pass


def _expect(condition: object, fault: str) -> None:
    if not condition:
        raise _Broken(fault)


def _output(subject: Subject) -> str:
    return f"It gives {np.count_nonzero(subject.network)} edges, all finite."


def _seeding(subject: Subject) -> str:
    fix = (
        "Draw every random number from `seed`."
        if subject.is_seeded
        else "Ask for `seed`, and draw from it."
    )
    _expect(
        subject.equals(subject.run(subject.dataset)),
        f"Two equal runs give different networks. {fix}",
    )
    _expect(
        subject.equals(subject.run(subject.dataset, n_threads=1)),
        "One thread and two give different networks. Seed each piece of work, not each thread.",
    )
    if not subject.is_seeded:
        return "It is deterministic, on one thread or two."
    _expect(
        not subject.network.equals(subject.reseeded),
        "It asks for `seed` but ignores it, so one network would count as many. Use it or drop it.",
    )
    return "A seed gives one network, on one thread or two, and another seed gives another."


def _gene_order(subject: Subject) -> str:
    genes, names = subject.dataset.genes, renamed(subject.dataset.genes)
    network = subject.run(replace(subject.dataset, genes=names)).loc[names, names]
    _expect(
        subject.resembles(network.set_axis(genes).set_axis(genes, axis=1)),
        "The network changes when the genes sort in another order. Look for mislabelled rows or "
        "columns, half of a matrix left empty, or ties that go to the first gene.",
    )
    return "The order of the genes does not matter."


def _cell_order(subject: Subject) -> str:
    _expect(
        subject.resembles(
            subject.run(with_cell_names(subject.dataset, renamed(subject.dataset.cells)))
        ),
        "The network changes when the cells come in another order. They arrive sorted by name: "
        "if their order in time matters, ask for `pseudotime` and sort by it.",
    )
    return "The order of the cells does not matter."


def _regulators(subject: Subject) -> str:
    method, returned = subject.inference.method, []

    def record(**arguments: Any) -> Any:
        returned.append(method.function(**arguments))
        return returned[-1]

    spy = Subject(replace(subject.inference, method=replace(method, function=record)))
    for n_allowed in (3, 1):
        allowed = pd.Index([regulator for regulator, _ in subject.pairs[:n_allowed]])
        network = spy.run(replace(subject.dataset, regulators=allowed))
        edges = as_network(returned[-1]).edges().query("regulator != target")
        others = edges["regulator"][~edges["regulator"].isin(allowed)].unique()
        _expect(
            "regulators" not in method.inputs or not len(others),
            f"It asks for `regulators`, but gives edges from other genes: "
            f"{quote_some(others, limit=3)}. Rows must be regulators, and columns targets.",
        )
        _expect(
            network.drop(columns=allowed).to_numpy().any(),
            "With a regulator list, no other gene is a target. Every gene should be a column.",
        )
    return "It keeps to a regulator list, even of one gene."


def _constant_genes(subject: Subject) -> str:
    network = subject.run(with_constant_genes(subject.dataset))
    _expect(subject.equals(network), "Adding constant genes changes the network.")
    return "Constant genes change nothing."


def _branches(subject: Subject) -> str:
    subject.run(with_two_branches(subject.dataset))
    return "It runs on a branching trajectory."


def _direction_gaps(network: pd.DataFrame, pairs: list[tuple[str, str]]) -> np.ndarray:
    """Return by how much each planted edge outweighs its reverse."""
    strength = network.abs()
    gaps = np.array([strength.at[a, b] - strength.at[b, a] for a, b in pairs])
    return np.where(abs(gaps) > ROUNDING * strength.to_numpy().max(), gaps, 0)


def _direction(subject: Subject) -> str:
    gaps, claim = _direction_gaps(subject.network, subject.pairs), subject.inference.method.directed
    n_right, n_wrong = int((gaps > 0).sum()), int((gaps < 0).sum())
    finding = (
        f"Of {len(gaps)} planted edges, {n_right} point the right way and {n_wrong} backwards."
    )
    fix = "Is the result transposed? Rows must be regulators, and columns targets."
    if claim:
        hint = fix if n_wrong > n_right else "Yet it claims direction."
        _expect(n_right >= 0.75 * len(gaps), f"{finding} {hint}")
    elif claim is None and n_wrong == len(gaps):
        # A method that is blind to direction can do this by chance, but hardly on two seeds.
        _expect((_direction_gaps(subject.reseeded, subject.pairs) >= 0).any(), f"{finding} {fix}")
    return finding if claim else f"{finding} It claims no direction."


CHECKS: dict[str, Callable[[Subject], str]] = {
    "output": _output,
    "direction": _direction,
    "seeding": _seeding,
    "gene order": _gene_order,
    "cell order": _cell_order,
    "regulators": _regulators,
    "constant genes": _constant_genes,
    "branches": _branches,
}
NEED_REPEATABILITY = ("gene order", "cell order", "constant genes")


def check_contract(inference: Inference) -> Iterator[CheckResult]:
    """Run the checks, leaving out those that an earlier fault would make meaningless."""
    method = inference.method
    require(
        method.timed,
        f"Method {method.name!r} holds precomputed edges, so there is no code to verify.",
    )
    subject, failed = Subject(inference), set()
    for n_done, (name, check) in enumerate(CHECKS.items()):
        report_progress("checks", n_done, len(CHECKS), title=name)
        if "output" in failed or ("seeding" in failed and name in NEED_REPEATABILITY):
            continue
        try:
            yield CheckResult(name, True, check(subject))
            continue
        except (_Broken, InputError, MethodError) as error:
            finding = str(error)
        except Exception as error:
            finding = f"It raises {describe_crash(error)}"
        failed.add(name)
        yield CheckResult(name, False, finding)
    report_progress("checks", len(CHECKS), len(CHECKS))
