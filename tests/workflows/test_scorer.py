import pandas as pd
import pytest

import scintime_bench as sb
from scintime_bench.api.in_memory import stability
from scintime_bench.config.sweep import compose_row, compose_sweep
from scintime_bench.engine.execute import Executor
from scintime_bench.engine.executors.local import Local
from scintime_bench.engine.request import Limits
from scintime_bench.engine.store import open_results
from scintime_bench.scoring.metrics import HEADLINES
from scintime_bench.workflows.benchmark import plan_benchmark, run_benchmark
from scintime_bench.workflows.rows import Scoring


def test_a_sweep_scores_each_network_under_every_protocol(write, workspace):
    write("methods/broken.py", "def infer(expression):\n    raise RuntimeError('no')\n")
    overrides = "method=random,pearson,broken seed=0,1 protocol=default,beeline,singe controls=[]"
    plan = plan_benchmark(compose_sweep(overrides.split()).rows)
    store = open_results(workspace / "results")
    with Executor(store, Local(), Limits(n_threads=1), use_cache=False) as executor:
        results = list(run_benchmark(plan, executor))

    dataset, gold = sb.load_dataset("simulated"), sb.load_gold_standard("planted", "simulated")
    networks = [sb.infer("random", dataset, seed=seed) for seed in (0, 1)]
    assert len(results) == 18
    for result in results:
        method, seed, protocol = (result.labels[key] for key in ("method", "seed", "protocol"))
        for name in HEADLINES[protocol]:
            assert (result.metrics[name] is None) == (method == "broken")
            assert result.metrics[f"random_{name}"] > 0
        assert ("precision_recall" in result.tables) == (method != "broken")
        assert ("per_regulator" in result.tables) == (method != "broken" and protocol == "default")
        assert ("stability_jaccard" in result.metrics) == ((method, seed) == ("random", 1))
        if (method, seed) == ("random", 1):
            expected = sb.score(networks[1], gold, dataset, protocol=protocol)
            expected |= stability(*networks, gold, dataset) if protocol == "default" else {}
            assert result.metrics.items() >= expected.items()


def test_the_config_and_python_have_the_same_defaults():
    assert compose_row(given={}).rows[0].scoring == Scoring()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"protocol": "belline"}, "Did you mean 'beeline'"),
        ({"candidates": "regulator"}, "Did you mean 'regulators'"),
        ({"n_permutations": -1}, "n_permutations=-1"),
        ({"n_permutations": 1.5}, "n_permutations=1.5"),
        ({"protocol": "singe", "recall_limit": 0}, "recall_limit=0"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    edges = pd.DataFrame({"regulator": ["A"], "target": ["B"], "weight": [1.0]})
    with pytest.raises(sb.InputError, match=message):
        sb.score(edges, edges, **settings)
