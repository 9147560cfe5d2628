"""`python -m scintime_bench` is the `scintime-bench` command."""

import sys

from scintime_bench.cli.main import main

sys.exit(main())
