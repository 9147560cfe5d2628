"""Real command lines in processes of their own, for tests that kill them or run two at once."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress

import psutil

MARK = "SCINTIME_BENCH_TEST_MARK"


class Driver:
    """`scintime-bench run`. Every process that it starts inherits its mark."""

    def __init__(self, *arguments):
        self.mark = uuid.uuid4().hex
        command = [sys.executable, "-m", "scintime_bench", "run", "--json", "report=false"]
        self.process = subprocess.Popen(
            [*command, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {MARK: self.mark},
            # A shell's background job ignores Ctrl-C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def rows(self):
        out, err = self.process.communicate(timeout=300)
        assert self.process.returncode == 0, err
        return json.loads(out)

    def stop(self, number):
        """Send a signal to the driver alone, and return its exit code once nothing is left."""
        self.process.send_signal(number)
        self.process.communicate(timeout=60)
        wait_until(lambda: not marked_processes(self.mark))
        return self.process.returncode


def marked_processes(mark):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == mark and process.pid != os.getpid():
                found.append(process)
    return found


def wait_until(condition, timeout_s=120):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, "The condition never came true."
        time.sleep(0.02)


def scores_of(rows):
    """The scores of a DataFrame's or of `--json`'s rows, by method and seed."""
    rows = rows if isinstance(rows, list) else rows.to_dict("records")
    return {(row["method"], row["seed"]): (row["average_precision"], row["auroc"]) for row in rows}
