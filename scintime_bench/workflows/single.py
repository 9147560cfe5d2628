"""One inference, or one scoring, in this process."""

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.method import Job
from scintime_bench.core.network import Network
from scintime_bench.core.parallel import count_threads, use_threads
from scintime_bench.engine.estimate import announce_costs
from scintime_bench.engine.infer import infer_network
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Choice, Inference, Scoring
from scintime_bench.workflows.scorer import prepare_scorer


def infer_one(
    inference: Inference,
    dataset: Choice,
    *,
    seed: int,
    n_threads: int | None,
    memory_gb: float | None = None,
) -> Network:
    """Infer the network that a sweep would, without storing it."""

    def infer(job: Job) -> Network:
        return infer_network(job, [infer(member) for member in job.members])

    job, n_threads = Loader().job(inference, dataset, seed), count_threads(n_threads)
    announce_costs([job], n_threads=n_threads, memory_gb=memory_gb)
    with use_threads(n_threads):
        return infer(job)


def score_one(
    network: Network, gold_standard: GoldStandard, dataset: Dataset | None, scoring: Scoring
) -> dict[str, float]:
    """Return the metrics by name."""
    return prepare_scorer(gold_standard, dataset, scoring).evaluate(network).metrics
