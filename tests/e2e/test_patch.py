"""--patch gives what probes give, and leaves a target as right as it found it."""

import collections
import itertools
import json
import random
import signal
import time

import pytest
from harness import PATCHABLE, job, on, patched, wait_until
from harness.calls import assert_complete, counts
from harness.leftovers import areas_of, changed_segments, code_pointers, objects_of, still_loaded

INSTEAD = "in place of --patch"


def methods(result):
    return {process["method"] for process in result.of("process") if process["version"]}


MIXTURE = """
    import gc, time

    def tokens(depth):
        yield depth
        if depth:
            yield from tokens(depth - 1)

    def fails():
        raise KeyError

    def step():
        work()
        os.stat("/")
        try:
            fails()
        except KeyError:
            time.sleep(0.001)
        gc.collect(0)
        return sum(tokens(5))

    def region():
        for _ in range(300):
            step()
        if not os.fork():
            work()
            os.execv(sys.executable, [sys.executable, "-Sc", "def region(): len\\nregion()"])
        os.wait()

    gc.disable()
    region()
"""


def story(result):
    """For each process, what happened in region() and in which order."""
    stories, inside = collections.defaultdict(list), set()
    for record in result.of("call", "return", "syscall", "sched_out", "gc", "exception"):
        kind, pid = record["type"], record["pid"]
        if record.get("function") == "region":
            (inside.add if kind == "call" else inside.discard)(pid)
        if pid in inside and record.get("reason", "sleep") == "sleep":
            keys = "function", "depth", "how", "resume", "name"
            stories[pid].append((kind, *map(record.get, keys)))
    parent, child = stories.values()
    steps = [step for step in parent if step[-1] not in ("mmap", "munmap", "brk")]
    # A sleep can be over before its thread has left the CPU.
    sleeps = {before for before, step in itertools.pairwise(steps) if step[0] == "sched_out"}
    awake = [step for step in steps if step[0] != "sched_out"]
    return awake, sleeps, [step for step in child if step[1] == "leaf"]


@pytest.mark.sanitize
@on("debian", "3.13")
def test_the_same_events_in_the_same_order(tracer, python, script):
    command = "--json", "-e", "syscall,gc,exception", "--", python, script(job.source(MIXTURE))
    probed, batched = tracer.run(*command), tracer.run("--patch", *command)
    assert methods(batched) == {"patch"}
    assert_complete(batched)
    assert len(story(probed)[0]) > 10000 and all(story(probed))
    assert story(batched) == story(probed)
    times = [record["ts_ns"] for record in batched.of("call", "return")]
    assert times == sorted(times) and len(set(times)) > 0.99 * len(times)


@on("debian", "3.12", "3.15")
def test_the_same_tree(tracer, python, script):
    def tree(*options):
        result = tracer.run("graph", "--json", *options, "-F", "region", "--", python, program)
        assert_complete(result)
        keys = "function", "calls", "resumes"
        return sorted(tuple(map(node.get, keys)) for node in result.of("node")), result

    program = script(job.source(MIXTURE))
    shape, result = tree("--patch")
    assert shape == tree()[0] and "by patch" in result.stderr
    (step,) = result.of("node", function="step")
    assert step["calls"] == 300 and 0.3e9 < step["total_ns"] and 0.25e9 < step["off_cpu_ns"]


@on(*patched("debian"))
def test_times_agree_with_the_programs_own(tracer, python, script):
    source = """
        import json, time
        def burn(ns):
            start = now = time.monotonic_ns()
            while now < start + ns: now = time.monotonic_ns()
            return start, now
        def lazy():
            for _ in range(3): yield burn(20_000)
        spans = [burn(n * 10_000) for n in range(1, 200)]
        for _ in range(2000):
            for _ in lazy(): burn(30_000)
        sys.stderr.write(json.dumps(spans) + "\\n")
    """
    program = script(job.source(source))
    result = tracer.run("--json", "--no-sched", "--", python, program)
    spans = json.loads(next(line for line in result.stderr.splitlines() if line[0] == "["))
    seen = zip(result.of("call", function="burn"), result.of("return", function="burn"), spans)
    errors = sorted(
        abs(call["ts_ns"] - start) + abs(end["ts_ns"] - now) for call, end, (start, now) in seen
    )
    assert errors[len(errors) // 2] < 5000

    (row,) = tracer.run("report", "--json", "--", python, program).of("row", function="lazy")
    assert (row["calls"], row["resumes"]) == (2000, 6000)
    assert row["suspended_ns"] >= 6000 * 30_000 * 0.99 and row["min_ns"] >= 150_000 * 0.99


@pytest.mark.parametrize("end", ["os._exit(0)", "os.kill(os.getpid(), 9)", "ctypes.string_at(0)"])
@on(*patched("debian"))
def test_the_last_calls_before_a_sudden_end(tracer, python, script, end):
    program = script(job.source(f"import ctypes\nfor _ in range(9): work()\n{end}"))
    rows = tracer.run("report", "--json", "--", python, program, status=None)
    assert rows.of("row", function="leaf")[0]["calls"] == 27


@on(*patched("debian"))
def test_a_small_buffer_slows_the_target_and_loses_nothing(tracer, python, script):
    program = script(job.source("for _ in range(200_000): work()"))
    tracer.run("record", "--buffer-size", "1M", "--", python, program)
    result = tracer.run("report", "--json")
    assert result.of("row", function="leaf")[0]["calls"] == 600_000 and not result.summary["lost"]


BUSY = """
    import select
    print("up", flush=True)
    while not select.select([0], [], [], 0)[0]:
        for _ in range(1000): work()
    os.read(0, 1)
    for _ in range(3):
        pause()
        work()
"""


def start_patching(tracer, target, *options):
    tracing = tracer.start(*options or ("report", "--json"), "--patch", "-p", target.pid)
    wait_until(lambda: areas_of(target.pid), "the stubs")
    return tracing


@on(
    "debian",
    "3.14",
    *(pytest.param(name, marks=pytest.mark.long) for name in PATCHABLE[1:] if name != "3.14"),
)
def test_the_table_is_restored_and_the_next_tracer_takes_over(tracer, spawn, python, script):
    target = spawn(python, script(job.source(BUSY)))
    target.expect("up")
    before = code_pointers(target.pid)
    for number, status in (signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL):
        tracing = start_patching(tracer, target)
        wait_until(lambda: code_pointers(target.pid) != before, "the table to change")
        tracing.stop(number, status)
        assert (code_pointers(target.pid) == before) == (number == signal.SIGINT)
        wait_until(lambda: not changed_segments(target.pid), "the probes to go")

    target.send()
    assert [target.readline(), target.readline()] == ["up", "paused"]
    tracing = start_patching(tracer, target, "trace", "--json")
    target.send()
    assert target.readline() == "paused"
    result = tracing.stop()
    job.assert_traced(result)
    assert methods(result) == {"patch"} and INSTEAD not in result.stderr
    assert code_pointers(target.pid) == before and len(areas_of(target.pid)) == 1


def test_a_second_tracer_uses_probes(tracer, spawn, python, script):
    target = spawn(python, script(job.source("pause(); work(); pause(); work(); pause()")))
    assert target.readline() == "paused"
    first = tracer.start("--json", "--patch", "-p", target.pid)
    target.send()
    assert target.readline() == "paused"
    second = tracer.start("--json", "--patch", "-p", target.pid)
    target.send()
    assert target.readline() == "paused"
    job.assert_traced(result := second.stop())
    assert methods(result) == {"opcodes"} and "another tracer has patched it" in result.stderr
    job.assert_traced(first.stop(), times=2)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("3.10", (), "before 3.11"),
        ("3.14t", (), "without a GIL"),
        ("debian", ("--builtins", "-N", "*posix*"), "--builtins"),
    ],
)
def test_where_it_cannot_be_done(tracer, find_python, script, name, options, reason):
    command = "--", find_python(name), script(job.source())
    result = tracer.run("--json", "--patch", *options, *command)
    assert counts(result, "work") == {"work": 1, "work > leaf": 3}
    assert INSTEAD in result.stderr and reason in result.stderr and "patch" not in methods(result)


# forbid() has any mmap() kill the process. In strict mode so does reading the cycle counter.
SECCOMP = """
    import ctypes, struct
    libc = ctypes.CDLL(None)
    rules = [(0x20, 0, 0, 0), (0x15, 0, 1, 9), (6, 0, 0, 0x80000000), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    prctl, syscall = libc.prctl, libc.syscall
    def forbid(): assert not prctl(38, 1, 0, 0, 0) and not prctl(22, 2, program)
    def strict(): assert not prctl(22, 1)
    def raw_strict(): assert not syscall(317, 0, 0, None)
    spare = [bytes(400) for _ in range(9000)][::30]
"""


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("forbid(); pause(); work()", "under seccomp"),
        ("pause(); forbid(); work()", "under seccomp"),
        ("pause(); leaf(); leaf(); leaf(); strict(); work()", "cycle counter"),
        ("pause(); leaf(); leaf(); leaf(); raw_strict(); work()", "cycle counter"),
        ("pause(); leaf(); leaf(); leaf(); forbid(); work()", None),
    ],
)
def test_a_target_under_seccomp_is_never_killed(tracer, spawn, python, script, steps, reason):
    """The second sets its filter between the first stubs' going in and their first run."""
    steps = steps.replace("pause(); forbid()", "os.write(1, b'paused\\n'); os.read(0, 1); forbid()")
    target = spawn(python, script(job.source(f"{SECCOMP}    {steps}; pause()")))
    assert target.readline() == "paused"
    tracing = tracer.start("--json", "--patch", "-p", target.pid)
    target.send()
    assert target.readline() == "paused"
    result = tracing.stop()
    assert counts(result, "work") == {"work": 1, "work > leaf": 3}
    assert reason in result.stderr if reason else INSTEAD not in result.stderr


@on(*patched("debian"))
def test_a_budget_switches_the_stubs_off_and_on(tracer, spawn, python, script):
    target = spawn(python, script(job.source(BUSY)))
    target.expect("up")
    options = "--json", "--no-sched", "-t", "1s", "--max-overhead", 20
    tracing = tracer.start(*options, "-p", target.pid)
    tracing.wait_for(lambda: tracing.stdout.count('"type":"gap"') >= 2, "two gaps")
    assert not tracing.stop().of("note")


@pytest.mark.parametrize(("name", "ways"), [("debian", "--patch, --sample"), ("3.10", "--sample")])
def test_the_summary_of_a_costly_capture_names_cheaper_ways(
    tracer, spawn, find_python, script, name, ways
):
    target = spawn(find_python(name), script(job.source(BUSY)))
    target.expect("up")
    tracing = tracer.start("report", "-p", target.pid)
    tracing.wait_for(lambda: "less than half speed" in tracing.stderr, "the warning")
    summary = tracing.stop().stderr.partition("calls counted")[2]
    assert f"slowed pid {target.pid} more than twice; {ways}" in summary
    cheap = tracer.run("report", "--", find_python(name), "-S", script(job.source(), "cheap.py"))
    assert "--sample" not in cheap.stderr


# Calls in threads, forks and signal handlers until its input ends. Each result is checked.
CHURN = """
    import select, signal, threading

    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    def squares(n):
        for i in range(n):
            try:
                yield i * i + 1 // i
            except ZeroDivisionError:
                yield 0

    def one_round():
        results = []
        threads = [threading.Thread(target=lambda: results.append(fib(17))) for _ in range(2)]
        [thread.start() for thread in threads]
        total = sum(squares(1000))
        [thread.join() for thread in threads]
        if not os.fork():
            os._exit(fib(10))
        results += [total, os.waitstatus_to_exitcode(os.wait()[1])]
        assert results == [1597, 1597, 332833501, 55] and set(handled) <= {8}, results

    handled = []
    sys.setswitchinterval(1e-4)
    signal.signal(signal.SIGALRM, lambda *_: handled.append(fib(6)))
    signal.setitimer(signal.ITIMER_REAL, 0.003, 0.003)
    for _ in range(int(sys.argv[1])):
        print("up", flush=True)
        while not select.select([0], [], [], 0)[0]:
            one_round()
        os.read(0, 1)
        one_round()
    signal.setitimer(signal.ITIMER_REAL, 0)
    pause()
"""

MODES = [
    ["report"],
    ["record"],
    ["report", "-F", "fib"],
    ["watch", "-F", "one_round", "-o", "/dev/null"],
    ["report", "--max-overhead", "10"],
    ["trace", "-e", "all", "-t", "1ms", "-o", "/dev/null"],
]
ROUNDS = 10


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(
            seed,
            id=f"{'first' if seed < 5 else 'more'}-{seed}",
            marks=pytest.mark.long if seed else (),
        )
        for seed in range(100)
    ],
)
def test_kills_and_detaches_at_random_moments(tracer, spawn, find_python, script, seed):
    """Each seed has ten on one target, so that tracers find what others have left."""
    chance = random.Random(seed)
    python = find_python("debian" if seed < 5 else chance.choice(PATCHABLE))
    target = spawn(python, "-Wignore", script(job.source(CHURN)), ROUNDS)
    for _ in range(ROUNDS):
        assert target.readline() == "up"
        tracing = tracer.start(*chance.choice(MODES), "--patch", "-p", target.pid)
        # The stubs go in within the first milliseconds.
        time.sleep(0.2 * chance.random() ** 4)
        objects = objects_of(tracing.pid)
        if chance.random() < 0.5:
            assert INSTEAD not in tracing.stop().stderr
        else:
            tracing.stop(signal.SIGKILL, status=-signal.SIGKILL)
        wait_until(lambda: not still_loaded(objects), "the BPF objects to go")  # noqa: B023
        target.send()
    assert target.readline() == "paused"
    assert not changed_segments(target.pid)
    assert target.wait().stderr == ""
