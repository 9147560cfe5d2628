"""The report's tables, each made once and written as HTML, LaTeX, Markdown and CSV."""
