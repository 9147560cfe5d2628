"""The public functions and types, which `import scintime_bench as sb` exposes."""

from scintime_bench.api.downloads import fetch
from scintime_bench.api.export import write_network
from scintime_bench.api.in_memory import infer, score, stability
from scintime_bench.api.listing import list_options
from scintime_bench.api.loading import load_dataset, load_gold_standard
from scintime_bench.api.reporting import load_scores, write_report
from scintime_bench.api.sweeps import benchmark
from scintime_bench.api.verification import verify
from scintime_bench.core.dataset import Dataset
from scintime_bench.core.errors import InputError, MethodError, UnsuitableDataError
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.data.assemble import make_dataset
from scintime_bench.data.simulate import simulate
from scintime_bench.report.summary import summarize

__all__ = [
    "Dataset",
    "GoldStandard",
    "InputError",
    "MethodError",
    "Network",
    "UnsuitableDataError",
    "benchmark",
    "fetch",
    "infer",
    "list_options",
    "load_dataset",
    "load_gold_standard",
    "load_scores",
    "make_dataset",
    "score",
    "simulate",
    "stability",
    "summarize",
    "verify",
    "write_network",
    "write_report",
]
