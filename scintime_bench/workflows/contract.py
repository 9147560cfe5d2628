"""What every method must do. Each check raises `_Broken` with the fault and its likely fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, MethodError, quote_some, require
from scintime_bench.core.progress import report_progress
from scintime_bench.data.edges import as_network
from scintime_bench.workflows.contract_data import (
    planted_pairs,
    renamed,
    with_cell_names,
    with_constant_genes,
    with_two_branches,
)
from scintime_bench.workflows.rows import Choice, Inference
from scintime_bench.workflows.single import infer_one

ROUNDING = 1e-4
"""Of the largest weight: enough for float32 arithmetic."""


@dataclass(frozen=True)
class Verdict:
    """The result of one check, in plain words."""

    check: str
    passed: bool
    finding: str


class _Broken(Exception):
    pass


def _expect(condition: object, fault: str) -> None:
    if not condition:
        raise _Broken(fault)


def _all_inputs(inference: Inference) -> dict[str, bool]:
    inputs = dict(inference.method.inputs)
    for member in inference.members:
        inputs |= _all_inputs(member)
    return inputs


class _Subject:
    """A method under test, and its network on the planted pairs."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        inputs = _all_inputs(inference)
        self.is_seeded = "seed" in inputs
        self.dataset, self.pairs = planted_pairs(counts=inputs.get("counts", False))

    def run(self, dataset: Dataset, *, seed: int = 0, n_threads: int = 2) -> pd.DataFrame:
        choice = Choice(dataset.name, lambda: (dataset, None))
        return infer_one(self.inference, choice, seed=seed, n_threads=n_threads).to_frame()

    @cached_property
    def network(self) -> pd.DataFrame:
        return self.run(self.dataset)

    @cached_property
    def reseeded(self) -> pd.DataFrame:
        return self.run(self.dataset, seed=1)

    def equals(self, other: pd.DataFrame) -> bool:
        gap = (self.network - other.reindex_like(self.network)).abs().to_numpy().max()
        return bool(gap <= ROUNDING * self.network.abs().to_numpy().max())

    def resembles(self, other: pd.DataFrame) -> bool:
        """Allow a seeded method, whose draws follow the names, to move as it does with the seed."""
        if not self.is_seeded:
            return self.equals(other)
        return self._distance(other) <= 2 * self._distance(self.reseeded) + 0.02

    def _distance(self, other: pd.DataFrame) -> float:
        ranks = [
            frame.reindex_like(self.network).abs().stack().rank() for frame in (self.network, other)
        ]
        return 1 - np.corrcoef(ranks)[0, 1]


def _output(subject: _Subject) -> str:
    return f"It gives {np.count_nonzero(subject.network)} edges, all finite."


def _seeding(subject: _Subject) -> str:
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


def _gene_order(subject: _Subject) -> str:
    genes, names = subject.dataset.genes, renamed(subject.dataset.genes)
    network = subject.run(replace(subject.dataset, genes=names)).loc[names, names]
    _expect(
        subject.resembles(network.set_axis(genes).set_axis(genes, axis=1)),
        "The network changes when the genes sort in another order. Look for mislabelled rows or "
        "columns, half of a matrix left empty, or ties that go to the first gene.",
    )
    return "The order of the genes does not matter."


def _cell_order(subject: _Subject) -> str:
    _expect(
        subject.resembles(
            subject.run(with_cell_names(subject.dataset, renamed(subject.dataset.cells)))
        ),
        "The network changes when the cells come in another order. They arrive sorted by name: "
        "if their order in time matters, ask for `pseudotime` and sort by it.",
    )
    return "The order of the cells does not matter."


def _regulators(subject: _Subject) -> str:
    method, returned = subject.inference.method, []

    def record(**arguments: Any) -> Any:
        returned.append(method.function(**arguments))
        return returned[-1]

    spy = _Subject(replace(subject.inference, method=replace(method, function=record)))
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


def _constant_genes(subject: _Subject) -> str:
    network = subject.run(with_constant_genes(subject.dataset))
    _expect(subject.equals(network), "Adding constant genes changes the network.")
    return "Constant genes change nothing."


def _branches(subject: _Subject) -> str:
    subject.run(with_two_branches(subject.dataset))
    return "It runs on a branching trajectory."


def _direction_gaps(network: pd.DataFrame, pairs: list[tuple[str, str]]) -> np.ndarray:
    """Return by how much each planted edge outweighs its reverse."""
    strength = network.abs()
    gaps = np.array([strength.at[a, b] - strength.at[b, a] for a, b in pairs])
    return np.where(abs(gaps) > ROUNDING * strength.to_numpy().max(), gaps, 0)


def _direction(subject: _Subject) -> str:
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


CHECKS: dict[str, Callable[[_Subject], str]] = {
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


def check_contract(inference: Inference) -> Iterator[Verdict]:
    """Run the checks, leaving out those that an earlier fault would make meaningless."""
    method = inference.method
    require(
        method.timed,
        f"Method {method.name!r} holds precomputed edges, so there is no code to verify.",
    )
    subject, failed = _Subject(inference), set()
    for n_done, (name, check) in enumerate(CHECKS.items()):
        report_progress("checks", n_done, len(CHECKS), title=name)
        if "output" in failed or ("seeding" in failed and name in NEED_REPEATABILITY):
            continue
        try:
            yield Verdict(name, True, check(subject))
            continue
        except (_Broken, InputError, MethodError) as error:
            finding = str(error)
        except Exception as error:
            finding = f"It raises {type(error).__name__}: {error}"
        failed.add(name)
        yield Verdict(name, False, finding)
    report_progress("checks", len(CHECKS), len(CHECKS))
