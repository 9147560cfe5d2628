"""One module a verb, with `add_arguments` and `run`.

Results go to standard output, and all else to the log. Libraries are imported inside `run`, so
that `--help` answers at once.
"""
