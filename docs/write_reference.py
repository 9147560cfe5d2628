"""Write reference.md from the package's own signatures, docstrings and configs."""

import ast
import inspect
import json
import re
import textwrap
from pathlib import Path

import scintime_bench as sb
from scintime_bench.config.compose import DESCRIBE
from scintime_bench.config.executors import BACKENDS
from scintime_bench.config.options import Options
from scintime_bench.core.nested import flatten, plain
from scintime_bench.engine.discover import packaged_folder
from scintime_bench.engine.signature import setting_parameters, with_defaults

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

Every setting with its default, and every public name. `docs/write_reference.py` writes this page.
`???` marks a setting that needs a value, and `${key}` one that follows another.
`scintime-bench list` describes each option, and `run ... --cfg` prints a row's settings."""
PAGES = {
    "method": "[methods](methods.md)",
    "pseudotime": "[pseudotime](pseudotime.md)",
    "dataset": "[preprocessing](preprocessing.md), [input files](input-files.md) and the "
    "[simulator](simulator.md)",
    "gold_standard": "[datasets](datasets.md) and [metrics](metrics.md)",
    "executor": "[long sweeps and clusters](running.md)",
}


def reference():
    options = Options()
    root = (packaged_folder("conf") / "config.yaml").read_text("utf-8")
    parts = [INTRODUCTION, "## Settings", f"```yaml\n{root[root.index('#') :]}```"]
    for group, pages in PAGES.items():
        parts += [f"### `{group}`", f"Written as `{group}.KEY=VALUE`. See {pages}."]
        parts.append(table(dict(settings(group, options))))
    parts += ["## Python", "`import scintime_bench as sb`. See [Python](python.md) for examples."]
    for name in sorted(sb.__all__, key=lambda name: (name[0].isupper(), name)):
        parts += [f"### `sb.{name}`", *describe(getattr(sb, name))]
    return "\n\n".join(parts) + "\n"


def settings(group, options):
    if group == "executor":
        for name, backend in BACKENDS.items():
            yield name, with_defaults(setting_parameters(backend), {}, owner=name)
        return
    names = {"dataset": ["simulated"], "method": sorted(options.adapters)}.get(group)
    for name in names or [name for name in options.names(group) if name != "default"]:
        if not name.startswith("_"):
            yield name, flatten(DESCRIBE[group](name, options).settings)
    if group in ("dataset", "gold_standard"):
        of_file = flatten(DESCRIBE[group](PAGE, options).settings)
        yield "a file", {key: "???" if v == str(PAGE) else v for key, v in of_file.items()}


def table(by_option):
    """List what all the options share once."""
    first, *others = by_option.values()
    shared = {k: v for k, v in first.items() if all(one.get(k, ...) == v for one in others)}
    lines = ["| Option | Settings |", "|---|---|"]
    lines += [f"| all | {assignments(shared)} |"] if shared else []
    for name, values in by_option.items():
        if own := {key: value for key, value in values.items() if key not in shared}:
            lines.append(f"| {name if ' ' in name else f'`{name}`'} | {assignments(own)} |")
    return "\n".join(lines)


def assignments(values):
    texts = {
        key: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        for key, value in plain(values).items()
    }
    return " ".join(f"`{key}={text}`" for key, text in texts.items())


def describe(public):
    """Read the source, as a signature's repr differs between versions of Python."""
    (node,) = ast.parse(inspect.getsource(public)).body
    yield ast.get_docstring(node)
    if isinstance(node, ast.FunctionDef):
        yield f"```\n{call(node)}\n```"
        return
    members = [
        call(part) if isinstance(part, ast.FunctionDef) else ast.unparse(part)
        for part in node.body
        if isinstance(part, ast.AnnAssign) or re.match("[a-z]", getattr(part, "name", ""))
    ]
    if members:
        yield "\n".join(["```", *members, "```"])


def call(node):
    name = node.name
    if "property" in map(ast.unparse, node.decorator_list):
        return f"{name}: {ast.unparse(node.returns)}"
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments = re.sub(r"^self(, )?", "", ast.unparse(node.args))
    line = f"{name}({arguments}) -> {ast.unparse(node.returns).strip(chr(39))}"
    return textwrap.fill(line, 110, subsequent_indent="    ", break_on_hyphens=False)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
