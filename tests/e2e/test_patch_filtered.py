"""Under -F the stubs pass other functions by, and the result is still that of the probes."""

import collections
import json
import re

import pytest
from harness import PATCHABLE, job, on, oracle, programs
from harness.calls import assert_complete

# Some generated functions; the nested ones, which are thrown into and closed; and leaves.
SELECTIONS = [
    ["-Fraising", *(f"-F*_?????{digit}" for digit in "01234")],
    ["-Fprogram_*.<locals>.*"],
    ["-Fleaf", "-Ffail", "-Ndrive", *(f"-N*_?????{digit}" for digit in "abc")],
]


def steps(result):
    """For each call stack, in the order of their first calls."""
    stacks = collections.defaultdict(list)
    for record in result.of("call", "return"):
        keys = "type", "function", "depth", "how", "resume", "context", "inherited"
        stacks[record["pid"], record["stack_id"]].append(tuple(map(record.get, keys)))
    assert_complete(result)
    assert not [note for note in result.of("note") if "first waking" not in json.dumps(note)]
    return list(stacks.values())


def rows(result):
    return sorted((row["function"], row["calls"], row["resumes"]) for row in result.of("row"))


@pytest.mark.parametrize("selection", SELECTIONS, ids=["outer", "nested", "dropped"])
@on(*PATCHABLE, short=["debian", "3.15"])
def test_generated_programs(tracer, python, script, selection):
    sources = [programs.single(body) for body in programs.constructs(python.version).values()]
    sources += [programs.mixed(python.version, seed) for seed in range(6)]
    paths = [script(source, f"program_{n}.py") for n, source in enumerate(sources)]

    def run(*options):
        command = "--", python, oracle.RUNNER, *paths
        return tracer.run(*options, "--json", *selection, *command, env=oracle.ENV)

    expected = steps(run("trace", "--no-sched"))
    assert sum(map(len, expected)) > 2000
    assert steps(run("trace", "--no-sched", "--patch")) == expected
    assert rows(run("report", "--patch")) == rows(run("report"))


def test_other_calls_do_not_reach_the_kernel(tracer, python, script):
    source = "def other(): leaf()\nfor n in range(100_000): other(); n % 100 or work()"
    command = "report", "--json", "--patch", "-F", "work", "--", python, script(job.source(source))
    result = tracer.run(*command)
    assert rows(result) == [("leaf", 3000, 0), ("work", 1000, 0)]
    counted = result.stderr.partition(" calls counted")[0].rpartition(" ")[2]
    assert int(counted.replace(",", "")) < 5000


# The second generator gets the address of the first, which ends outside chosen().
GENERATORS = """
    import time

    def tens():
        yield from range(10)

    def chosen(generator):
        next(generator, None)

    for _ in range(12):
        generator = tens()
        chosen(generator), list(generator)
        del generator
        time.sleep(0.03)
        generator, start = tens(), time.monotonic_ns()
        next(generator), time.sleep(0.003), [next(generator) for _ in range(9)]
        paused = time.monotonic_ns()
        time.sleep(0.001), chosen(generator)
        end = time.monotonic_ns()
        os.write(2, b"lasted %d %d\\n" % (end - start, end - paused))
        del generator
"""


@on("debian", "3.15")
def test_a_generator_is_timed_from_a_start_outside(tracer, python, script):
    program = script(job.source(GENERATORS))
    result = tracer.run("report", "--json", "--patch", "-F", "chosen", "--", python, program)
    truth = re.findall(r"^lasted (\d+) (\d+)", result.stderr, re.MULTILINE)
    whole, last_pause = ([int(each[n]) for each in truth] for n in (0, 1))
    (row,) = result.of("row", function="tens")
    assert (row["calls"], row["resumes"]) == (12, 12)
    assert 3.9e6 < row["min_ns"] <= row["max_ns"] < max(whole) + 1e5
    assert 12 * 0.9e6 < row["suspended_ns"] < sum(last_pause) + 1e6


@on("debian", "3.13")
def test_an_exception_needs_no_climb_to_the_root(tracer, python, script):
    """Which would take time, and from this depth would not get there."""
    source = """
        def fails(): raise KeyError
        def down(depth):
            if depth: return down(depth - 1)
            for chosen in work, fails, work:
                try: chosen()
                except KeyError: leaf()
            fails()
        sys.setrecursionlimit(10**6)
        for depth in [1] * 10 + [40_000, 1]:
            try: down(depth)
            except KeyError: pass
    """
    command = "--json", "--no-sched", "--patch", "-Fwork", "-Ffails"
    (seen,) = steps(tracer.run(*command, "--", python, script(job.source(source))))
    ends = [step[1:4] for step in seen if step[0] == "return" and step[1] != "leaf"]
    assert ends == [("work", 0, "return"), ("fails", 0, "exception")] * 24


GREENLETS = """
    import greenlet

    def chosen(other):
        work()
        other.switch()
        work()
        if other is main: raise KeyError

    def aside():
        work()
        try:
            chosen(main)
        except KeyError:
            work()
        main.switch()

    def waits():
        main.switch()

    main = greenlet.getcurrent()
    for _ in range(20):
        first, second = greenlet.greenlet(aside), greenlet.greenlet(waits)
        first.switch()
        work()
        chosen(first)
        second.switch()
        second.throw()
        chosen(greenlet.greenlet(work))
        first.switch()

    # Calls from C leave frames on the C stack, which greenlets share.
    def from_c(function, *arguments):
        list(map(function, *([each] for each in arguments)))

    def catches(other):
        try:
            raise KeyError
        except KeyError:
            other.switch()

    def relay(function, other):
        from_c(lambda other: function(other), other)

    def back():
        main.switch()

    for _ in range(20):
        inside, outside = greenlet.greenlet(relay), greenlet.greenlet(relay)
        inside.switch(chosen, greenlet.greenlet(back))
        outside.switch(catches, inside)
"""


@on("libs", "greenlet-3.14")
def test_greenlets(tracer, python, script):
    command = "--json", "--no-sched", "-F", "chosen", "--", python, script(job.source(GREENLETS))
    expected = steps(tracer.run(*command))
    assert sum(step[:2] == ("call", "chosen") for stack in expected for step in stack) == 80
    assert steps(tracer.run("--patch", *command)) == expected


# The stubs go in while chosen() is running, in one thread that wakes only later, and in the main.
RUNNING = """
    import _thread  # threading's work after a fork has no fixed order

    def fails():
        raise KeyError

    def chosen(wait, forks):
        wait()
        for _ in range(20):
            work()
            try:
                fails()
            except KeyError:
                work()
        if forks and not os.fork():
            work()
            return True
        forks and os.wait()

    def outer(depth, *arguments):
        done = outer(depth - 1, *arguments) if depth else chosen(*arguments)
        work()
        return done

    def later():
        outer(3, go.acquire, False)
        ended.release()

    go, ended = _thread.allocate_lock(), _thread.allocate_lock()
    go.acquire(), ended.acquire()
    _thread.start_new_thread(later, ())
    while "chosen" not in [frame.f_code.co_name for frame in sys._current_frames().values()]:
        pass
    for wait in pause, leaf:
        if outer(40, wait, True):
            outer(2, leaf, False)
            os._exit(0)
    go.release()
    ended.acquire()
"""


@on("debian", "3.13")
def test_a_function_that_is_running_and_forks(tracer, spawn, python, script):
    def run(*options):
        target = spawn(python, "-Wignore", script(job.source(RUNNING)))
        return job.attach(tracer, target, "--no-sched", "-F", "chosen", *options)

    expected = sorted(steps(run()), key=str)
    assert len(expected) == 4
    batched = run("--patch")
    assert batched.of("process", method="patch")
    assert sorted(steps(batched), key=str) == expected
