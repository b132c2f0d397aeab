"""dump, and with it the layouts and the reading of a live process, on every interpreter."""

import json
import os
import signal
from pathlib import Path

import pytest
from harness import EVERY, NEW_PID_NAMESPACE, PYTHON3, on
from harness.interpreters import FROM_PYENV

# park() prints what the interpreter itself says of the caller's stack, then blocks for good.
PRELUDE = """
import json, os, sys, threading

NEVER, _ = os.pipe()

def park():
    frame, stack = sys._getframe(1), []
    while frame and len(stack) < 50:
        stack.insert(0, [frame.f_code.co_name, frame.f_lineno])
        frame = frame.f_back
    os.write(1, (json.dumps(stack) + "\\n").encode())
    os.read(NEVER, 1)
"""


@pytest.fixture
def start(python, script, spawn):
    def run(source, prefix=(), name="script.py", **options):
        path = script(source, name)
        path.write_text(PRELUDE + path.read_text())
        return spawn(*prefix, python, path, **options)

    return run


def functions(thread):
    return [frame["function"] for frame in thread["stack"]]


def dump_when(tracer, target, condition, *options):
    """The threads by name, once they satisfy the condition."""

    def threads():
        found = tracer.run("dump", "--json", "-p", target.pid, *options).of("thread")
        named = {thread["name"]: thread for thread in found}
        return condition(named) and named

    return target.wait_for(threads)


def parked(tracer, target, *options, name="MainThread"):
    target.readline()
    ready = lambda threads: functions(threads[name])[-1] == "park"  # noqa: E731
    return dump_when(tracer, target, ready, *options)[name]


@pytest.mark.sanitize
@on(*EVERY, *FROM_PYENV)
def test_threads_have_their_names_lines_and_the_gil(tracer, start, python):
    target = start(f"""
        class Job(object):
            def __init__(self):
                for _ in self.steps():
                    pass
            def steps(self):
                {"x = 1; " * 100}{chr(10) * 300}
                yield sorted([1], key=lambda _:
                             park())
        def work():
            Job()
        def spin():
            while True: pass
        for name, function, plain in ("first", work, False), ("second", work, True):
            thread = threading.Thread(target=function, name=name)
            if plain:
                vars(thread)  # moves the attributes into a dict
            thread.start()
        spin()
    """)
    expected = json.loads(target.readline())
    target.readline()
    threads = dump_when(
        tracer,
        target,
        lambda found: (
            found["MainThread"]["holds_gil"] != python.name.endswith("t")
            and all(functions(thread)[-1] in ("park", "spin") for thread in found.values())
        ),
    )

    assert set(threads) == {"MainThread", "first", "second"}
    tids = {int(tid) for tid in os.listdir(f"/proc/{target.pid}/task")}
    assert {thread["tid"] for thread in threads.values()} == tids
    assert threads["MainThread"]["tid"] == target.pid
    assert functions(threads["MainThread"]) == ["__main__.<module>", "spin"]
    for thread in threads["first"], threads["second"]:
        assert not thread["holds_gil"]
        assert functions(thread)[0].startswith("threading.")
        stack = [[frame["function"].split(".")[-1], frame["line"]] for frame in thread["stack"]]
        assert stack[:-1] == expected


@on(*EVERY)
def test_arguments_are_shown_as_python_would(tracer, start, python):
    values = [None, True, False, 0, -7, 2**62, -(10**30), 0.1, 100.0, 1e16, -1.5e-7, "a\n\\b"]
    names = [f"a{index}" for index in range(len(values))]
    target = start(f"""
        def call({", ".join(names)}, long, huge, other, shared, gone, *rest, **named):
            del gone
            (lambda: (shared, park()))()
        call({repr(values)[1:-1]}, "x" * 100, 10**100, type("int", (), {{}})(), 5, 6)
    """)
    (frame,) = (f for f in parked(tracer, target, "--args")["stack"] if f["function"] == "call")
    assert frame["args"] == {
        **{name: repr(value) for name, value in zip(names, values, strict=True)},
        "long": repr("x" * 64) + "...",
        "huge": "<long>" if python.version < (3,) else "<int>",
        "other": "<int>",
        "shared": "5",
        "gone": "<unbound>",
        "rest": "<tuple>",
        "named": "<dict>",
    }


@pytest.mark.parametrize("task_class", ["asyncio.Task", "asyncio.tasks._PyTask"])
@on(*PYTHON3)
def test_each_loop_names_its_running_task(tracer, start, python, task_class):
    target = start(f"""
        import asyncio
        async def client():
            await asyncio.sleep(0)
            if threading.current_thread().name == "other":
                asyncio.get_event_loop()._thread_id = None  # a loop written in C has none
            park()
        def serve(name):
            loop = asyncio.new_event_loop()
            options = dict(name=name) if sys.version_info >= (3, 8) else dict()
            loop.run_until_complete({task_class}(client(), loop=loop, **options))
        threading.Thread(target=serve, args=["client-13"], name="other").start()
        serve(None)
    """)
    target.readline()
    target.readline()
    threads = dump_when(tracer, target, bool)
    if python.version >= (3, 8):
        assert threads["other"]["task"] == "client-13"
        assert threads["MainThread"]["task"] in ("Task-1", "Task-2")
    else:
        assert threads["other"]["task"] == "client"


@on("2.7", "debian", "3.14")
def test_thousands_of_frames(tracer, start):
    target = start("""
        sys.setrecursionlimit(10000)
        def descend(depth):
            descend(depth - 1) if depth else park()
        descend(5000)
    """)
    assert functions(parked(tracer, target)) == ["__main__.<module>", *["descend"] * 5001, "park"]
    assert "... and 4998 more of the same" in tracer.run("dump", "-p", target.pid).stdout


def test_a_stack_beyond_the_limit_says_so(tracer, start):
    target = start("""
        sys.setrecursionlimit(200000)
        def descend(depth):
            descend(depth - 1) if depth else park()
        descend(110000)
    """)
    thread = parked(tracer, target)
    assert (len(thread["stack"]), thread["missing"]) == (100000, "outer")


MOVING = """
    def a3(): pass
    def a2(): a3()
    def a1(): a2()
    def b3(): pass
    def b2(): b3()
    def b1(): b2()
    os.write(1, b"\\n")
    while True:
        a1()
        b1()
"""


def assert_no_strangers(thread):
    outermost, *calls = functions(thread)
    assert outermost == "__main__.<module>"
    assert calls in (["a1", "a2", "a3"][: len(calls)], ["b1", "b2", "b3"][: len(calls)])


@on("3.8", "debian", "3.14t")
def test_a_moving_stack_joins_no_strangers(tracer, start):
    target = start(MOVING)
    target.readline()
    for _ in range(10):
        assert_no_strangers(*tracer.run("dump", "--json", "-p", target.pid).of("thread"))


def test_a_stack_that_never_holds_still_says_so(tracer, start, compile_c):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    first, second, *_ = os.sched_getaffinity(0)
    target = start(MOVING, prefix=["taskset", "-c", first])
    target.readline()
    # As if a cpuset kept the tracer off the target's CPU.
    stay = compile_c("int sched_setaffinity(void) { return -1; }", "-shared", name="stay.so")
    prefix = ["taskset", "-c", second, "env", f"LD_PRELOAD={stay}"]
    (thread,) = tracer.run("dump", "--json", "-p", target.pid, prefix=prefix).of("thread")
    assert thread["missing"] == "inner"
    assert_no_strangers(thread)


@on("3.6", "3.14")
def test_any_name_is_valid_text(tracer, start):
    target = start(r"""
        threading.current_thread().name = "\x1b[2J\U0001f40d"
        exec(compile("def λ():\n    park()\nλ()", "café\udc80\n.py", "exec"))
    """)
    frame = parked(tracer, target, name="\x1b[2J🐍")["stack"][-2]
    assert (frame["function"], frame["file"]) == ("λ", "café\\udc80\n.py")
    text = tracer.run("dump", "-p", target.pid).stdout
    assert '"\\x1b[2J🐍"' in text
    assert "λ (café\\udc80\\n.py:2)" in text


@on("2.7", "3.7", "debian", "3.14")
def test_threads_of_a_forked_child_in_another_pid_namespace(tracer, start):
    target = start(
        """
        if os.fork():
            os.wait()
        threading.Thread(target=park, name="worker").start()
        threading.current_thread().name = "child"
        os.read(NEVER, 1)
        """,
        prefix=NEW_PID_NAMESPACE,
    )
    target.readline()
    threads = dump_when(tracer, target, lambda found: "child" in found)
    assert set(threads) == {"MainThread", "child", "worker"}
    assert threads["child"]["tid"] == threads["child"]["pid"] == threads["worker"]["pid"]
    assert Path("/proc/{pid}/task/{tid}".format(**threads["worker"])).exists()


@on("3.8", "3.12", "3.14")
def test_a_subinterpreter_continues_the_stack(tracer, start):
    target = start("""
        import _testcapi
        def enter():
            _testcapi.run_in_subinterp(
                "import time\\ndef inner():\\n print(flush=True); time.sleep(999)\\ninner()"
            )
        enter()
    """)
    target.readline()
    (thread,) = tracer.run("dump", "--json", "-p", target.pid).of("thread")
    assert functions(thread) == ["__main__.<module>", "enter", "__main__.<module>", "inner"]


def test_native_threads_and_a_main_thread_that_has_exited(tracer, start):
    target = start("""
        import ctypes
        libc = ctypes.CDLL(None)
        for _ in range(200):
            libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
        threading.Thread(target=park, name="worker").start()
        libc.syscall(60, 0)  # exit, of this thread only
    """)
    target.readline()
    threads = dump_when(tracer, target, lambda found: found["MainThread"]["state"] == "exited")
    assert functions(threads["worker"])[-1] == "park"
    assert "200 threads run no Python" in tracer.run("dump", "-p", target.pid).stdout


DAMAGE = {
    "loop": "word(frame + 48).value = frame",
    "wild pointer": "word(frame + 48).value = 0xdead0000",
    "absurd length": "word(id(damaged.__code__.co_qualname) + 16).value = 2**62",
}


@pytest.mark.sanitize
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_memory_is_survived(tracer, start, damage):
    target = start(f"""
        import ctypes
        word = ctypes.c_uint64.from_address
        def damaged():
            own = sys._getframe()
            frame = word(id(own) + 24).value  # the offsets are those of 3.11
            {DAMAGE[damage]}
            os.write(1, b"\\n"); os.read(NEVER, 1)
        damaged()
    """)
    target.readline()
    (thread,) = tracer.run("dump", "--json", "-p", target.pid).of("thread")
    if damage == "absurd length":
        assert functions(thread)[-1].endswith(("...", "<unreadable>"))
    else:
        assert (functions(thread), thread["missing"]) == (["damaged"], "outer")


def test_text_of_a_stopped_process(tracer, start):
    target = start("park()")
    parked(tracer, target)
    target.send_signal(signal.SIGSTOP)
    dump_when(tracer, target, lambda found: found["MainThread"]["state"] == "stopped")
    lines = tracer.run("dump", "-p", target.pid).stdout.splitlines()
    assert lines[0].startswith(f"Process {target.pid}, Python 3.")
    assert lines[2].startswith(f'  Thread {target.pid} "MainThread": stopped')
    assert lines[3] == f"    __main__.<module> ({target.argv[-1]}:13)"


def test_refusals(tracer, spawn):
    other = spawn("sleep", "999")
    assert "runs CPython" in tracer.run("dump", "-p", other.pid, status=1).stderr
    assert "no process has pid" in tracer.run("dump", "-p", 2**22 + 1, status=1).stderr
    tracer.run("dump", status=2)
