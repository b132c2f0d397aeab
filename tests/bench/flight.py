"""record --last: what it costs beside plain record, and that its memory stays bounded."""

import contextlib
import os
import signal
import statistics
import time

from harness.interpreters import find

from .resources import MIB, cpu_seconds, own_memory
from .subjects import Loop
from .tracers import Running, Tracing, ours
from .verdicts import alternate, judge, ratios

# Makes functions and stacks that were never seen before, and short processes.
RESTLESS = """
import itertools, os
print(flush=True)
for n in itertools.count():
    name = f"made_{n}_" + "x" * 100
    exec(f"def {name}(): sum(range(20000))\\n{name}()", {})
    if n % 50 == 0:
        os.fork() or os._exit(0)
        os.wait()
"""


def flying(*options):
    @contextlib.contextmanager
    def trace(subject):
        with Tracing("record", "--last", "1m", *options, "-p", subject.pid, output="."):
            yield subject

    return trace


def flight_cost():
    with Loop(find("debian"), "stdlib_mix") as subject:
        found = ratios(subject, flying(), ours("record"), 11)
        judge("the target under record --last, to plain record", found, 1.05)

        def tracer_cpu(options):
            with Tracing("record", *options, "-p", subject.pid, output="bench.data") as tracer:
                before = cpu_seconds(tracer.pid)
                subject.run(2)
                time.sleep(0.5)
                return cpu_seconds(tracer.pid) - before

        found = alternate(tracer_cpu, ["--last", "1m"], [], 5)
        judge("the tracer's CPU time, to that of plain record", found, 1.1)


def levels_of(tracer, wait, count):
    """Its memory after each wait, with a file now and then."""
    levels = []
    for step in range(count):
        if step % 6 == 5:
            os.kill(tracer.pid, signal.SIGUSR2)
        wait()
        levels.append(own_memory(tracer.pid))
    return levels


def judge_levels(what, levels, limit):
    third = len(levels) // 3
    growth = statistics.median(levels[-third:]) - statistics.median(levels[third : 2 * third])
    judge(f"memory {what}", max(levels), limit, " MiB")
    judge("its growth from the second third of the run to the last", growth, 1, " MiB")


def flight_memory():
    os.mkdir("flight")
    with Loop(find("debian"), "stdlib_mix") as subject:
        options = "--last", "1h", "--max-size", "8M", "--max-files", "3", "-p", subject.pid
        with Tracing("record", *options, output="flight") as tracer:
            levels = levels_of(tracer, lambda: subject.measure(1), 54)
    judge_levels("at full rate, with --max-size 8M", levels, 40)
    sizes = [file.stat().st_size / MIB for file in os.scandir("flight")]
    judge(f"the largest of its {len(sizes)} files", max(sizes), 8, " MiB")

    with Running(find("debian"), "-c", RESTLESS, ready="\n") as target:
        options = "--last", "5s", "--sample=999", "--idle", "-p", target.pid
        with Tracing("record", *options, output="flight") as tracer:
            levels = levels_of(tracer, lambda: time.sleep(1), 120)
    # The bound of `top`, which forgets functions in the same way.
    judge_levels("over ever new functions and processes, with --last 5s", levels, 100)
