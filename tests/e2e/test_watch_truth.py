"""`watch` agrees with a timing decorator inside the target, whatever a call does."""

import json
import random
import textwrap

import pytest
from harness import EVERY, on, patched

SLOW_NS = 20e6

# What a handler may do before it ends. Each looks at its frame or its code, or keeps one.
DEEDS = [
    "logging.info('x')",
    "warnings.warn('x')",
    "traceback.extract_stack()",
    "kept.append(sys._getframe())",
    "kept.append(sys._getframe().f_code)",
    "del kept[:]",
    "inspect.getsourcefile(sys._getframe()), dis.findlabels(sys._getframe().f_code.co_code)",
    "gc.collect(0)",
    "(lambda **named: named)(code=sys._getframe().f_code)",
    "try: fail()\nexcept KeyError: kept.append(sys.exc_info())",
    "try: fail()\nexcept KeyError: logging.exception('x')",
    "[n for _ in range(2)]",
]
ENDS = [
    "return n",
    "raise KeyError(n)",
    "fail()",
    "try: fail()\nfinally: pause(0)",
    "try: return n\nfinally: logging.info('x')",
    "try: fail()\nexcept ValueError: pass",
    "try: fail()\nexcept KeyError: raise",
    "with open(os.devnull): fail()",
]

PROGRAM = """
import dis, gc, inspect, json, logging, os, sys, time, traceback, warnings
logging.basicConfig(filename=os.devnull, level=logging.INFO)
warnings.simplefilter("ignore")
clock = getattr(time, "perf_counter", time.time)
kept, times = [], []
def fail(): raise KeyError
{definitions}
sys.stdout.write("up\\n"); sys.stdout.flush(); sys.stdin.readline()
main()
sys.stdout.write(json.dumps(times) + "\\n"); sys.stdout.flush(); sys.stdin.readline()
"""

PLAIN = """
import threading
pause = time.sleep
def timed(function):
    def wrapper(n):
        start = clock()
        try:
            return function(n)
        finally:
            times.append(clock() - start)
    return wrapper
@timed
def handler(n):
{body}
def serve(first):
    for n in range(first, first + 20):
        try:
            handler(n)
        except KeyError:
            if n % 3 == 0: kept.append(sys.exc_info())
def main():
    threads = [threading.Thread(target=serve, args=[n]) for n in (0, 20)]
    [thread.start() for thread in threads]
    serve(40)
    [thread.join() for thread in threads]
"""

ASYNC = """
import asyncio
pause = asyncio.sleep
def timed(function):
    async def wrapper(n):
        start = clock()
        try:
            return await function(n)
        finally:
            times.append(clock() - start)
    return wrapper
@timed
async def handler(n):
{body}
async def serve(first):
    for n in range(first, first + 20):
        task = asyncio.ensure_future(handler(n))
        if n % 20 == 9:
            asyncio.get_event_loop().call_later(0.03, task.cancel)
        await asyncio.wait([task])
        if not task.cancelled() and task.exception() and n % 3 == 0: kept.append(task)
async def serve_all(): await asyncio.gather(serve(0), serve(20), serve(40))
def main(): asyncio.new_event_loop().run_until_complete(serve_all())
"""


def generate(kind, seed):
    choose = random.Random(seed)
    steps = [*choose.sample(DEEDS, 3), "pause(0.04 if n % 10 == 9 else 0.004)"]
    choose.shuffle(steps)
    for number, end in enumerate(choose.sample(ENDS, choose.randint(1, 4))):
        steps.append(f"if n % 7 == {number}:\n" + textwrap.indent(end, "    "))
    body = textwrap.indent("\n".join(steps), "    ")
    if kind is ASYNC:
        body = body.replace("pause(", "await pause(")
    return PROGRAM.format(definitions=kind.format(body=body))


def assert_agrees(result, times):
    """The decorator's clock is outside the call, so a thread may wait for a CPU in between."""
    (row,) = result.of("row")
    assert (row["calls"], row["seen_percent"]) == (len(times), 100)
    assert not result.summary["notes"] and not result.summary["gaps"]
    slow = [call["duration_ns"] for call in result.of("slow_call")]
    assert sum(ns > 1.4 * SLOW_NS for ns in times) <= len(slow) <= sum(ns > SLOW_NS for ns in times)
    for percent in 50, 90:
        rank = -(-len(times) * percent // 100) - 1
        assert 0.95 * times[rank - 3] <= row[f"p{percent}_ns"] <= 1.02 * times[rank]


def assert_owns_up(result, times):
    """Up to 3.10 a frame that is kept can leave by an exit that has no watchpoint."""
    (row,) = result.of("row")
    assert "using exact probes" in result.stderr and row["seen_percent"] < 100
    assert row["calls"] < len(times) and row["max_ns"] <= times[-1]
    assert all(call["duration_ns"] <= times[-1] for call in result.of("slow_call"))


@pytest.fixture
def check(tracer, spawn, python, script):
    def compare(seeds):
        for seed in seeds:
            for kind in [PLAIN, ASYNC] if python.version >= (3, 6) else [PLAIN]:
                name = f"seed_{seed}_{'async' if kind is ASYNC else 'plain'}.py"
                target = spawn(python, script(generate(kind, seed), name))
                assert target.readline() == "up"
                options = "-F", "handler", "-t", f"{SLOW_NS:.0f}ns", "--max-overhead", 0
                watcher = tracer.start("watch", "--json", *options, "-p", target.pid)
                target.send()
                times = sorted(1e9 * time for time in json.loads(target.readline()))
                result = watcher.stop()
                target.wait()
                if python.version < (3, 11) and "a call ended unseen" in result.stderr:
                    assert_owns_up(result, times)
                    continue
                assert ("exact probes" in result.stderr) == python.name.endswith("t"), name
                assert_agrees(result, times)

    return compare


@on(
    *EVERY,
    *patched("debian", "3.12", "3.13", "3.14", "3.15"),
    short=("2.7", "3.8", "debian", "3.12", "3.14t", "3.15", "3.13+patch"),
)
def test_generated_handlers(check, python):
    check([sum(python.version[:2])])


@pytest.mark.long
@pytest.mark.parametrize("seed", range(100, 112))
@on(*EVERY)
def test_more_generated_handlers(check, seed):
    check([seed])
