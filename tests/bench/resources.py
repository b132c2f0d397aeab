"""What the tracer itself takes: time to start and to stop, memory, descriptors and CPU."""

import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from harness import NEW_PID_NAMESPACE, PROGRAM
from harness.interpreters import find
from harness.leftovers import map_entries

from .subjects import Loop
from .tracers import Running, Tracing
from .verdicts import judge

MIB = 1 << 20
BUSY = "import time\ndef tick(): time.sleep(0.001)\nprint(flush=True)\nwhile True: tick()"
MOSTLY_IDLE = """
import os, time
def tick(): sum(range(10000))
for _ in range(499):
    if not os.fork(): break
else: print("ready", flush=True)
while True: time.sleep(2 + os.getpid() % 7); tick()
"""


def own_memory(pid):
    """MiB that are resident, without the rings. Those are mapped from BPF maps."""
    regions = re.split(r"\n(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text())
    kept = (region for region in regions if "bpf-map" not in region)
    return sum(int(re.search(r"Rss: +(\d+)", region)[1]) for region in kept) / 1024


def cpu_seconds(pid):
    return (
        sum(int(p.read_text().split()[0]) for p in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        / 1e9
    )


def start_and_stop():
    with Running(find("debian"), "-c", BUSY, ready="\n") as target:
        for link, limit in ("multi", 300), ("perf", 1500):
            starts, stops = [], []
            for _ in range(11):
                start = time.monotonic()
                with Running(PROGRAM, "--json", "--link", link, "-p", target.pid, ready='"call"'):
                    stop = time.monotonic()
                starts.append(1e3 * (stop - start))
                stops.append(1e3 * (time.monotonic() - stop))
            judge(f"start to first event, {link} links", starts, 200, " ms")
            judge(f"detach and exit, {link} links", stops, limit, " ms")


def top():
    python = find("debian")
    with Running(*NEW_PID_NAMESPACE, python, "-Sc", MOSTLY_IDLE, ready="ready") as crowd:
        with Tracing("top", "--batch", "-a") as tracer:
            time.sleep(5)
            before = cpu_seconds(tracer.pid)
            time.sleep(20)
            judge("top over 500 processes, CPU", 5 * (cpu_seconds(tracer.pid) - before), 2, "%")
            judge("top over 500 processes, memory", own_memory(tracer.pid), 100, " MiB")
        crowd.process.kill()


def churn():
    def level_after(processes):
        for _ in range(processes):
            subprocess.run([find("debian"), "-ISc", "sum(range(100000))"], check=True)
        time.sleep(8)
        # It opens files of /proc for a moment now and then.
        descriptors = min(len(os.listdir(f"/proc/{tracer.pid}/fd")) for _ in range(1000))
        return own_memory(tracer.pid), descriptors, map_entries(tracer.pid)

    with Tracing("top", "--batch", "-a") as tracer:
        before, after = level_after(200), level_after(5000)
    # The benchmark is a Python process too, and samples find more of its functions.
    kinds = ("memory", 2, " MiB"), ("descriptors", 0, ""), ("map entries", 50, "")
    for (name, limit, unit), old, new in zip(kinds, before, after, strict=True):
        judge(f"growth in {name} from {old:.0f}, after 5,000 processes", new - old, limit, unit)


def soak():
    levels = []
    with Loop(find("bench"), "stdlib_mix") as subject:
        with Tracing("record", "-p", subject.pid) as tracer:
            for _ in range(60):
                subject.measure(10)
                levels.append(own_memory(tracer.pid))
    judge("memory of record at full rate", max(levels), 64, " MiB")
    growth = statistics.median(levels[-6:]) - statistics.median(levels[6:12])
    judge("its growth from the second minute to the tenth", growth, 1, " MiB")


def timed(*argv):
    """Seconds and peak MiB."""
    measuring = ["/usr/bin/time", "-f", "%M", "-o", "peak.txt"]
    start = time.monotonic()
    subprocess.run(
        [*measuring, *argv], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
    )
    return time.monotonic() - start, int(Path("peak.txt").read_text()) / 1024


def recording():
    with Loop(find("bench"), "stdlib_mix") as subject:
        for name, rounds in ("short.data", 6), ("long.data", 60):
            with Tracing("record", "-p", subject.pid, output=name) as tracer:
                subject.run(rounds)
    events = int(re.search(r"([\d,]+) events", tracer.output)[1].replace(",", ""))
    judge("calls recorded with none lost", events / 2e6, 10, " million", at_least=True)
    judge("size of the recording", os.path.getsize("long.data") / events, 6, " bytes an event")
    rates = [events / timed(PROGRAM, "report", "-i", "long.data")[0] / 1e6 for _ in range(5)]
    judge("report", rates, 10, " million events a second", at_least=True)
    for command in "report", "replay", "export --format perfetto", "export --format chrome":
        short, long = (
            timed(PROGRAM, *command.split(), "-i", name, "-o", "/dev/null")[1]
            for name in ("short.data", "long.data")
        )
        judge(f"memory of {command} on ten times the file, to {short:.0f} MiB", long / short, 1.1)


def symbols():
    """The whole of a run that crashes in a big library, less the same in a small one."""

    def crash_among(count):
        names = (f"function_{n}" for n in range(count))
        text = "".join(f".globl {n}\n.type {n},@function\n{n}: ud2\n.size {n},2\n" for n in names)
        linking = ["gcc", "-shared", "-nostdlib", "-xassembler", "-o", "libmany.so", "-"]
        subprocess.run(linking, input=text.encode(), check=True)
        call = f"import ctypes; ctypes.CDLL('./libmany.so').function_{count - 1}()"
        times = []
        for _ in range(3):
            start = time.monotonic()
            done = subprocess.run(
                [PROGRAM, "crash", find("debian"), "-c", call], capture_output=True
            )
            times.append(time.monotonic() - start)
            assert f"function_{count - 1} ".encode() in done.stdout
        return statistics.median(times)

    judge("symbolizing among 500,000 symbols", crash_among(500_000) - crash_among(1), 1, " s")
