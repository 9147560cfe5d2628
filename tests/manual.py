"""Run a page of the manual as its reader would: save its files, and call its code and commands."""

import re
import shlex
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
SMALLER = {
    # Settings that are added to a command, to keep the tests short.
    r"^run ": "n_permutations=0 views=false controls=[]",
    r"method=\S*(singe|onidsc)": "method.params.replicates=1 method.params.lags=[[3,5]]",
    r"method=\S*genie3": "method.params.n_trees=5",
    r"^regulators \S+h5ad": "n_seeds=1 report=false",
    r"^regulators (kang|worm)": "score=norm dataset.n_variable_genes=400",
    r"^cohort ": "report=false method.params.penalties=0.05 method.params.replicates=1 "
    "method.params.lags=[[3,5]] method.params.kernel_widths=2",
    # These take minutes, or need a cluster, so they are planned and not computed.
    r"experiment=|executor=(slurm|dask)": "--dry-run",
}


def blocks(page, start=""):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(r"^```(\w*)\n(.*?)^```", text[text.index(start) :], re.S | re.M)


def commands(language, text):
    if language == "yaml" and "\njobs:" in text:
        steps = [step for job in yaml.safe_load(text)["jobs"].values() for step in job["steps"]]
        text = "\n".join(step.get("run", "") for step in steps)
    lines = text.replace("\\\n", " ").splitlines()
    found = [re.match(r"(?:\$ )?(?:uv run )?scintime-bench ([^>]*)", line) for line in lines]
    return [shlex.join(shlex.split(one[1], comments=True)) for one in found if one]


def run_page(page, cli, write, *, start=""):
    """Return what the page's commands printed, and the names that its Python defined."""
    printed, names = [], {}
    for language, text in blocks(page, start):
        if file := re.match(r"# (\S+\.\w+)\n", text):
            path = write(file[1], text)
        if language == "python" and (not file or path.name.startswith("test_")):
            names["__file__"] = file and str(path)
            exec(text, names)
            for name in [name for name in names if name.startswith("test_")]:
                names.pop(name)()
        for line in commands(language, text):
            added = [setting for pattern, setting in SMALLER.items() if re.search(pattern, line)]
            ran = cli(" ".join([line, *added]))
            assert ran.code == 0, (line, ran.out, ran.err)
            printed.append(ran.out)
    return "".join(printed), names
