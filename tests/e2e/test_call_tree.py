"""The main job: an exact call tree of a launched or a running program."""

import collections
import itertools
import signal

import pytest
from harness import EVERY, WORKLOADS, job, on, patched
from harness.calls import assert_complete, calls, counts, named, path
from harness.leftovers import changed_files

# Depth below main, name, whether it is a resumption, and how it is left.
ONE_ITERATION = [
    (1, "identity", False, "return"),
    (1, "constant", False, "return"),
    (1, "__init__", False, "return"),
    (1, "value", False, "return"),
    (1, "__getitem__", False, "return"),
    (1, "two_values", False, "yield"),
    (1, "two_values", True, "yield"),
    (1, "two_values", True, "return"),
    (1, "pass_failure_on", False, "exception"),
    (2, "fail", False, "exception"),
    (1, "identity", False, "return"),
]

FOUR_THREADS = """
    import threading

    go = threading.Event()
    parked = threading.Semaphore(0)

    def inner(times):
        parked.release()
        go.wait()
        for _ in range(times):
            work()

    def outer(times):
        inner(times)

    threads = [threading.Thread(target=outer, args=(n,)) for n in (10, 20, 30, 40)]
    for thread in threads:
        thread.start()
        parked.acquire()
    pause()
    go.set()
    for thread in threads:
        thread.join()
"""

BUSY = """
    import select

    print("busy", flush=True)
    while not select.select([0], [], [], 0.001)[0]:
        work()
    print("done")
"""


def assert_shapes(result, iterations):
    below = [call for call in calls(result) if "main" in path(call)[:-1]]
    seen = [(c.depth - 1, c.function.rpartition(".")[2], c.resume, c.how) for c in below]
    assert seen == ONE_ITERATION * iterations
    assert_complete(result)


@on(*EVERY)
def test_every_way_into_a_frame(tracer, python):
    result = tracer.run("--json", *python.options, "--", python, WORKLOADS / "shapes.py", 50)
    assert_shapes(result, 50)
    assert ("by usdt" in result.stderr) == (python.name == "bullseye")


@pytest.mark.kernel
@pytest.mark.sanitize
def test_the_stock_interpreter_through_perf_uprobes_and_by_default(tracer, python):
    for options in ([], ["--link", "perf"]):
        command = [python, "-S", WORKLOADS / "shapes.py", 20]
        assert_shapes(tracer.run("--json", *options, "--", *command), 20)


@pytest.mark.kernel
def test_a_child_runs_at_its_parents_depth_while_the_parent_waits(tracer, python):
    result = tracer.run("--json", "--", python, "-S", WORKLOADS / "fork_tree.py")
    (fork,) = result.of("fork")
    child, parent = named(result, "inner")
    assert (child.pid, parent.pid) == (fork["child_pid"], fork["pid"])
    assert path(child) == path(parent) == ["__main__.<module>", "main", "outer", "middle", "inner"]

    switches = result.of("sched_out", "sched_in", pid=parent.pid)
    before = [switch for switch in switches if switch["ts_ns"] < child.ts_ns]
    after = switches[len(before) :]
    assert (before[-1]["type"], after[0]["type"]) == ("sched_out", "sched_in")
    assert after[0]["ts_ns"] < parent.ts_ns
    times = [record["ts_ns"] for record in result.records if "ts_ns" in record]
    assert times == sorted(times)


@pytest.mark.sanitize
@on("debian", "bullseye", "3.10", "3.13", "3.14t", kernel=True)
def test_attaching_shows_each_threads_stack_and_exact_counts(tracer, spawn, python, script):
    result = job.attach(tracer, spawn(python, script(job.source(FOUR_THREADS))), *python.options)
    job.assert_traced(result, times=100)
    works = named(result, "work")
    assert sorted(collections.Counter(call.tid for call in works).values()) == [10, 20, 30, 40]
    stacks = {tuple(name.rpartition(".")[2] for name in path(call)) for call in works}
    assert stacks == {("_bootstrap", "_bootstrap_inner", "run", "outer", "inner", "work")}
    assert all(call.parent.context and call.parent.duration_ns is None for call in works)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
@pytest.mark.parametrize("link", ["multi", "perf"])
def test_the_target_runs_on_with_no_breakpoint_left(tracer, spawn, python, script, number, link):
    target = spawn(python, script(job.source(BUSY)))
    assert target.readline() == "busy"
    tracing = tracer.start("--json", "--link", link, "-p", target.pid)
    tracing.expect('"leaf"')
    assert changed_files(target.pid)
    tracing.stop(number, status=0 if number == signal.SIGINT else -number)
    assert not changed_files(target.pid)
    assert target.wait().stdout == "busy\ndone\n"


@on("debian", "bullseye", "2.7", "3.10", "3.13")
def test_a_call_lasts_as_long_as_it_slept(tracer, python, script):
    program = script("""
        import time

        def returns():
            time.sleep(0.05)

        def raises():
            time.sleep(0.05)
            raise ValueError

        class Swallowed(object):
            def __getattr__(self, name):
                time.sleep(0.05)
                raise AttributeError

        def mark():
            pass

        returns()
        time.sleep(0.05)
        mark()
        try:
            raises()
        except ValueError:
            time.sleep(0.05)
        mark()
        hasattr(Swallowed(), "name")
        time.sleep(0.05)
        mark()
    """)
    result = tracer.run("--json", *python.options, "--", python, program)
    sleepers = [c for c in calls(result) if c.file == str(program) and c.line in (3, 6, 11)]
    assert [call.how for call in sleepers] == ["return", "exception", "exception"]
    for call, mark in zip(sleepers, named(result, "mark"), strict=True):
        assert call.duration_ns >= 50_000_000
        assert mark.ts_ns - (call.ts_ns + call.duration_ns) >= 50_000_000


def test_a_full_ring_is_reported_and_the_tree_is_right_afterwards(tracer, spawn, python, script):
    program = """
        def flood():
            for _ in range(100000):
                leaf()

        def caught_up():
            import select
            return select.select([0], [], [], 0.01)[0]

        def main():
            pause()
            flood()
            pause()
            while not caught_up():
                pass
            work()

        main()
    """
    target = spawn(python, script(job.source(program)))
    assert target.readline() == "paused"
    tracing = tracer.start("--json", "--buffer-size", "64k", "-p", target.pid)
    tracing.send_signal(signal.SIGSTOP)
    target.send()
    assert target.readline() == "paused"
    tracing.send_signal(signal.SIGCONT)
    tracing.expect('"leaf"')
    target.send()
    tracing.expect('"caught_up"')
    target.send()
    result = tracing.wait()

    assert result.summary["lost"] == sum(loss["count"] for loss in result.of("lost")) > 100000
    assert counts(result, "work") == {"work": 1, "work > leaf": 3}
    assert path(*named(result, "work")) == ["__main__.<module>", "main", "work"]


@pytest.mark.long
@on("debian", *patched("debian"))
def test_every_sleep_ends_within_its_call(tracer, spawn, python, script):
    """On a busy machine, some kernels leave out one switch in several thousand."""
    noise = script("import time\nwhile True: sum(range(30_000)); time.sleep(0.0005)", "noise.py")
    spawn(python, noise), spawn(python, noise)
    source = "import time\ndef nap(): time.sleep(0.0001)\nfor _ in range(40_000): nap()"
    result = tracer.run("--json", "-F", "nap", "--", python, script(source))
    kinds = [record["type"] for record in result.of("sched_out", "sched_in", "return")]
    after_out = [after for kind, after in itertools.pairwise(kinds) if kind == "sched_out"]
    assert len(after_out) > 30_000 and set(after_out) == {"sched_in"}
