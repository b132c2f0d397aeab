"""The interpreter's own events: waits for the GIL, collections, imports and exceptions."""

import json
import re
import shutil
import subprocess

import pytest
from harness import EVERY, on
from harness.paths import WORKLOADS

# Debian 11's interpreter lacks the library that ctypes needs.
WITH_GIL = [name for name in EVERY if not name.endswith("t") and name != "bullseye"]


def names(record, key="stack"):
    return [frame["function"] for frame in record[key]]


@pytest.fixture
def run(tracer, python, script):
    def trace(source, events, mode="--no-calls"):
        options = "--json", "--no-sched", mode, "-e", events
        return tracer.run(*options, "--", python, "-B", script(source))

    return trace


@pytest.mark.sanitize
@on("debian", "3.9", "3.14")
def test_heartbeat_waits_behind_hog(tracer, python):
    result = tracer.run("report", "--json", "--by", "gil", "--", python, WORKLOADS / "gil.py", 1)
    worst = result.of("row", function="heartbeat")[0]
    assert (worst["thread"], worst["holder_thread"]) == ("heartbeat", "hog")
    assert worst["holder_function"] == "crunch"
    # It may wait for the GIL once as it starts and once as it ends.
    assert sum(row["count"] for row in result.of("row", function="locked")) <= 3


@on("debian", "3.9", "3.14")
def test_a_wait_for_a_lock_is_no_wait_for_the_gil(run, tmp_path):
    result = run(
        """
        import ctypes, sys, threading, time
        def locked(): lock.acquire()

        lock = threading.Lock()
        lock.acquire()
        sys.setswitchinterval(100)  # so start() returns only once the thread is at the lock
        thread = threading.Thread(target=locked)
        thread.start()
        time.sleep(0.1)
        released = time.monotonic_ns()
        lock.release()
        ctypes.PyDLL(None).usleep(900000)  # keeps the GIL
        thread.join()
        with open("released", "w") as file: file.write(str(released))
        """,
        "gil",
    )
    waits = [wait for wait in result.of("gil_wait") if names(wait)[-1:] == ["locked"]]
    released = int((tmp_path / "released").read_text())
    # On its way to the lock it may wait for a moment to let go of the GIL.
    starts = [wait["ts_ns"] - wait["duration_ns"] for wait in waits if wait["ts_ns"] > released]
    assert min(starts) >= released


@on(*WITH_GIL)
def test_a_wait_has_its_length_and_its_holder(run):
    result = run(
        """
        import ctypes, os, threading
        keeping_the_gil = ctypes.PyDLL(None)
        pipe = os.pipe()

        def hold():
            keeping_the_gil.write(pipe[1], b"x", 1)
            keeping_the_gil.usleep(900000)  # the waiter may be slow to get a CPU
            for _ in range(1000): pass
            os.getcwd(), os.stat(".")

        def want():
            os.read(pipe[0], 1)

        thread = threading.Thread(target=want)
        thread.start()
        while not [t for t in os.listdir("/proc/self/task")
                   if "pipe" in open("/proc/self/task/%s/wchan" % t).read()]:
            pass
        __import__("sys").__dict__.get("setswitchinterval", id)(0.1)
        __import__("sys").__dict__.get("setcheckinterval", id)(500)
        hold()
        thread.join()
        """,
        "gil",
    )
    wait = max(result.of("gil_wait"), key=lambda wait: wait["duration_ns"])
    assert names(wait)[-1] == "want" and wait["duration_ns"] > 200e6
    assert wait["holder_tid"] == wait["pid"] != wait["tid"]
    assert names(wait, "holder_stack")[0] == "__main__.<module>"


@on(*EVERY)
def test_each_collection(run, python):
    result = run(
        """
        import gc
        def litter():
            for _ in range(25):
                cycle = []
                cycle.append(cycle)
        def tidy(generation):
            gc.collect(generation)
        gc.disable()
        gc.collect()
        litter(); tidy(2); tidy(0)
        """,
        "gc",
    )
    full, young = [event for event in result.of("gc") if names(event)[-1:] == ["tidy"]]
    assert (full["collected"], young["collected"]) == (25, 0) and full["duration_ns"] > 0
    # The compiler has changed that build's arguments.
    if python.name != "3.8":
        assert (full["generation"], young["generation"]) == (2, 0)


@on(*EVERY)
def test_collections_that_nobody_asked_for(run):
    result = run("def grow():\n    return [[[]] for _ in range(100000)]\ngrow()", "gc")
    assert any("grow" in names(event) for event in result.of("gc"))


@on(*EVERY)
def test_imports_nest(run, script, python):
    script("import inner", "outer.py")
    script("def f(x):\n    return x + 1\n" * 3000, "inner.py")
    script("raise ValueError", "broken.py")
    result = run(
        """
        def load():
            import outer, outer
            try:
                import broken
            except ValueError:
                pass
        load()
        """,
        "import",
    )
    inner, outer, broken = [event for event in result.of("import") if "load" in names(event)]
    assert [(e["module"], e["depth"], e["failed"]) for e in (inner, outer, broken)] == [
        ("inner", 1, False),
        ("outer", 0, False),
        ("broken", 0, True),
    ]
    assert 0 < inner["compile_ns"] < inner["duration_ns"] < outer["duration_ns"]
    assert 0 < outer["compile_ns"] < outer["duration_ns"] - inner["duration_ns"]


@on("libs", "debian", "3.8", "3.15")
def test_the_import_tree_is_that_of_importtime(tracer, python):
    module = "sqlalchemy" if python.name == "libs" else "asyncio"
    command = python, "-X", "importtime", "-c", f"import {module}"
    result = tracer.run("report", "--json", "--by", "import", "--", *command)
    expected, waiting = [], []
    for indent, name in re.findall(
        r"^import time: +\d+ \| +\d+ \| ( *)(\S+)$", result.stderr, re.M
    ):
        while waiting and waiting[-1][0] > len(indent):
            expected.append((waiting.pop()[1], name))
        waiting.append((len(indent), name))
    expected += [(name, "") for _, name in waiting]
    seen = [(row["module"], row["parent"] or "") for row in result.of("row")]
    assert len(seen) > 100 and sorted(seen) == sorted(expected)


def test_a_module_may_have_any_name(run):
    source = """
        for name in "caf\\xe9", "\\u03bb", "\\udc80":
            try:
                __import__(name)
            except ImportError:
                pass
    """
    missing = [event["module"] for event in run(source, "import").of("import", failed=True)]
    assert missing[-3:] == ["caf\xe9", "\u03bb", "\\udc80"]


@on(*EVERY)
@pytest.mark.parametrize("mode", ["--no-calls", "--max-overhead=0"])
def test_an_exception_is_reported_once_where_it_began(run, mode):
    result = run(
        """
        class Refusal(Exception): pass
        def refuse(): raise Refusal()
        def look(): {}[0]
        def relay(function):
            try:
                function()
            finally:
                pass
        def main():
            for function in refuse, look:
                try:
                    relay(function)
                except Exception:
                    pass
        main()
        """,
        "exception",
        mode,
    )
    seen = [
        (event["exception"].rpartition(".")[2], names(event)[1:])
        for event in result.of("exception")
        if "main" in names(event)
    ]
    assert seen == [
        ("Refusal", ["main", "relay", "refuse"]),
        ("KeyError", ["main", "relay", "look"]),
    ]


def test_forked_children_report_each_event_once(run):
    source = """
        import gc, os, time
        def tidy(): gc.collect(0)
        if os.fork():
            os.wait()
        else:
            for _ in range(100):
                tidy()
                time.sleep(0.005)
    """
    assert sum(names(event)[-1:] == ["tidy"] for event in run(source, "gc").of("gc")) == 100


@on("3.12")
def test_a_build_that_offers_no_site_says_so(tracer, python, tmp_path):
    stripped = shutil.copy(python, tmp_path / "python")
    subprocess.run(["strip", stripped], check=True)
    command = stripped, "-c", "import json"
    result = tracer.run(
        "--json", "--no-calls", "-e", "all", "--", *command, env={"PYTHONHOME": python.prefix}
    )
    (note,) = result.summary["notes"]
    assert "collections of Python 3.12" in json.dumps(note) and "no symbol" in result.stderr
    assert result.of("import", module="json")
