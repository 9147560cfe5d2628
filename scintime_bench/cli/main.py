"""The entry point. Exit codes: 0; 1 for a failed job; 2 for bad input."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from scintime_bench.cli.arguments import parse_arguments
from scintime_bench.core.errors import InputError, MethodError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit code."""
    if argv is None:
        # Collecting the libraries' objects at exit would be a fifth of a short verb's time.
        atexit.register(gc.freeze)
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        # Imported after parsing, so that `--help` answers at once.
        from scintime_bench.cli.display import show_logs

        with show_logs():
            return arguments.run(arguments)
    except InputError as error:
        return _fail(str(error), 2)
    except MethodError as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        # Whatever read our output has stopped, as `head` does. Python would complain at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or error}{place}. Check the path and its disk.", 2)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)


def _fail(message: str, code: int) -> int:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    return code
