"""Write a table as booktabs LaTeX, Markdown or CSV."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import pandas as pd

from scintime_bench.report import escape
from scintime_bench.report.tables.table import Cell, Table

MAX_FLOAT_HEIGHT = 44
"""In lines of text. A float cannot break across pages, so a longer table is continued."""
MAX_FLOAT_COLUMNS = 8
WRAP_AT = 34
"""Characters. Longer text goes in a paragraph column, of about this width."""
_MARKS = {"*": "*", "†": r"\dagger", "‡": r"\ddagger", "§": r"\S"}


def to_csv(data: pd.DataFrame) -> str:
    """Write a frame so that no spreadsheet takes a name for a formula."""
    safe = data.rename(columns=escape.spreadsheet)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(escape.spreadsheet)
    # With this ending, a lone carriage return in a name is quoted on every version of Python.
    return safe.to_csv(index=False, lineterminator="\r\n")


def to_markdown(table: Table) -> str:
    """Write a pipe table, with its caption below."""
    lines = [
        [escape.markdown(title) for title in table.header],
        [":--" if side == "l" else "--:" for side in table.alignment],
        *([_markdown_cell(cell) for cell in line] for line in table.lines),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{grid}\n\n**{escape.markdown(table.title)}.** {escape.markdown(table.caption)}\n"


def _markdown_cell(cell: Cell) -> str:
    text = escape.markdown(cell.text)
    wrapper = "**" if cell.bold else "*" if cell.tone == "problem" else ""
    return f"{wrapper}{text}{wrapper}{escape.markdown(cell.marks)}"


def to_latex(table: Table) -> str:
    """Write one float, or several if the table is too long or too wide for a page."""
    others, step = range(1, len(table.header)), MAX_FLOAT_COLUMNS - 1
    parts = [
        _tabular(table, page, [0, *others[start : start + step]])
        for start in range(0, len(others), step)
        for page in _pages(table)
    ]
    title = escape.latex(table.title)
    first = rf"\caption{{\textbf{{{title}.}} {escape.latex(table.caption)}}}"
    captions = [f"{first}\n\\label{{tab:{table.stem}}}"]
    captions += [rf"\caption{{{title}, continued.}}"] * (len(parts) - 1)
    floats = [
        f"\\begin{{table}}[htbp]\n\\centering\n{caption}\n\\smallskip\\small\n"
        "\\setlength{\\tabcolsep}{4pt}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"{part}}}\n\\end{{table}}\n"
        for caption, part in zip(captions, parts, strict=True)
    ]
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\\clearpage\n".join(floats)


def _pages(table: Table) -> Iterator[list[Sequence[Cell] | None]]:
    """Yield each float's lines, with None for a rule."""
    page: list[Sequence[Cell] | None] = []
    height = 0
    for block in filter(None, table.blocks):
        for index, line in enumerate(block):
            own_height = 1 + max(len(cell.text) for cell in line) // WRAP_AT
            if page and height + own_height > MAX_FLOAT_HEIGHT:
                yield page
                page, height = [], 0
            page += [None, line] if page and index == 0 else [line]
            height += own_height
    yield page


def _tabular(table: Table, page: Sequence[Sequence[Cell] | None], columns: Sequence[int]) -> str:
    wrapped = {i for i in columns if any(line and len(line[i].text) > WRAP_AT for line in page)}
    sides = "".join("p{16em}" if i in wrapped else table.alignment[i] for i in columns)
    header = [_latex_title(table.header[i], table.alignment[i]) for i in columns]
    lines = [
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
    ]
    for line in page:
        if line is None:
            lines.append(r"\midrule")
            continue
        cells = [_latex_cell(line[i], is_wrapped=i in wrapped) for i in columns]
        lines.append(" & ".join(cells) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _latex_title(title: str, side: str) -> str:
    """Stack the words of a long heading, which would otherwise set its column's width."""
    lines = textwrap.wrap(escape.one_line(title), max(12, len(title) // 3), break_long_words=False)
    stacked = r"\\".join(map(escape.latex, lines))
    if len(lines) < 2:
        return stacked
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _latex_cell(cell: Cell, *, is_wrapped: bool) -> str:
    text = escape.latex(cell.text)
    if is_wrapped:
        text = re.sub(r"(\\_|[/,])(?=\w)", r"\1\\allowbreak{}", text)
        return rf"\parbox[t]{{\linewidth}}{{\raggedright {text}\strut}}"
    if cell.value is not None:
        text = text.replace(r" $\pm$ ", r"\,$\pm$\,")
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    elif cell.tone == "problem":
        text = rf"\textit{{{text}}}"
    return text + (f"$^{{{''.join(_MARKS[mark] for mark in cell.marks)}}}$" if cell.marks else "")
