"""What each verb does with its arguments. Results go to standard output, all else to the log."""

import json
import logging
import os
import shlex
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

import scintime_bench.api as api
from scintime_bench.cli.listing import format_options
from scintime_bench.config.sweep import Sweep, compose_row, compose_sweep, require_only, sets
from scintime_bench.core.errors import InputError, MethodError, pick, require
from scintime_bench.core.nested import flatten, plain
from scintime_bench.data.beeline import write_simulation
from scintime_bench.data.edges import read_network, write_edges
from scintime_bench.data.write import choose_writer
from scintime_bench.engine.fingerprint import named_files
from scintime_bench.engine.signature import setting_parameters
from scintime_bench.report.text import format_columns, format_summary
from scintime_bench.workflows.loader import Loader
from scintime_bench.workflows.rows import Scoring
from scintime_bench.workflows.single import infer_one, score_one

logger = logging.getLogger(__name__)

INFER_KEYS = ("dataset", "pseudotime", "method", "seed", "encoding", "n_threads", "memory_gb")
SCORE_KEYS = ("dataset", "gold_standard", "encoding", *(field.name for field in fields(Scoring)))
SETTING_OF_ARGUMENT = {
    "expression": "dataset",
    "pseudotime": "dataset.pseudotime",
    "regulators": "dataset.regulators",
    "metadata": "dataset.metadata",
    "encoding": "encoding",
}


def run(arguments: Namespace) -> int:
    settings = _file_settings(arguments)
    require(
        "dataset" in settings
        or sets(arguments.overrides, "dataset")
        or sets(arguments.overrides, "experiment")
        or not (arguments.gold or arguments.pseudotime or arguments.regulators),
        "These files belong to a dataset, but none is named. Add --expression or dataset=NAME.",
    )
    truths = [_file_or_name(gold) for gold in arguments.gold or ()]
    if arguments.cfg:
        given = _as_axes(settings) | ({"gold_standard": truths} if truths else {})
        sweep = compose_sweep(arguments.overrides, given=given, config_dir=arguments.config_dir)
        rows = [row for row in sweep.rows if not row.is_control] or sweep.rows
        configs = [plain(row.config) for row in rows]
        print(
            yaml.safe_dump_all(
                configs, sort_keys=False, allow_unicode=True, default_flow_style=None
            ),
            end="",
        )
        return 0
    scores = api.benchmark(
        *arguments.overrides,
        gold_standard=truths,
        settings=settings,
        results=arguments.results,
        config_dir=arguments.config_dir,
    )
    if arguments.json:
        _print_json(scores.to_dict("records"))
    else:
        print(format_summary(api.summarize(scores)))
    asked_for = scores if scores["control"].all() else scores[~scores["control"]]
    has_failed = not scores["status"].isin(["done", "skipped"]).all()
    return int(has_failed or (asked_for["status"] == "skipped").all())


def infer(arguments: Namespace) -> int:
    require(
        sets(arguments.overrides, "method"),
        "Name a method, as in method=onidsc. See `scintime-bench list`.",
    )
    output = arguments.output
    require(
        output.parent.is_dir(), f"There is no folder {output.parent} to write {output.name} in."
    )
    require(not output.is_dir(), f"{output} is a folder. Name a file with -o.")
    choose_writer(output)
    require_only(arguments.overrides, INFER_KEYS, verb="infer")
    sweep = _compose_one(arguments)
    row = sweep.rows[0]
    inputs = [*named_files(flatten(row.config).values()), *row.inference.method.fingerprint.files]
    require(
        not output.exists() or not any(map(output.samefile, inputs)),
        f"{output} is one of the inputs. Name another file with -o.",
    )
    try:
        network = infer_one(
            row.inference,
            row.dataset,
            seed=row.seed,
            n_threads=sweep.settings.n_threads,
            memory_gb=sweep.settings.memory_gb,
        )
    except (InputError, MethodError):
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise MethodError(
            f"{row.inference.method.name} failed at {place.filename}:{place.lineno}: {error!r}"
        ) from error
    write_edges(network, output)
    logger.info("Wrote %s.", output)
    return 0


def score(arguments: Namespace) -> int:
    has_dataset = arguments.expression or sets(arguments.overrides, "dataset")
    require_only(arguments.overrides, SCORE_KEYS if has_dataset else SCORE_KEYS[1:], verb="score")
    row = _compose_one(arguments, gold_standard=_file_or_name(arguments.gold_standard)).rows[0]
    require(
        has_dataset or not arguments.regulators,
        "--regulators needs the dataset's genes. Add --expression.",
    )
    dataset, loader = row.dataset if has_dataset else None, Loader()
    metrics = score_one(
        read_network(
            arguments.edges, encoding=row.config["encoding"], verbatim=row.scoring.follows_paper
        ),
        loader.gold_standard(row.gold_standard, dataset),
        loader.dataset(dataset) if dataset else None,
        row.scoring,
    )
    if arguments.json:
        _print_json(metrics)
    else:
        shown = {
            name: f"{value:,}" if isinstance(value, int) else f"{value:.4f}"
            for name, value in metrics.items()
        }
        print(format_columns(list(shown.items())))
    return 0


def report(arguments: Namespace) -> int:
    tracking = dict(text.split("=", 1) for text in arguments.sweeps if "=" in text)
    for key in tracking:
        pick("setting of `report`", key, dict.fromkeys(("tracking_uri", "tracking_experiment")))
    sweeps = [text for text in arguments.sweeps if "=" not in text]
    print(api.write_report(arguments.results, sweeps=sweeps, output=arguments.output, **tracking))
    return 0


def verify(arguments: Namespace) -> int:
    # What the method prints must not mix with the verdicts.
    with redirect_stdout(sys.stderr):
        verdicts = api.verify(
            arguments.method, *arguments.overrides, config_dir=arguments.config_dir
        )
    if arguments.json:
        _print_json(verdicts.to_dict("records"))
    else:
        marks = verdicts["passed"].map({True: "ok", False: "BROKEN"})
        print(format_columns(list(zip(marks, verdicts["check"], verdicts["finding"], strict=True))))
    return 0 if verdicts["passed"].all() else 1


def list_(arguments: Namespace) -> int:
    options = api.list_options(arguments.group, config_dir=arguments.config_dir)
    if arguments.json:
        _print_json(options.to_dict("records"))
        return 0
    print(format_options(options))
    return 0


def fetch(arguments: Namespace) -> int:
    folders = api.fetch(*arguments.names, config_dir=arguments.config_dir)
    if not folders:
        print("Nothing needs downloading.")
        return 0
    what = "this folder" if len(folders) == 1 else "the contents of these folders into one"
    print(f"For a machine with no network, copy {what}:", *folders, sep="\n  ")
    print("and name the copy there:\n  export SCINTIME_BENCH_DATA=/path/to/the/copy")
    return 0


def simulate(arguments: Namespace) -> int:
    overrides = [f"dataset.{text.removeprefix('dataset.')}" for text in arguments.overrides]
    row, loader = compose_row(overrides, given={"dataset": ["simulated"]}).rows[0], Loader()
    gold_standard = loader.gold_standard(row.gold_standard, row.dataset)
    settings = {key: row.config["dataset"][key] for key in setting_parameters(api.simulate)}
    write_simulation(arguments.output, loader.dataset(row.dataset), gold_standard, settings)
    command = ["scintime-bench", "run", "--expression", str(arguments.output)]
    logger.info("Wrote %s. To compare methods on it: %s", arguments.output, shlex.join(command))
    return 0


def ui(arguments: Namespace) -> int:
    from scintime_bench.tracking.connect import ui_command

    command, environment = ui_command(arguments.results.resolve(), port=arguments.port)
    logger.info("Open http://127.0.0.1:%d in a browser. Ctrl-C stops the server.", arguments.port)
    os.execve(command[0], command, environment)


def _file_settings(arguments: Namespace) -> dict[str, Any]:
    values = {key: getattr(arguments, name, None) for name, key in SETTING_OF_ARGUMENT.items()}
    truths = getattr(arguments, "gold", None) or [getattr(arguments, "gold_standard", "")]
    is_table = values["dataset"] and values["dataset"].is_file()
    if (
        is_table
        and Path(truths[0]).is_file()
        and not sets(arguments.overrides, "dataset.orient_by")
    ):
        values["dataset.orient_by"] = Path(truths[0])
    return {key: value for key, value in values.items() if value is not None}


def _file_or_name(argument: str | Path) -> str | Path:
    return Path(argument) if Path(argument).is_file() else str(argument)


def _as_axes(settings: dict[str, Any]) -> dict[str, list[Any]]:
    return {key: [value] for key, value in settings.items()}


def _compose_one(arguments: Namespace, **settings: Any) -> Sweep:
    given = _as_axes(_file_settings(arguments) | settings)
    return compose_row(arguments.overrides, given=given, config_dir=arguments.config_dir)


def _print_json(value: object) -> None:
    print(json.dumps(plain(value), indent=2))


VERBS: dict[str, Callable[[Namespace], int]] = {
    "run": run,
    "infer": infer,
    "score": score,
    "report": report,
    "verify": verify,
    "list": list_,
    "fetch": fetch,
    "simulate": simulate,
    "ui": ui,
}
