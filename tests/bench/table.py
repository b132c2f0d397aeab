"""The cost of each mode and each peer, side by side."""

import collections
import itertools
import shutil
import statistics

from harness.interpreters import find

from . import tracers
from .floor import floor
from .subjects import Loop, Service
from .tracers import in_process, ours
from .verdicts import judge, ratios, spread

REPEATS = 7
UNITS = {
    "fib": ("ns a call", 1e9),
    "stdlib_mix": ("ms a round", 1e3),
    "gunicorn": ("ms a request", 1e3),
}
LOOPS = ("fib", "stdlib_mix")
USDT = ("--source", "usdt")


def sections():
    """The title, the interpreter, the workloads and the rows of each."""
    main = {
        "floor": floor,
        "floor, reading the clock": lambda subject: floor(subject, clock=True),
        "`report`": ours("report"),
        "`record`": ours("record"),
        "`trace`": ours("trace"),
        "`report --sample`": ours("report", "--sample"),
        "`report --sample=999`": ours("report", "--sample=999"),
        "`trace --no-calls -e syscall,gil`": ours("trace", "--no-calls", "-e", "syscall,gil"),
        "`mem`": ours("mem"),
        "`crash`": ours("crash"),
        "cProfile": in_process("cProfile"),
        "viztracer": in_process("viztracer"),
        "uftrace": tracers.has_uftrace() and tracers.uftrace,
        "py-spy, 100 Hz": tracers.py_spy(100),
        "py-spy, 1,000 Hz": tracers.py_spy(1000),
    }
    usdt = {
        "floor": floor,
        "floor, USDT": lambda subject: floor(subject, *USDT),
        "`report`": ours("report"),
        "`record`": ours("record"),
        "`report --source usdt`": ours("report", *USDT),
        "bpftrace": shutil.which("bpftrace") and tracers.bpftrace,
    }
    newest = {
        "floor": floor,
        "`report`": ours("report"),
        "`record`": ours("record"),
        "`report --sample=999`": ours("report", "--sample=999"),
        "`profiling.sampling`, 1,000 Hz": tracers.builtin_sampler(1000),
    }
    yield "3.11", "bench", UNITS, main
    yield "3.9", "bullseye", LOOPS, usdt
    yield "3.15", "3.15", LOOPS, newest


def start(python, workload):
    return Service(python) if workload == "gunicorn" else Loop(python, workload)


def measure(python, workload, rows):
    """{row: [(cost, the untraced cost around it), ...]}. Every repeat goes through all rows."""
    found = collections.defaultdict(list)
    with start(python, workload) as subject:
        before = subject.measure(0.15)
        for _, (name, tracer) in itertools.product(range(REPEATS), rows.items()):
            if tracer and (name, workload) != ("uftrace", "gunicorn"):
                with tracer(subject) as traced:
                    cost = traced.measure()
                after = subject.measure(0.15)
                found[name].append((cost, (before + after) / 2))
                found["untraced"].append((after, after))
                before = after
    return found


def cell(found, workload):
    if not found:
        return "-"
    costs = [cost * UNITS[workload][1] for cost, _ in found]
    median = statistics.median(costs)
    digits = 0 if median >= 100 else 1 if median >= 10 else 2
    times = statistics.median(cost / untraced for cost, untraced in found)
    shown = f"{median:,.{digits}f} ± {spread(costs):,.{digits}f}"
    return f"{shown} ({times:.{2 if times < 10 else 0}f}×)"


def table():
    print("| Python | Tracer |", *(f"{name}, {unit} |" for name, (unit, _) in UNITS.items()))
    print("|---" * (2 + len(UNITS)) + "|")
    for title, interpreter, workloads, rows in sections():
        found = {name: measure(find(interpreter), name, rows) for name in workloads}
        for name in "untraced", *rows:
            cells = (cell(found.get(workload, {}).get(name), workload) for workload in UNITS)
            print("|", " | ".join((title, name, *cells)), "|", flush=True)


def exact():
    """Against the floor, which is measured on both sides of each run, and against bpftrace."""
    for title, interpreter, workloads, rows in sections():
        for workload in workloads:
            with start(find(interpreter), workload) as subject:
                for name, limit in ("`report`", 1.15), ("`record`", 1.25):
                    what = f"{name} on {title}, {workload}, to"
                    judge(f"{what} the floor", ratios(subject, rows[name], floor, 25), limit)
                    if peer := rows.get("bpftrace"):
                        judge(f"{what} bpftrace", ratios(subject, rows[name], peer, 3), 1)
