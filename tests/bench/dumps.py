"""How long `dump` takes, beside py-spy and pystack."""

import contextlib
import statistics
import subprocess
import time

from harness import PROGRAM, WORKLOADS
from harness.interpreters import find

from .verdicts import alternate, judge

PAIRS = 9


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        time.sleep(0.5)
        try:
            yield str(target.pid)
        finally:
            target.kill()


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def dump():
    python = find("bench-dump")
    peers = {
        "py-spy dump": (python.program("py-spy"), "dump", "--pid"),
        "pystack remote": (python.program("pystack"), "remote"),
    }
    for title, hang in ("a deadlock of two threads", "two_locks"), ("200 idle threads", "crowd"):
        with running(python, WORKLOADS / "hangs.py", hang) as pid:
            ours = PROGRAM, "dump", "-p", pid
            took = statistics.median(seconds(ours) for _ in range(PAIRS))
            print(f"       `dump` of {title} takes {1e3 * took:.0f} ms")
            for name, peer in peers.items():
                ratios = alternate(seconds, ours, (*peer, pid), PAIRS)
                judge(f"`dump` of {title}, to `{name}`", ratios, 1)
    with running(python, WORKLOADS / "many_tasks.py") as pid:
        times = [seconds((PROGRAM, "dump", "--tasks", "-p", pid)) for _ in range(PAIRS)]
        judge("`dump --tasks` of 10,000 tasks", times, 1, " s")
