"""`mem` on the programs that need it, beside the tools that live inside them."""

import contextlib
import statistics

from harness.interpreters import find

from .floor import page_floor
from .overheads import slowdown
from .subjects import Loop
from .table import start
from .tracers import in_process, ours
from .verdicts import alternate, judge

PAIRS = 7
PEERS = ("memray", "memray --trace-python-allocators", "tracemalloc")
WORKLOADS = ("json.loads", "numpy_32_KiB", "numpy_2048_KiB", "numpy_16384_KiB", "gunicorn")


def ratios(subject, tracer, seconds=0.5):
    def under(context):
        with context(subject) as traced:
            return traced.measure(seconds)

    return alternate(under, tracer, contextlib.nullcontext, PAIRS)


def mem():
    with Loop(find("bench"), "stdlib_mix") as subject:
        judge("mem on stdlib_mix", slowdown(subject, ours("mem")), 5, "%")
    with Loop(find("bench"), "leaking_json.loads") as subject:
        for options in (), ("--growth",):
            found = ratios(subject, ours("mem", *options), seconds=3)
            judge(" ".join(["mem", *options, "on json.loads with a leak"]), found, 1.15, "×")
    for workload in WORKLOADS:
        with start(find("bench"), workload) as subject:
            floor = statistics.median(ratios(subject, page_floor))
            print(f"       empty programs on {workload}: {floor:.3g}×")
            found = ratios(subject, ours("mem"))
            judge(f"mem on {workload}", found, 1.15, "×")
            judge(
                f"mem --growth on {workload}", ratios(subject, ours("mem", "--growth")), 1.15, "×"
            )
            for peer in PEERS:
                theirs = ratios(subject, in_process(peer))
                judge(
                    f"{peer} on {workload}", theirs, round(statistics.median(found), 3), "×", True
                )
