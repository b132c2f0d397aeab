"""What `watch` costs: on a handler of 1 ms, and on patterns that match too much."""

import contextlib
import os
import signal
import time
from pathlib import Path

from harness import PROGRAM
from harness.interpreters import find

from .overheads import long_slowdown, slowdown
from .subjects import Loop
from .tracers import ours
from .verdicts import judge

GROUPS = 15  # those of a coroutine scatter over two points
HANDLERS = {"def": ("millisecond", "millisecond"), "async def": ("tasks", "handler")}


@contextlib.contextmanager
def launched(python, workload, pattern):
    """The subject, and a context in which it is watched. Outside that the tracer is stopped."""
    prefix = PROGRAM, "watch", "-o", "/dev/null", "-F", pattern, "--", python, "-B"
    with Loop(python, workload, prefix=prefix) as subject:
        tracer = subject.pid
        child = int(Path(f"/proc/{tracer}/task/{tracer}/children").read_text().split()[0])
        os.sched_setaffinity(child, os.sched_getaffinity(tracer))
        os.sched_setaffinity(tracer, os.sched_getaffinity(0))

        def stop():
            os.kill(tracer, signal.SIGTSTP)
            os.waitpid(tracer, os.WUNTRACED)

        @contextlib.contextmanager
        def watching(subject):
            os.kill(tracer, signal.SIGCONT)
            time.sleep(0.1)
            yield subject
            stop()

        stop()
        yield subject, watching
        os.kill(tracer, signal.SIGCONT)


def watch():
    python = find("3.12")
    for kind, (workload, pattern) in HANDLERS.items():
        with Loop(python, workload) as subject:
            cost = slowdown(subject, ours("watch", "-F", pattern), GROUPS)
            judge(f"watch of a handler of 1 ms, {kind}, attached", cost, 2, "%")
        with launched(python, workload, pattern) as (subject, watching):
            judge(
                f"watch of a handler of 1 ms, {kind}, launched",
                slowdown(subject, watching, GROUPS),
                2,
                "%",
            )


def watch_too_much():
    for pattern in "fib", "*":
        with Loop(find("3.12"), "fib") as subject:
            cost = long_slowdown(subject, ours("watch", "-F", pattern, "-t", "1h"), 20)
            judge(f"watch -F '{pattern}' of fib, over 20 s", cost, 15, "%")
