"""How close the estimates come to a program's untraced times, and what they cost."""

import fcntl
import json
import statistics
import subprocess

from harness import PROGRAM, WORKLOADS
from harness.interpreters import find
from harness.process import parse_records

from .subjects import Loop
from .timers import DISABLE, ENABLE, timers_of
from .tracers import Tracing
from .verdicts import alternate, judge

SHAPES = {
    "calls": "many small calls",
    "loop": "a long loop",
    "c": "C calls",
    "waits": "waits",
    "gil": "threads behind the GIL",
    "web": "a web request",
}
RUNS = 3
PAIRS = 100


def shares(times):
    return {part: 100 * time / sum(times.values()) for part, time in times.items()}


def own_shares(*command):
    """By the program's own clock."""
    return shares(json.loads(subprocess.check_output(command)))


def traced_shares(command, parts, options):
    """Net and measured. A part that has too little evidence gets nothing."""
    report = subprocess.run(
        [PROGRAM, "report", "--json", *options, "--", *command], capture_output=True, check=True
    )
    rows = {row.get("function"): row for row in parse_records(report.stdout)}
    return [
        shares({part: rows[part][key] or 0 for part in parts})
        for key in ("net_total_ns", "total_ns")
    ]


def medians(runs):
    return shares({part: statistics.median(run[part] for run in runs) for part in runs[0]})


def compare(python, shape, options):
    """Prints a row for each part. Returns the greatest error of the medians, and of single runs."""
    command = python, "-B", WORKLOADS / "parts.py", shape, "3"
    runs = []
    for _ in range(RUNS):
        untraced = own_shares(*command)
        runs.append(
            (untraced, *traced_shares(command, untraced, options), own_shares(*command, "cProfile"))
        )
    columns = untraced, net, *_ = [medians(column) for column in zip(*runs, strict=True)]
    for part in net:
        cells = " | ".join(f"{column[part]:.0f}%" for column in columns)
        print(f"| {python.name} | {SHAPES[shape]} | `{part}` | {cells} |", flush=True)

    def error(estimate):
        return max(abs(estimate[part] - untraced[part]) for part in untraced)

    return error(net), max(error(run[1]) for run in runs)


def net_shares(names=("3.9", "3.12", "3.14"), options=()):
    print("| Python | Workload | Part | Untraced | Net | Measured | cProfile |")
    print("|---|---|---|---|---|---|---|")
    errors = {name: [compare(find(name), shape, options) for shape in SHAPES] for name in names}
    for name, of_shapes in errors.items():
        error, single = map(max, zip(*of_shapes, strict=True))
        judge(f"the greatest error of a net share on {name}", error, 10, " points")
        print(f"       in a single run: {single:.1f} points")


def net_shares_patched():
    net_shares(("3.11", "3.14"), ["--patch"])


def cost_ratio(estimated, measured):
    """Of one process under `report` to another under `report --measured`, piece by piece."""
    with (
        Tracing("report", "-p", estimated.pid) as tracer,
        Tracing("report", "--measured", "-p", measured.pid),
        timers_of(tracer) as timers,
    ):

        def run(subject):
            for timer in timers:
                fcntl.ioctl(timer, ENABLE if subject is estimated else DISABLE, 0)
            return subject.run()

        return statistics.median(alternate(run, estimated, measured, PAIRS))


def net_cost():
    """The two processes change places, since no two are equally fast."""
    with Loop(find("3.12"), "short_fib") as one, Loop(find("3.12"), "short_fib") as other:
        ratio = statistics.geometric_mean([cost_ratio(one, other), cost_ratio(other, one)])
    judge("the estimate, on top of the probes", 100 * (ratio - 1), 3, "%")
