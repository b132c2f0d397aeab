"""What a target that forks without pause costs itself, and the other users of its interpreter."""

import contextlib
import statistics
import subprocess
import time

from harness.interpreters import find

from .overheads import slowdown
from .subjects import Loop
from .tracers import Tracing
from .verdicts import alternate, judge

# Forks until a line comes, and then says what a fork took on average, with the child's exit.
FORKER = """
import os, select, sys, time
while sys.stdin.readline():
    forks, start = 0, time.perf_counter()
    while not select.select([0], [], [], 0)[0]:
        os.waitpid(os.fork() or os._exit(0), 0)
        forks += 1
    print((time.perf_counter() - start) / forks, flush=True)
    sys.stdin.readline()
"""

# Twice what it was when children ran on probes that every process of the interpreter paid for.
MAX_TRACED_TO_UNTRACED = 3


class Forker(contextlib.AbstractContextManager):
    def __init__(self, python):
        self.process = subprocess.Popen(
            [python, "-c", FORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.times = {True: [], False: []}

    @contextlib.contextmanager
    def forking(self, traced):
        with Tracing("report", "-p", self.process.pid) if traced else contextlib.nullcontext():
            print(file=self.process.stdin, flush=True)
            yield
            print(file=self.process.stdin, flush=True)
            self.times[traced].append(float(self.process.stdout.readline()))

    def __exit__(self, *_):
        self.process.communicate()


def forks():
    python = find("bench")
    with Forker(python) as forker:

        def time_of_fork(traced):
            with forker.forking(traced):
                time.sleep(0.5)
            return forker.times[traced][-1]

        ratios = alternate(time_of_fork, True, False, 7)
        traced, untraced = (1e6 * statistics.median(forker.times[key]) for key in (True, False))
        print(f"       a fork takes {traced:.0f} us traced, {untraced:.0f} us untraced")
        judge("a traced fork, to an untraced one", ratios, MAX_TRACED_TO_UNTRACED)
        with Loop(python, "fib") as subject:
            cost = slowdown(subject, lambda _: forker.forking(True))
            judge("a bystander beside a target that forks without pause", cost, 5, "%")
