"""Find the options of each config group, and read them with Hydra."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from scintime_bench.core.errors import InputError, require, suggest
from scintime_bench.engine.discover import find_files, find_plugins, packaged_folder

GROUPS = ("dataset", "pseudotime", "gold_standard", "method", "executor", "experiment")
Node = dict[str, Any]


class Options:
    """The package's configs, and the user's: those in ./conf and in `config_dir`."""

    def __init__(self, config_dir: str | PathLike[str] | None = None) -> None:
        named = [Path(config_dir)] if config_dir else []
        require(all(path.is_dir() for path in named), f"There is no folder {config_dir}.")
        candidates = [packaged_folder("conf"), Path("conf"), *named]
        self.folders = list(dict.fromkeys(path.resolve() for path in candidates if path.is_dir()))
        # Hydra would silently prefer the packaged config.yaml to the user's.
        packaged = (self.folders[0] / "config.yaml").read_bytes()
        for path in (folder / "config.yaml" for folder in self.folders[1:]):
            require(
                not path.is_file() or path.read_bytes() == packaged,
                f"{path} would be hidden by the package's config.yaml. "
                "Save its settings as experiment/NAME.yaml instead, and run experiment=NAME.",
            )
        self.files = {
            group: find_files([folder / group for folder in self.folders], ".yaml")
            for group in GROUPS
        }
        self.adapters = find_plugins("methods")
        for name in self.adapters.keys() & self.files["method"].keys():
            raise InputError(
                f"{self.files['method'][name]} has the same name as {self.adapters[name]}. "
                "Rename your file."
            )
        self.root: Node = yaml.safe_load(packaged)
        self.defaults: Node = {
            group: option
            for entry in self.root.pop("defaults")
            if isinstance(entry, dict)
            for group, option in entry.items()
        }

    def names(self, group: str) -> list[str]:
        """List a group's options. Those that start with an underscore only serve others."""
        names = [*self.files[group], *(self.adapters if group == "method" else ())]
        return sorted(name for name in names if not name.startswith("_"))

    def has(self, group: str, name: str) -> bool:
        return name in self.files[group] or (group == "method" and name in self.adapters)

    def describe(self, group: str, name: str) -> Node:
        """Return what an option's own file says, without running or composing anything."""
        try:
            if name in self.files[group]:
                return dict(yaml.safe_load(self.files[group][name].read_bytes()))
            docstring = ast.get_docstring(ast.parse(self.adapters[name].read_bytes())) or ""
        except (yaml.YAMLError, SyntaxError, TypeError, ValueError):
            return {"description": "(its file cannot be read)"}
        return {"description": docstring.partition("\n")[0].removesuffix(".")}

    def read(self, group: str, name: str) -> Node:
        """Compose one option, with `{here}` replaced by the folder of its file."""
        require(
            self.has(group, name),
            f"There is no {group} {name!r}. {suggest(name, self.names(group))}"
            + " A column or a file goes after --pseudotime." * (group == "pseudotime"),
        )
        if name not in self.files[group]:
            return {"adapter": name}
        path = self.files[group][name]
        # Starting Hydra costs more than a small job, and adds nothing to our own plain files.
        is_plain = path.is_relative_to(self.folders[0]) and b"defaults:" not in path.read_bytes()
        settings = (
            OmegaConf.to_container(OmegaConf.load(path)) if is_plain else self._compose(group, name)
        )
        require(isinstance(settings, dict), f"{path} must hold `key: value` lines.")
        return substitute(settings, "{here}", literal(str(path.parent)))

    def _compose(self, group: str, name: str) -> Any:
        path = self.files[group][name]
        search_path = ",".join(_quoted(f"file://{folder}") for folder in self.folders[1:])
        overrides = [f"~{other}" for other in GROUPS if other != group and self.defaults[other]]
        overrides += [f"{group}={_quoted(name)}", f"hydra.searchpath=[{search_path}]"]
        try:
            with _own_hydra(self.folders[0]):
                node = OmegaConf.to_container(compose("config", overrides))
        except (
            HydraException,
            OmegaConfBaseException,
            yaml.YAMLError,
            ValueError,
            OSError,
        ) as error:
            raise InputError(f"Cannot read {path}: {' '.join(str(error).split())}") from error
        return node.get(group) if isinstance(node, dict) else None


@contextmanager
def _own_hydra(folder: Path) -> Iterator[None]:
    """Start Hydra on our configs, and give any Hydra application around us its state back."""
    outer = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with initialize_config_dir(str(folder), version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra = outer


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def literal(text: str) -> str:
    """Keep a path or a name from being read as an interpolation."""
    return text.replace("${", r"\${")


def resolve(node: Node, config: Node, name: str) -> Node:
    """Resolve `${...}` against the top-level settings and the groups composed so far."""
    if "${" not in repr(node):
        return node
    try:
        whole = OmegaConf.create(config | node, flags={"allow_objects": True})
        return {group: OmegaConf.to_container(whole[group], resolve=True) for group in node}
    except OmegaConfBaseException as error:
        raise InputError(f"In the settings of {name!r}: {str(error).splitlines()[0]}.") from error


def substitute(value: Any, old: str, new: str) -> Any:
    """Replace text in every string of a config."""
    if isinstance(value, str):
        return value.replace(old, new)
    if isinstance(value, Mapping):
        return {key: substitute(item, old, new) for key, item in value.items()}
    if isinstance(value, Sequence):
        return [substitute(item, old, new) for item in value]
    return value
