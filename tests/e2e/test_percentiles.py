"""Percentiles, against the durations that a program measured itself."""

import json
import math

import pytest
from harness import on

# A call lasts longer than what its body measures, and less than what its caller does.
TIMED = """
import asyncio, json, sys, time
now = time.monotonic_ns
inner = {"spin": [], "serve": [], "produce": []}
outer = {"spin": [], "serve": [], "produce": []}
paused = []

def spin(ns):
    start = now()
    while now() < start + ns:
        pass
    inner["spin"].append(now() - start)

async def serve(seconds):
    start = now()
    for _ in range(3):
        await asyncio.sleep(seconds)
    inner["serve"].append(now() - start)

def produce():
    start = now()
    yield
    yield
    inner["produce"].append(now() - start)

async def client(seconds):
    start = now()
    await serve(seconds)
    outer["serve"].append(now() - start)

async def clients():
    await asyncio.gather(*(client(0.004 + i / 2000) for i in range(40)))

for ns in [100_000] * 10 + [4_330_000] * 41 + [6_200_000] * 49 + [20_000_000]:
    start = now()
    spin(ns)
    outer["spin"].append(now() - start)
for _ in range(10):
    start = now()
    for _ in produce():
        before = now()
        time.sleep(0.003)
        paused.append(now() - before)
    outer["produce"].append(now() - start)
asyncio.run(clients())
with open(sys.argv[1], "w") as file:
    json.dump([inner, outer, paused], file)
"""


def percentile(values, percent):
    return sorted(values)[max(math.ceil(len(values) * percent / 100), 1) - 1]


@on("3.9", "debian", "3.14", kernel=True)
@pytest.mark.parametrize("recorded", [False, True], ids=["live", "recorded"])
def test_percentiles_are_of_whole_calls(tracer, python, script, tmp_path, recorded):
    source = ("--", python, script(TIMED), tmp_path / "truth")
    if recorded:
        tracer.run("record", "-o", tmp_path / "x.data", *source)
        source = ("-i", tmp_path / "x.data")
    result = tracer.run("report", "--json", *source)
    inner, outer, paused = json.loads((tmp_path / "truth").read_text())

    for name in inner:
        (row,) = result.of("row", function=name)
        assert row["calls"] == len(inner[name])
        for column, percent in {"min_ns": 0, "p50_ns": 50, "p99_ns": 99, "max_ns": 100}.items():
            low, high = percentile(inner[name], percent), percentile(outer[name], percent)
            assert 0.96 * low <= row[column] <= 1.04 * high, (name, column)
        assert sum(inner[name]) <= row["total_ns"] + row["suspended_ns"] <= sum(outer[name])
    assert result.of("row", function="spin")[0]["suspended_ns"] == 0
    assert result.of("row", function="produce")[0]["suspended_ns"] >= sum(paused)


def test_percentiles_of_events(tracer, python, script, tmp_path):
    program = script("import time\nfor s in [0.0001, 0.0043, 0.0043, 0.02] * 10: time.sleep(s)")
    tracer.run("record", "--no-calls", "-e", "syscall", "-o", tmp_path / "x.data", python, program)
    sleeps = tracer.run("replay", "--json", tmp_path / "x.data").of(
        "syscall", name="clock_nanosleep"
    )
    table = tracer.run("report", "--json", "--by", "syscall", tmp_path / "x.data")
    (row,) = table.of("row", name="clock_nanosleep")
    truth = percentile([sleep["duration_ns"] for sleep in sleeps], 50)
    assert row["p50_ns"] == pytest.approx(truth, rel=0.04)
