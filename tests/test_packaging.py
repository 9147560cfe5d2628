import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_source_file_is_listed_for_the_wheel():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    shipped = set()
    for package in setup["packages"]:
        folder = ROOT / setup["package-dir"].get(package, package.replace(".", "/"))
        for pattern in ["*.py", *setup["package-data"].get(package, [])]:
            shipped.update(folder.glob(pattern))
    present = {
        path
        for top in setup["package-dir"].values()
        for path in (ROOT / top).rglob("[!.]*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert present - shipped == set()
