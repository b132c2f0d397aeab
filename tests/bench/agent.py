"""What the agent takes, and what it costs the processes that it samples."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

from harness import NEW_PID_NAMESPACE, PROGRAM
from harness.agent import Pages, Receiver
from harness.interpreters import find
from harness.leftovers import map_entries, objects_of

from .resources import MIB, cpu_seconds, own_memory
from .subjects import Service
from .tracers import Running
from .verdicts import judge

SCRAPE_SECONDS = 15

# Every two seconds the next twenty take over, twenty frames deep.
CROWD = """
import os, time
def work(depth, end):
    if depth: return work(depth - 1, end)
    while time.monotonic() < end: sorted(str(n) for n in range(500))
for number in range(199):
    if not os.fork(): break
else: number = 199; print("ready", flush=True)
while True:
    time.sleep((number // 20 * 2 - time.monotonic()) % 20)
    work(20, time.monotonic() + 2)
"""

# Each has functions that no other has. Every tenth forks a child, which becomes another program.
SHORT = """
import os, sys, time
number = int(sys.argv[1])
exec(f"def work_{number}(): sum(range(400000)); time.sleep(0.005)\\nwork_{number}()")
if number % 10 == 0: os.spawnlp(os.P_WAIT, "true", "true")
"""


@contextlib.contextmanager
def running_agent(*args):
    """It is pushed to and scraped as in a fleet, and must lose nothing."""
    with Receiver() as receiver:
        limited = ["prlimit", "--nofile=1024", "env", "no_proxy=*", PROGRAM, "agent"]
        outputs = ["--listen", "0", "--pyroscope", receiver.url]
        with Running(*limited, *outputs, *args, ready="pybpftrace: ready") as agent:
            agent.pages = Pages(agent.output)
            yield agent
    assert not agent.process.returncode and re.search(r"\b0 lost", agent.output), agent.output


def kernel_memory(pid):
    """MiB in its BPF maps and rings."""
    show = ["bpftool", "--json", "map", "show", "id"]
    numbers = (str(number) for kind, number in objects_of(pid) if kind == "map")
    maps = (json.loads(subprocess.check_output([*show, number])) for number in numbers)
    return sum(each["bytes_memlock"] for each in maps) / MIB


def agent():
    with Running(*NEW_PID_NAMESPACE, find("debian"), "-Sc", CROWD, ready="ready") as crowd:
        with running_agent() as agent:
            time.sleep(5)
            start, before = time.monotonic(), cpu_seconds(agent.pid)
            for _ in range(4):
                time.sleep(SCRAPE_SECONDS)
                assert agent.pages.total("processes") > 200
            share = (cpu_seconds(agent.pid) - before) / (time.monotonic() - start)
            judge("agent over 200 processes, CPU", 100 * share, 0.5, "%")
            own, kernel = own_memory(agent.pid), kernel_memory(agent.pid)
            judge(f"its memory, with {kernel:.0f} MiB of maps and rings", own + kernel, 50, " MiB")
        crowd.process.kill()


def agent_overhead():
    """The fastest of many short runs, once the agent has the names of the functions."""
    alone, beside = [], []
    with Service(find("bench")) as subject:
        for _ in range(20):
            alone += (subject.measure() for _ in range(4))
            with running_agent("-p", subject.pid):
                subject.measure(0.5)
                beside += (subject.measure() for _ in range(4))
    judge("gunicorn beside the agent", min(beside) / min(alone), 1.05)


def agent_soak(minutes=30, processes=20000):
    def level():
        # It opens files of /proc for a moment now and then.
        descriptors = min(len(os.listdir(f"/proc/{agent.pid}/fd")) for _ in range(200))
        return own_memory(agent.pid), descriptors, map_entries(agent.pid)

    levels, python, rounds = [], find("debian"), minutes * 60 // SCRAPE_SECONDS
    Path("short.py").write_text(SHORT)
    with running_agent() as agent:
        start = time.monotonic()
        for number in range(processes):
            subprocess.run([python, "-IS", "short.py", str(number)], check=True)
            time.sleep(max(0, start + minutes * 60 * number / processes - time.monotonic()))
            if (number + 1) % (processes // rounds) == 0:
                time.sleep(1)
                assert agent.pages.total("processes") < 5
                levels.append(level())
        assert agent.pages.total("cpu_seconds_total", program="short.py") > processes / 1000
    print(f"{processes} processes in {(time.monotonic() - start) / 60:.0f} minutes")
    # This is a Python process too, and samples find more of its functions.
    kinds = ("memory", 1, " MiB"), ("descriptors", 0, ""), ("map entries", 256, "")
    third = len(levels) // 3
    for (name, limit, unit), values in zip(kinds, zip(*levels, strict=True), strict=True):
        print(f"{name}, every other minute:", *(f"{value:.0f}" for value in values[::8]))
        old, new = max(values[:third]), max(values[-third:])
        judge(f"growth in peak {name} from {old:.0f}, first third to last", new - old, limit, unit)
