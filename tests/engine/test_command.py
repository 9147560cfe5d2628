import json
import sys

import pandas as pd
import pytest

import scintime_bench as sb

SCRIPT = """
    import csv, json, sys
    expression, pseudotime, regulators, note, output = sys.argv[1:]
    header, *genes = csv.reader(open(expression))
    times = list(csv.reader(open(pseudotime)))
    n_cells = [len(header) - 1, len(times) - 1]
    json.dump({"note": note, "times": times[0], "n_cells": n_cells}, open("seen", "w"))
    means = {row[0]: sum(map(float, row[1:])) / len(row[1:]) for row in genes}
    with open(output, "w") as file:
        print("Gene1\\tGene2\\tEdgeWeight", file=file)
        for regulator in open(regulators).read().split()[1:]:
            for target in means:
                print(regulator, target, means[target], sep="\\t", file=file)
"""


@pytest.fixture
def configure(write):
    def configure(*arguments, **params):
        write(
            "conf/method/theirs.yaml",
            json.dumps({"command": [sys.executable, *arguments], "params": params}),
        )

    return configure


@pytest.fixture
def script(write, configure):
    configure(
        "{here}/theirs.py",
        "{expression}",
        "{pseudotime}",
        "{regulators}",
        "{{{note}}}",
        "{output}",
        note="",
    )
    return write("conf/method/theirs.py", SCRIPT)


def test_a_command_reads_beelines_layout_and_its_arguments_stay_text(script, workspace):
    simulated = sb.simulate(n_genes=6, n_cells=50).dataset
    frame = pd.DataFrame(simulated.expression + 0.5, index=simulated.cells, columns=simulated.genes)
    note = "$(touch hacked); {output} é"
    first = frame.columns[0]
    network = sb.infer(
        "theirs", frame, pseudotime=simulated.pseudotime, regulators=[first], note=note
    )
    assert network.to_frame().loc[first].drop(first).to_dict() == pytest.approx(
        frame.mean().drop(first).to_dict()
    )
    seen = json.loads((workspace / "seen").read_text())
    assert seen == {"note": f"{{{note}}}", "times": ["", "PseudoTime"], "n_cells": [50, 50]}
    assert not (workspace / "hacked").exists()


def test_editing_the_script_invalidates_its_networks(script, results):
    def is_cached():
        return sb.benchmark("controls=[]", "dataset.n_cells=50", method="theirs")["cached"][0]

    assert [is_cached(), is_cached()] == [False, True]
    script.write_text(script.read_text() + "# edited")
    assert not is_cached()


@pytest.mark.parametrize(
    ("code", "message"),
    [("exit('out of luck')", "exit code 1. out of luck"), ("pass", "without writing")],
)
def test_a_failed_command_gives_its_reason(configure, code, message):
    configure("-c", code, "{output}")
    with pytest.raises(sb.MethodError, match=message):
        sb.infer("theirs", sb.simulate().dataset)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("command: Rscript my.R", "as a list"),
        ("command: [echo, {output}]", "Put quotes"),
        ("command: [echo]", r"needs \{output\}"),
        ("command: [echo, '{expresion}', '{output}']", "Did you mean 'expression'"),
        ("command: [echo, '{output}']\nparams: {lag: 1}", "never uses"),
        ("command: [no-such-program, '{output}']", "not an executable"),
    ],
)
def test_a_faulty_command_is_refused_before_any_work(write, text, message):
    write("conf/method/theirs.yaml", text)
    with pytest.raises(sb.InputError, match=message):
        sb.benchmark(method="theirs")
