"""Under -F the stubs pass other functions by, and the result is still that of the probes."""

import collections
import json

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
"""


@on("libs", "greenlet-3.14")
def test_greenlets(tracer, python, script):
    command = "--json", "--no-sched", "-F", "chosen", "--", python, script(job.source(GREENLETS))
    expected = steps(tracer.run(*command))
    assert sum(step[:2] == ("call", "chosen") for stack in expected for step in stack) == 60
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
