"""The page on adding a method is run as written: its files are saved, and its commands called."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "adding-a-method.md"


def test_every_example_of_adding_a_method_runs(cli, write, results):
    printed = ""
    for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if language != "sh":
            name, _, content = text.partition("\n")
            write(name.removeprefix("# "), content)
            continue
        for line in text.splitlines():
            ran = cli(line.removeprefix("scintime-bench "))
            assert ran.code == 0, (line, ran.out, ran.err)
            printed += ran.out
    for entry in (r"lagged \(lag=10\)", "lagged", "lagged_far", "means", "theirs"):
        assert re.search(rf"^{entry} +0\.\d{{3}} ", printed, re.MULTILINE), entry


def test_the_python_example_runs(results):
    (code,) = re.findall(
        r"```python\n(.*?)```", PAGE.with_name("python.md").read_text("utf-8"), re.DOTALL
    )
    names = {}
    exec(code, names)
    assert set(names["scores"]["status"]) == {"done"}
