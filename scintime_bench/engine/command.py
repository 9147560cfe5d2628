"""A method in another language: a command that reads BEELINE's layout and writes an edge list."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from scintime_bench.core.errors import InputError, MethodError, require, suggest
from scintime_bench.core.method import Method
from scintime_bench.core.network import Network
from scintime_bench.data.beeline import BEELINE_FILES, write_expression, write_pseudotime
from scintime_bench.data.edges import read_network
from scintime_bench.engine.fingerprint import fingerprint, named_files

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}")
INPUT_FILES = {
    "expression": (BEELINE_FILES["expression"], write_expression),
    "counts": ("Counts.csv", write_expression),
    "pseudotime": (BEELINE_FILES["pseudotime"], write_pseudotime),
    "branches": (BEELINE_FILES["pseudotime"], write_pseudotime),
    "regulators": (
        "Regulators.csv",
        lambda names, path: names.set_axis(["TF"], axis=1).to_csv(path, index=False),
    ),
    "metadata": ("Metadata.csv", pd.DataFrame.to_csv),
}
RESERVED = (*INPUT_FILES, "seed", "output", "folder")


def command_method(name: str, command: Sequence[Any], params: Mapping[str, Any]) -> Method:
    """Describe an argument list, whose `{placeholders}` say which inputs it needs."""
    require(
        isinstance(command, list | tuple) and command,
        f'Write the command of method {name!r} as a list, such as [Rscript, my.R, "{{output}}"]. '
        "It is never given to a shell.",
    )
    require(
        not any(isinstance(argument, dict) for argument in command),
        f"Put quotes around each {{placeholder}} in the command of method {name!r}.",
    )
    arguments = tuple(_argument(argument) for argument in command)
    named = {found for argument in arguments for found in PLACEHOLDER.findall(argument) if found}
    valid = (*RESERVED, *params)
    for unknown in named.difference(valid):
        raise InputError(
            f"The command of method {name!r} has the unknown {{{unknown}}}. "
            f"{suggest(unknown, valid)}"
        )
    for unused in params.keys() - named.difference(RESERVED):
        raise InputError(
            f"The command of method {name!r} never uses its parameter {unused!r}. "
            f"Add {{{unused}}}, under a name that is no input's."
        )
    require(
        "output" in named,
        f"The command of method {name!r} needs {{output}}, the file to write edges to.",
    )
    program = shutil.which(arguments[0])
    if program is None:
        raise InputError(
            f"Method {name!r} runs {arguments[0]!r}, which is not an executable on the PATH. "
            "Install it, or give its path."
        )
    inputs = {key: True for key in (*INPUT_FILES, "seed") if key in named}
    code = fingerprint(arguments, files=[Path(__file__), *named_files([program, *arguments[1:]])])
    return Method(name, _Command(arguments), inputs, dict(params), code)


def _argument(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_argument, value))
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


@dataclass(frozen=True)
class _Command:
    arguments: tuple[str, ...]

    def __call__(self, **values: Any) -> Network:
        with tempfile.TemporaryDirectory(prefix="scintime-bench-") as folder:
            output = Path(folder, "rankedEdges.csv")
            texts = {"folder": folder, "output": str(output)}
            for key, value in values.items():
                if key in INPUT_FILES:
                    file, write = INPUT_FILES[key]
                    write(pd.DataFrame(value), value := Path(folder, file))
                texts[key] = _argument(value)
            self._run(
                [
                    PLACEHOLDER.sub(
                        lambda found: texts[found[1]] if found[1] else found[0][0], argument
                    )
                    for argument in self.arguments
                ]
            )
            if not output.is_file():
                raise MethodError(f"{self.arguments[0]} ended without writing its {{output}} file.")
            try:
                return read_network(output)
            except InputError as error:
                raise MethodError(
                    f"{self.arguments[0]} wrote no usable edge list. {error}"
                ) from error

    def _run(self, arguments: list[str]) -> None:
        last_lines: deque[str] = deque(maxlen=3)
        with subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                sys.stderr.write(line)
                last_lines.append(line)
        if process.returncode:
            tail = " ".join("".join(last_lines).split())[-300:]
            raise MethodError(f"{arguments[0]} ended with exit code {process.returncode}. {tail}")
