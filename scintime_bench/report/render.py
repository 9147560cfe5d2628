"""Fill a page's template, and turn a table or a figure into its files."""

import base64
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from scintime_bench.report.figures.canvas import Picture
from scintime_bench.report.tables.formats import to_csv, to_latex, to_markdown
from scintime_bench.report.tables.table import Table
from scintime_bench.report.wording import counted, listed


def render(template: str, values: Mapping[str, Any]) -> bytes:
    """Return a page as HTML, with its figures inside."""
    templates = Environment(
        loader=PackageLoader("scintime_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "base64": lambda data: base64.b64encode(data).decode(),
        "counted": counted,
        "listed": listed,
    }
    templates.tests["table"] = lambda item: isinstance(item, Table)
    return templates.get_template(template).render(values).encode()


def exhibit_files(exhibit: Table | Picture) -> dict[str, bytes]:
    """Return the content of each of its formats, by its path within a report's folder."""
    if isinstance(exhibit, Picture):
        return {
            f"figures/{exhibit.stem}.pdf": exhibit.pdf,
            f"figures/{exhibit.stem}.png": exhibit.png,
        }
    texts = {"tex": to_latex(exhibit), "md": to_markdown(exhibit), "csv": to_csv(exhibit.data)}
    return {f"tables/{exhibit.stem}.{suffix}": text.encode() for suffix, text in texts.items()}
