"""`watch`: every call of a few functions is timed, and the slow ones are explained."""

import re
import signal
import socket
import textwrap
import time

import pytest
from harness import EVERY, WORKLOADS, on

WATCHPOINT = "with a watchpoint"
EXACT = "using exact probes"

# Runs main() when it is told to, and then waits, so that its memory can still be read.
SERVICE = """
import sys, time
{}
sys.stdout.write("up\\n"); sys.stdout.flush()
sys.stdin.readline()
main()
sys.stdout.write("done\\n"); sys.stdout.flush()
sys.stdin.readline()
"""

HANDLER = """
def spin(seconds):
    end = time.time() + seconds
    while time.time() < end: pass

def fetch(n):
    if n == 7: time.sleep(0.3)

def handle(n, name="x"):
    fetch(n)
    return n

def main():
    for n in range(200):
        handle(n, "caf" + str(n))
"""


def names(record):
    return [frame["function"] for frame in record["stack"]]


@pytest.fixture
def watch(tracer, spawn, python, script):
    def run(source, *options):
        target = spawn(python, script(SERVICE.format(textwrap.dedent(source))))
        target.expect("up")
        watcher = tracer.start("watch", "--json", "-t", "250ms", *options, "-p", target.pid)
        target.send()
        target.expect("done")
        result = watcher.stop()
        target.wait()
        return result

    return run


def calls_of(result):
    return {row["function"].rpartition(".")[2]: row["calls"] for row in result.of("row")}


@on(*EVERY, short=("2.7", "3.7", "3.10", "debian", "3.12", "3.13", "3.14t", "3.15"))
def test_every_call_is_counted_and_the_slow_one_explained(watch, python):
    result = watch(HANDLER, "-F", "handle", "--args")
    assert (EXACT if python.name.endswith("t") else WATCHPOINT) in result.stderr
    (row,), (slow,) = result.of("row"), result.of("slow_call")
    assert (row["function"], row["calls"], row["slow_calls"]) == ("handle", 200, 1)
    assert row["p50_ns"] < row["max_ns"] == slow["duration_ns"]
    assert sum(bucket["count"] for bucket in row["histogram"]) == 200
    assert slow["args"] == {"n": 7, "name": "caf7"}
    assert names(slow) == ["__main__.<module>", "main", "handle"]
    worst = slow["breakdown"][0]
    assert (worst["function"], worst["state"]) == ("fetch", "sleep")
    assert 290e6 < worst["duration_ns"] <= slow["off_cpu_ns"] <= slow["duration_ns"]
    assert not result.summary["notes"] and not result.summary["gaps"]


@pytest.mark.sanitize
@on("libs")
def test_the_slow_requests_of_a_server(tracer, spawn, python, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as door:
        server = spawn(
            *(python, "-B", "-m", "gunicorn", "-w", 3, "-b", f"fd://{door.fileno()}"),
            *("--pythonpath", WORKLOADS, "web_app:app"),
            env={"WL_DIR": tmp_path, "HOME": tmp_path},
            pass_fds=[door.fileno()],
        )
        server.wait_for(lambda: len(list(tmp_path.glob("web_*.db"))) == 3)
        watcher = tracer.start(
            "watch", "--json", "-F", "user", "-t", "30ms", "--args", "-p", server.pid
        )
        watcher.wait_for(lambda: watcher.stderr.count("web_app.user " + WATCHPOINT) == 3)
        spawn(python, WORKLOADS / "web_load.py", door.getsockname()[1], 300).wait()
    result = watcher.stop()
    assert result.of("row")[0]["calls"] == 300
    slow = {call["args"]["uid"]: call for call in result.of("slow_call")}
    for uid in 37, 137, 237:
        waits = {"web_app.load_user": 0, "web_app.render": 0}
        for share in slow[uid]["breakdown"]:
            if share["state"] == "sleep":
                waits[share["function"]] += share["duration_ns"]
        assert waits["web_app.load_user"] > 15e6 and not waits["web_app.render"]


def test_time_on_the_cpu_is_split_by_samples(watch, tmp_path):
    source = HANDLER + textwrap.dedent("""
        def more(): spin(0.4)
        def busy():
            start = time.monotonic_ns()
            more()
            more_ns = time.monotonic_ns() - start
            spin(0.1)
            return more_ns
        def main():
            with open("more_ns", "w") as file: file.write(str(busy()))
    """)
    (slow,) = watch(source, "-F", "busy").of("slow_call")
    shares = slow["breakdown"]
    assert sum(share["duration_ns"] for share in shares) == pytest.approx(slow["duration_ns"], 1e-3)
    in_more = sum(share["duration_ns"] for share in shares if "more" in names(share))
    assert in_more == pytest.approx(int((tmp_path / "more_ns").read_text()), rel=0.125)


@on("2.7", "3.9", "debian", "3.14")
def test_arguments_of_each_kind(watch):
    source = """
        def handle(a, b, c, d, e, f, *rest):
            time.sleep(0.3)
            return lambda: c
        def main(): handle(None, True, -12, 1.5, "x" * 99, [])
    """
    (slow,) = watch(source, "-F", "handle", "--args").of("slow_call")
    assert list(slow["args"].values()) == [
        None,
        True,
        -12,
        1.5,
        "x" * 64 + "...",
        "<list>",
        "<tuple>",
    ]


@on("2.7", "3.10", "debian", "3.12", "3.14")
def test_methods_decorators_recursion_and_threads(watch, python):
    source = """
        import functools, threading
        def logged(function):
            def wrapper(n): return function(n)
            return wrapper
        @logged
        def decorated(n): return n
        class Table(object):
            @property
            def girth(self): return 1
            def __getitem__(self, key): return key
        def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
        def work():
            table = Table()
            for n in range(100):
                decorated(n), table.girth, table[n], fib.__code__.co_name
            fib(10)
        def main():
            thread = threading.Thread(target=work)
            thread.start(); work(); thread.join()
    """
    # Before 3.12 a function takes two of the four watchpoints.
    patterns = ["-Fdecorated", "-Fgirth", "-F__main__.*__getitem__", "-Ffib"]
    calls = {}
    for some in [patterns] if python.version >= (3, 12) else [patterns[:2], patterns[2:]]:
        result = watch(source, *some)
        assert EXACT not in result.stderr
        calls |= calls_of(result)
    assert calls == {"decorated": 200, "girth": 200, "__getitem__": 200, "fib": 354}


@on("3.9", "debian", "3.13", "3.14")
def test_a_slow_call_that_raises(watch):
    source = """
        def handle(n):
            time.sleep(0.3 if n == 2 else 0.001)
            raise ValueError(n)
        def main():
            for n in range(5):
                try:
                    handle(n)
                except ValueError:
                    pass
                time.sleep(0.01)
    """
    result = watch(source, "-F", "handle", "--args")
    (slow,) = result.of("slow_call")
    assert slow["args"] == {"n": 2} and slow["ended"] and calls_of(result) == {"handle": 5}


@on("3.8", "3.9", "3.10", "debian", "3.13")
def test_super_is_not_a_call(watch):
    source = """
        class Table(dict):
            def fetch(self): return super().get(1)
        def main():
            for _ in range(9): Table().fetch()
    """
    assert calls_of(watch(source, "-F", "fetch")) == {"fetch": 9}


@on("3.9", "debian", "3.13")
def test_a_call_ends_when_its_locals_are_freed(watch):
    source = """
        class Slow(object):
            def __del__(self): time.sleep(0.01)
        def handle():
            kept = Slow()
            time.sleep(0.3)
        def main(): handle()
    """
    result = watch(source, "-F", "handle")
    assert result.of("slow_call", ended=True) and calls_of(result) == {"handle": 1}


COROUTINE = """
import asyncio
async def handle(n):
    await asyncio.sleep(0.3 if n == 23 else 0.001)
    if n == 23: time.sleep(0.02)
async def serve(first):
    for n in range(first, first + 10):
        await handle(n)
async def all_of(coroutines): await asyncio.gather(*coroutines)
"""


@on("3.8", "debian", "3.12", "3.14", "3.14t")
def test_a_coroutine_is_timed_from_start_to_finish(watch, python):
    source = COROUTINE + "def main(): asyncio.run(all_of(serve(10 * n) for n in range(5)))"
    result = watch(source, "-F", "handle", "--args")
    (slow,) = result.of("slow_call")
    assert (EXACT in result.stderr) == python.name.endswith("t")
    assert calls_of(result) == {"handle": 50} and slow["args"] == {"n": 23}
    assert slow["duration_ns"] > 320e6 and slow["suspended_ns"] > 250e6
    assert 19e6 < slow["off_cpu_ns"] <= slow["duration_ns"] - slow["suspended_ns"]


@on("3.8", "3.10", "debian", "3.12", "3.13", "3.14", "3.15")
def test_a_task_is_explained_by_its_awaits(watch, tmp_path):
    source = """
        import asyncio
        async def query(): await asyncio.sleep(0.3)
        async def handle():
            await asyncio.sleep(0.1)
            await query()
        async def serve(): await asyncio.gather(handle(), handle())
        def main(): asyncio.run(serve())
    """
    result = watch(source, "-F", "handle")
    assert EXACT not in result.stderr and calls_of(result) == {"handle": 2}
    lines = (tmp_path / "script.py").read_text().splitlines()
    for slow in result.of("slow_call"):
        places = [(lines[p["line"] - 1].strip(), p["state"]) for p in slow["by_function"][:2]]
        assert places == [
            ("async def query(): await asyncio.sleep(0.3)", "suspended"),
            ("await asyncio.sleep(0.1)", "suspended"),
        ]
        *_, caller, callee, inside = slow["breakdown"][0]["stack"]
        assert lines[caller["line"] - 1].strip() == "await query()"
        assert (callee["function"], inside["function"]) == ("query", "asyncio.tasks.sleep")


@pytest.mark.parametrize(
    ("python", "pattern", "reason"),
    [
        ("debian", "f?", "more functions match"),
        ("3.9", "numbers", "it is a generator"),
        ("3.12", "genericpath.exists", "immortal"),
    ],
    indirect=["python"],
)
def test_where_a_watchpoint_cannot_serve(watch, pattern, reason):
    source = """
        import os
        for n in range(5): exec("def f%d(): pass" % n)
        def numbers(): yield 1; yield 2
        def main():
            def inner(): pass
            for _ in range(9): f3(), list(numbers()), inner(), os.path.exists("x")
    """
    result = watch(source, "-F", pattern)
    assert re.search(f"{EXACT}.*{reason}", result.stderr)
    assert list(calls_of(result).values()) == [9]


@on("debian", "3.12", "3.14")
def test_generators_and_nested_functions_need_no_call_probes(watch):
    source = """
        def numbers(): yield 1; yield 2
        def outer(n):
            def inner(): return n
            return inner()
        def main():
            for n in range(9): outer(n), list(numbers())
    """
    result = watch(source, "-F", "numbers", "-F", "inner")
    assert EXACT not in result.stderr and calls_of(result) == {"numbers": 9, "inner": 9}


@on("2.7", "3.10", "debian", "3.14")
def test_a_function_is_found_whatever_holds_it(watch):
    source = """
        class Task(object):
            def __init__(self, function): self.parts = [{"run": function}]
        scope = {"__name__": "tasks"}
        exec("def bill(): pass", scope)
        task = Task(scope.pop("bill"))
        def main():
            for _ in range(9): task.parts[0]["run"]()
    """
    result = watch(source, "-F", "bill")
    assert EXACT not in result.stderr and calls_of(result) == {"bill": 9}


@pytest.mark.parametrize("launched", [False, True])
def test_a_name_of_ones_own_leaves_the_library_out(watch, tracer, python, script, launched):
    source = textwrap.dedent("""
        import os, queue, subprocess
        def get(): return os.environ.get("HOME")
        def main():
            for _ in range(9): get()
    """)
    if launched:
        script(source, "own.py")
        program = script("import queue, configparser, own; own.main()")
        result = tracer.run("watch", "--json", "-F", "get", "--", python, "-B", program)
    else:
        result = watch(source, "-F", "get")
    assert [(row["function"].removeprefix("own."), row["calls"]) for row in result.of("row")] == [
        ("get", 9)
    ]
    assert EXACT not in result.stderr


def test_functions_that_are_defined_later_and_workers_that_are_forked_later(
    tracer, spawn, python, script
):
    source = """
        import os
        print("up", flush=True); input()
        exec("def late(): pass")
        late()
        for _ in range(3):
            os.wait() if os.fork() else (late(), late(), os._exit(0))
    """
    target = spawn(python, script(source))
    target.expect("up")
    watcher = tracer.start("watch", "--json", "-F", "late", "-p", target.pid)
    target.send()
    result = watcher.wait()
    assert calls_of(result) == {"late": 7} and not result.summary["gaps"]


@on("3.9", "debian", "3.14")
def test_a_launched_program_loses_no_call_and_gets_no_call_probes(tracer, python, script):
    """On one CPU, where the kernel switches straight between a parent and its child."""
    source = """
        import multiprocessing, os, subprocess
        def tick(_): pass
        if __name__ == "__main__":
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            for _ in range(20):
                subprocess.run("true", preexec_fn=os.sched_yield)
            tick(0)
            for way in "spawn", "fork":
                with multiprocessing.get_context(way).Pool(2) as pool:
                    pool.map(tick, range(100))
    """
    result = tracer.run("watch", "--json", "-F", "tick", "--", python, script(source))
    assert calls_of(result) == {"tick": 201}
    assert EXACT not in result.stderr and not result.summary["gaps"]


@pytest.mark.parametrize("method", [(), ["--exact"]], ids=["watchpoints", "probes"])
def test_a_hot_function_is_watched_within_the_budget(tracer, spawn, python, script, method):
    source = """
        import select
        def hot(): pass
        print("up", flush=True); input()
        calls = 0
        while not select.select([0], [], [], 0)[0]:
            for _ in range(10000): hot()
            calls += 10000
        print(calls)
    """
    target = spawn(python, script(source))
    assert target.readline() == "up"
    options = "-F", "hot", "-t", "1h", *method
    watcher = tracer.start("watch", "--json", *options, "-p", target.pid)
    target.send()

    def has_missed_most():
        watcher.send_signal(signal.SIGUSR2)
        return re.search(r'"seen_percent": ?[1-3]?\d[.,]', watcher.stdout)

    watcher.wait_for(has_missed_most, "the probes to be lifted")
    target.send()
    calls = int(target.readline())
    result = watcher.wait()
    row = result.of("row")[-1]
    assert row["calls"] < calls / 2 and row["seen_percent"] < 50
    assert "--max-overhead" in result.summary["gaps"][0]["cause"]


def test_the_breakdown_is_by_own_functions_and_shows_collections(tracer, python, script):
    source = """
        import ast, gc, time
        kept = [[] for _ in range(300000)]
        def for_a_while(job):
            end = time.thread_time() + 0.15
            while time.thread_time() < end: job()
        def summarise(): ast.unparse(ast.parse("print(a + b * [c, (d, {e: f})])\\n" * 99))
        def tidy(): gc.collect()
        def work():
            for_a_while(summarise), for_a_while(tidy)
        gc.disable()
        work()
    """
    before = time.time_ns()
    tracer.run("watch", "--record", "w.data", "-F", "work", "--", python, script(source))
    (slow,) = tracer.run("watch", "--json", "w.data").of("slow_call")
    assert before < slow["unix_time_ns"] < time.time_ns()
    places = {(p["function"], p["state"]): p["duration_ns"] for p in slow["by_function"]}
    assert places["summarise", "running"] > 0.1e9 and places["tidy", "gc"] > 0.1e9
    assert sum(places.values()) == pytest.approx(slow["duration_ns"], rel=1e-3)
    text = tracer.run("watch", "w.data").stdout
    assert time.strftime("%F %T", time.localtime(slow["unix_time_ns"] // 10**9)) in text
    assert re.search(r"running +work > for_a_while > summarise > ast\.\w+ \(", text)
    assert re.search(r"\n +(.*, )?\d+ ms gc", text)


def test_text_ends_with_a_histogram_and_percentiles(tracer, python, script):
    program = script(f"import time\n{HANDLER}\nmain()")
    text = tracer.run(
        "watch", "-F", "handle", "-t", "250ms", "--args", "--", python, program
    ).stdout
    assert re.search(r"ms \[ *\d+\] handle\(n=7, name='caf7'\) .*\n +at .* > main > handle\n", text)
    assert re.search(r"ms  sleep +handle > fetch \(.*script.py:8\)", text)
    assert re.search(r"#.*\n(.*\n)*.*P50.*P99.*\n +200 +100.00% +1 .* handle\n$", text)


def test_a_pattern_that_matches_nothing_is_reported(watch):
    assert re.search("hnadle.*matched no", watch(HANDLER, "-F", "hnadle").stderr)
