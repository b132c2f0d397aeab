"""Stacks that do not nest, deep stacks, hard names, and threads that come and go."""

import re

import pytest
from harness import ROOT, WORKLOADS, job, on, patched
from harness.calls import assert_complete, calls, counts, named, path

WITH_GREENLET = ("greenlet-3.8", "libs", "greenlet-3.14", *patched("libs", "greenlet-3.14"))
# One interpreter for each source of probes and each way of finding the thread state.
KINDS = (
    "debian",
    "bullseye",
    "2.7",
    "3.10",
    "3.13",
    *patched("debian"),
    *patched("3.12", "3.15", long=True),
)


@pytest.fixture
def trace(tracer, python, script):
    def run(rest, **options):
        command = [python, script(job.source(rest))]
        return tracer.run("--json", "--no-sched", *python.options, "--", *command, **options)

    return run


@on(*WITH_GREENLET)
def test_each_greenlet_has_a_stack_of_its_own(trace):
    result = trace("""
        from greenlet import getcurrent, greenlet

        hub = getcurrent()

        def suspend():
            hub.switch()

        def task():
            for _ in range(3):
                suspend()
                work()

        tasks = [greenlet(task) for _ in range(4)]
        for _ in range(4):
            for each in tasks:
                each.switch()
    """)
    expected = {"task": 4, "task > suspend": 12, "task > work": 12, "task > work > leaf": 36}
    assert counts(result, "task") == expected
    assert len({call.stack_id for call in named(result, "task")}) == 4
    assert {call.how for call in named(result, "suspend")} == {"return"}
    assert_complete(result)


@on(*WITH_GREENLET, short=("libs", "greenlet-3.14+patch"))
def test_gevent(tracer, python):
    result = tracer.run("--json", "--no-sched", "--", python, WORKLOADS / "gev.py", 0.5)
    assert {call.parent.function for call in named(result, "c_driver_query")} == {"bad"}
    waits = named(result, "wait_io")
    assert len({call.stack_id for call in waits}) == 5
    assert min(call.duration_ns for call in waits) >= 100_000_000


@pytest.mark.parametrize("end, status", [("os._exit(3)", 3), ("os.kill(os.getpid(), 9)", 137)])
def test_a_process_that_ends_deep_in_a_call(trace, end, status):
    rest = f"""
        def down(n):
            return down(n - 1) if n else (work(), {end})

        down(20)
    """
    result = trace(rest, status=status)
    job.assert_traced(result)
    assert [call.how for call in named(result, "down")] == ["unknown"] * 21


DESCENT = """
    import threading

    def down(n):
        if n == 1:
            {bottom}
        else:
            {step}

    def main():
        try:
            down({depth})
        except KeyError:
            pass
        work()

    sys.setrecursionlimit(100000)
    threading.stack_size(256 << 20)
    threading.Thread(target=main).start()
"""


@pytest.mark.parametrize("bottom, how", [("pass", "return"), ("raise KeyError", "exception")])
@on(*KINDS)
def test_thousands_of_frames(trace, bottom, how):
    result = trace(DESCENT.format(depth=4200, bottom=bottom, step="down(n - 1)"))
    (main,) = named(result, "main")
    levels = [(call.depth - main.depth, call.how) for call in named(result, "down")]
    assert levels == [(n, how) for n in range(1, 4201)]
    assert [call.parent.function for call in named(result, "work")] == ["main"]
    assert_complete(result)


@on(*KINDS)
def test_hundreds_of_alternations_between_python_and_c(trace):
    result = trace(DESCENT.format(depth=400, bottom="pass", step="list(map(down, [n - 1]))"))
    (main,) = named(result, "main")
    assert [call.depth - main.depth for call in named(result, "down")] == list(range(1, 401))


def test_attaching_below_thousands_of_frames(tracer, spawn, python, script):
    rest = DESCENT.format(depth=4200, bottom="pause(); leaf()", step="down(n - 1)")
    result = job.attach(tracer, spawn(python, script(job.source(rest))))
    assert path(named(result, "leaf")[0])[3:] == ["main", *["down"] * 4200, "leaf"]


def test_beyond_the_depth_limit_it_says_so_and_is_right_on_the_way_back(trace):
    headers = "".join(header.read_text() for header in (ROOT / "include").glob("*.h"))
    limit = int(re.search(r"#define MAX_DEPTH\s+(\d+)", headers)[1])
    result = trace(DESCENT.format(depth=limit + 100, bottom="pass", step="down(n - 1)"))
    assert re.search(r"deep|depth", result.stderr)
    downs = named(result, "down")
    assert downs[-1].depth >= limit - 2
    assert {call.how for call in downs} == {"return"}
    assert [call.parent.function for call in named(result, "work")] == ["main"]


NAMES = [
    "caf\xe9",
    "\u51fd\u6570",
    "\U0001f40d",
    'a "b" \\ c\n\t\x1b[31m\x7f\x9b',
    "long" * 5000,
    "\u51fd" * 5000,
]
RENAMING = """
    for name in {names!a}:
        fields = {{"co_name": name, "co_filename": name + ".py"}}
        if sys.version_info >= (3, 11):
            fields["co_qualname"] = name
        type(leaf)(leaf.__code__.replace(co_firstlineno=777, **fields), globals())()
"""


@pytest.mark.sanitize
@on("debian", "3.9", "3.8", "3.14t")
def test_any_name(trace):
    result = trace(RENAMING.format(names=[*NAMES, "lone \udc80 surrogate", "nul \0 inside"]))
    *plain, surrogate, nul = [
        call for call in calls(result) if call.line == 777 and call.depth == 1
    ]
    assert [(call.function, call.file) for call in plain] == [(n, f"{n}.py") for n in NAMES]
    assert re.fullmatch(r"lone .+ surrogate", surrogate.function)
    assert re.fullmatch(r"nul .+ inside", nul.function)


def test_no_control_character_reaches_a_terminal(tracer, python, script):
    program = script(job.source(RENAMING.format(names=[*NAMES, "\udc80"])))
    text = tracer.run("--srcline", "--", python, program).raw_stdout.decode()
    assert "caf\xe9()" in text
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)


@on(*KINDS, "3.14t")
def test_code_that_is_made_and_freed_never_inherits_a_name(trace):
    result = trace("""
        def once(n):
            scope = {"__name__": "__main__"}
            eval(compile("def made_%03d(): pass" % n, "<made>", "exec"), scope)
            scope.pop("made_%03d" % n)()

        for n in range(300):
            once(n)
    """)
    made = [call.function for call in calls(result) if call.function.startswith("made_")]
    assert made == [f"made_{n:03}" for n in range(300)]


@on("debian", "2.7", "3.14t", *patched("debian"))
def test_thousands_of_short_threads(trace):
    result = trace("""
        thread = __import__("_thread" if sys.version_info[0] > 2 else "thread")

        def run(lock):
            work()
            lock.release()

        for _ in range(200):
            locks = [thread.allocate_lock() for _ in range(10)]
            for lock in locks:
                lock.acquire()
                thread.start_new_thread(run, (lock,))
            for lock in locks:
                lock.acquire()
    """)
    job.assert_traced(result, times=2000)
    assert {tuple(path(call)) for call in named(result, "work")} == {("run", "work")}


@on("debian", "3.13", *patched("3.13"))
def test_threads_made_in_c_most_of_which_never_run_python(tracer, spawn, python, script):
    rest = """
        import ctypes

        libc = ctypes.CDLL(None)
        thread = ctypes.c_ulong()
        for _ in range(300):
            assert libc.pthread_create(ctypes.byref(thread), None, libc.pause, None) == 0
        callback = ctypes.CFUNCTYPE(None)(work)
        pause()
        for _ in range(5):
            assert libc.pthread_create(ctypes.byref(thread), None, callback, None) == 0
            libc.pthread_join(thread, None)
    """
    job.assert_traced(job.attach(tracer, spawn(python, script(job.source(rest)))), times=5)


@on("debian", "3.13", *patched("3.13"))
def test_a_main_thread_that_has_exited(tracer, spawn, python, script):
    rest = """
        import ctypes, threading

        def survivor():
            while "Z" not in open("/proc/self/stat").read().split():
                os.sched_yield()
            pause()
            work()
            os._exit(0)

        threading.Thread(target=survivor).start()
        ctypes.CDLL(None).pthread_exit(None)
    """
    job.assert_traced(job.attach(tracer, spawn(python, script(job.source(rest)))))


@on("debian", "3.9", "3.12", "3.14", *patched("3.14"))
def test_several_interpreters_in_one_process(trace):
    result = trace(f"""
        if sys.version_info >= (3, 13):
            import _interpreters as module
        else:
            import _xxsubinterpreters as module

        def main():
            for _ in range(2):
                other = module.create()
                module.run_string(other, {job.source()!r})
                module.destroy(other)
            work()

        main()
    """)
    job.assert_traced(result, times=3)
    assert path(named(result, "work")[-1]) == ["__main__.<module>", "main", "work"]
    assert len(named(result, "main")) == 1
