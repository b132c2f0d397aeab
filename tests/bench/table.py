"""The cost of each mode and each peer, side by side."""

import collections
import contextlib
import functools
import shutil
import statistics

from harness.interpreters import find

from . import tracers
from .floor import floor
from .subjects import Loop, Service
from .tracers import in_process, ours
from .verdicts import judge, spread

REPEATS = 9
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


def measure(python, workload, rows):
    """{row: [cost, ...]}. Every repeat goes through all rows, so that drift touches all alike."""
    costs = collections.defaultdict(list)
    make = Service if workload == "gunicorn" else functools.partial(Loop, workload=workload)
    rows = {"untraced": contextlib.nullcontext, **rows}
    with make(python) as subject:
        for _ in range(REPEATS):
            for name, tracer in rows.items():
                if tracer and (name, workload) != ("uftrace", "gunicorn"):
                    with tracer(subject) as traced:
                        costs[name].append(traced.measure())
    return costs


def ratios(costs, name, base):
    return [cost / other for cost, other in zip(costs[name], costs[base], strict=True)]


def cell(costs, name, workload):
    if not costs or not costs[name]:
        return "-"
    values = [cost * UNITS[workload][1] for cost in costs[name]]
    median = statistics.median(values)
    digits = 0 if median >= 100 else 1 if median >= 10 else 2
    times = statistics.median(ratios(costs, name, "untraced"))
    return (
        f"{median:,.{digits}f} ± {spread(values):.{digits}f} ({times:.{2 if times < 10 else 0}f}×)"
    )


def table():
    print("| Python | Tracer |", *(f"{name}, {unit} |" for name, (unit, _) in UNITS.items()))
    print("|---" * (2 + len(UNITS)) + "|")
    results = {}
    for title, interpreter, workloads, rows in sections():
        found = results[title] = {
            name: measure(find(interpreter), name, rows) for name in workloads
        }
        for name in "untraced", *rows:
            cells = (cell(found.get(workload), name, workload) for workload in UNITS)
            print("|", " | ".join((title, name, *cells)), "|", flush=True)
    print()
    for title, found in results.items():
        for workload, costs in found.items():
            for name, limit in ("`report`", 1.15), ("`record`", 1.25):
                where = f"{name} on {title}, {workload}, to"
                judge(f"{where} the floor", ratios(costs, name, "floor"), limit)
                if costs["bpftrace"]:
                    judge(f"{where} bpftrace", ratios(costs, name, "bpftrace"), 1)
