"""Costs of a few percent, which take many pairs of runs to tell from noise."""

import contextlib
import statistics
import time

from harness.interpreters import EVERY, find

from .floor import floor, sites
from .subjects import Loop
from .timers import cost_of, empty_timers, timers_of
from .tracers import Tracing, ours
from .verdicts import judge

GROUPS, PAIRS = 5, 8


def slowdown(subject, tracer, groups=GROUPS):
    """Percentages. Noise only ever adds time, so the fastest pieces of a group are compared."""

    def fastest(context):
        with context(subject):
            return subject.measure(pick=min)

    def group():
        pairs = [(fastest(tracer), fastest(contextlib.nullcontext)) for _ in range(PAIRS)]
        traced, untraced = map(min, zip(*pairs, strict=True))
        return 100 * (traced / untraced - 1)

    return [group() for _ in range(groups)]


def sampling():
    for threads in 0, 200:
        with Loop(find("bench"), "stdlib_mix", threads) as subject:
            for rate, limit in (99, 1), (999, 3):
                tracer = Tracing("report", f"--sample={rate}", "-p", subject.pid)
                with tracer, timers_of(tracer) as timers:
                    cost = cost_of(timers, subject)
                judge(f"sampling at {rate} Hz, {threads} more threads", cost, limit, "%")
    with Loop(find("bench"), "stdlib_mix") as subject, empty_timers(999) as timers:
        print(f"       empty timers at 999 Hz: {statistics.median(cost_of(timers, subject)):.3g}%")


def events():
    with Loop(find("bench"), "stdlib_mix") as subject:
        cost = slowdown(subject, ours("trace", "--no-calls", "-e", "syscall,gil"))
        judge("--no-calls -e syscall,gil", cost, 2, "%")


def bystander():
    """The target is idle, since a busy one would take a share of the machine."""
    python = find("bench")
    with Loop(python, "fib") as subject, Loop(python, "fib") as target:
        cost = slowdown(subject, lambda _: ours("report")(target))
        judge("a bystander on the same interpreter", cost, 5, "%")


def two_processes():
    """The second is busy and traced in both cases: by the same tracer, or by another."""
    python = find("bench")
    with Loop(python, "fib") as subject, Loop(python, "fib", cpu=0) as other:

        def cost(*groups):
            with contextlib.ExitStack() as stack:
                for pids in groups:
                    stack.enter_context(Tracing("report", "-p", pids))
                other.ask(4)
                result = subject.measure(pick=min)
                other.answer()
            return result

        both = f"{subject.pid},{other.pid}"
        costs = [cost(both) / cost(subject.pid, other.pid) for _ in range(15)]
        judge("two busy processes under one tracer, to a tracer each", costs, 1.05)


def long_slowdown(subject, tracer, seconds):
    """A percentage. The machine's speed drifts, so a loop without calls is timed all along."""

    def cost(seconds):
        end, work, yardstick = time.monotonic() + seconds, 0, 0
        while time.monotonic() < end:
            work += subject.run(10)
            subject.ask("yardstick")
            yardstick += subject.answer()
        return work / yardstick

    before = cost(seconds / 2)
    with tracer(subject):
        traced = cost(seconds)
    return 100 * (2 * traced / (before + cost(seconds / 2)) - 1)


def budget():
    with Loop(find("bench"), "fib") as subject:
        cost = long_slowdown(subject, ours("report", "--max-overhead", 10), 20)
        judge("--max-overhead 10 over 20 s", cost, 15, "%")


def floors():
    """A second trap, in a site that every call passes, would show as several times the cost."""
    print("| Python | Floor, ns a call | Entries alone | `report` | Sites with two traps |")
    print("|---|---|---|---|---|")
    kinds = floor, lambda subject: floor(subject, roles=["enter"]), ours("report")
    for name in EVERY:
        with Loop(find(name), "fib") as subject:
            costs = [[] for _ in kinds]
            for _ in range(3):
                for kind, found in zip(kinds, costs, strict=True):
                    with kind(subject):
                        found.append(subject.measure(0) * 1e9)
            stepped = ", ".join(site["label"] for site in sites(subject) if site["traps"] > 1)
        cells = (f"{statistics.median(found):,.0f}" for found in costs)
        print("|", " | ".join((name, *cells, stepped)), "|", flush=True)
