"""Find the files of a dataset in BEELINE's layout."""

from pathlib import Path

from scintime_bench.data.beeline import BEELINE_FILES

_NAMES = {key: [name] for key, name in BEELINE_FILES.items()} | {
    "gold_standard": [BEELINE_FILES["gold_standard"], "GroundTruthNetwork.csv"],
    "gene_ordering": ["GeneOrdering.csv"],
}


def find_beeline_files(folder: Path) -> dict[str, Path]:
    """Return the files by the name of their setting; none if the folder has no expression."""
    found = {}
    for key, names in _NAMES.items():
        paths = [folder / f"{name}{suffix}" for name in names for suffix in ("", ".gz")]
        if key == "gold_standard":
            # BEELINE keeps one truth above the folders of a model's replicates.
            paths.append(folder.resolve().parent / names[-1])
        if existing := [path for path in paths if path.is_file()]:
            found[key] = existing[0]
    return found if "expression" in found else {}
