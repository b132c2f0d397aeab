"""Calls, waits and system calls that began before the tracer came, or outlast it."""

import re
import time

import pytest
from harness import on
from harness.process import wait_until

SECOND = 10**9
OTHERS = [pytest.param(name, marks=pytest.mark.long) for name in ("3.6", "3.9", "3.14", "3.14t")]

# None of these makes a call, or is woken, once it is up.
STUCK = """
import os, socket, threading, time

def computes():
    while True:
        pass

def sleeps():
    time.sleep(1000)

def locks(lock):
    lock.acquire()

def receives(connection):
    connection.recv(1)

def reads():
    os.read(0, 1)

lock = threading.Lock()
lock.acquire()
server = socket.socket()
server.bind(("127.0.0.1", 0))
server.listen(1)
connection = socket.create_connection(server.getsockname())
print(server.getsockname()[1], flush=True)
for job, *args in [sleeps], [locks, lock], [receives, connection], [reads]:
    threading.Thread(target=job, args=args, daemon=True).start()
computes()
"""

BLOCKED = {
    "sleeps": ("sleep", "clock_nanosleep|pselect6|select"),
    "locks": ("lock", "futex"),
    "receives": ("socket", "recvfrom"),
    "reads": ("socket", "read"),
}


def stands_in(tracer, target, *functions):
    """Waits until each of the functions is the innermost of a thread."""

    def innermost():
        threads = tracer.run("dump", "--json", "-p", target.pid).of("thread")
        return {thread["stack"][-1]["function"] for thread in threads if thread["stack"]}

    wait_until(lambda: innermost() >= set(functions))


@pytest.fixture
def stuck(tracer, spawn, python, script):
    target = spawn(python, script(STUCK))
    target.port = target.readline()
    stands_in(tracer, target, "computes", *BLOCKED)
    return target


def check_functions(result):
    window = result.summary["duration_ns"]
    for name in "computes", *BLOCKED:
        (row,) = result.of("row", function=name)
        assert 0.9 * SECOND <= row["self_ns"] == row["total_ns"] <= window
        assert row["calls"] == row["max_ns"] == 0
        assert (row["off_cpu_ns"] >= 0.99 * row["total_ns"]) == (name in BLOCKED)
    assert "may be idle" not in result.stderr


def check_waits(result):
    for name, (reason, _) in BLOCKED.items():
        (row,) = result.of("row", function=name)
        assert (row["reason"], row["count"]) == (reason, 1)
        assert 0.9 * SECOND <= row["total_ns"] <= result.summary["duration_ns"]


def check_syscalls(result, port):
    for name, (_, syscall) in BLOCKED.items():
        (row,) = result.of("row", function=name)
        assert re.fullmatch(syscall, row["name"]) and (row["count"], row["errors"]) == (1, 0)
        assert 0.9 * SECOND <= row["total_ns"] <= result.summary["duration_ns"]
    assert result.of("row", function="receives")[0]["path"] == f"127.0.0.1:{port}"
    assert result.of("row", function="reads")[0]["path"].startswith("pipe:")


@on("debian", *OTHERS, kernel=True)
def test_a_second_counts_throughout(tracer, stuck):
    live = [
        tracer.start("report", "--json", "--by", kind, "-d", "1s", "-p", stuck.pid)
        for kind in ("function", "wait", "syscall")
    ]
    check_functions(live[0].wait())
    check_waits(live[1].wait())
    check_syscalls(live[2].wait(), stuck.port)


@on("debian", *OTHERS)
def test_a_recording_has_the_same(tracer, stuck):
    tracer.run("record", "-e", "syscall", "-d", "1s", "-p", stuck.pid)
    check_functions(tracer.run("report", "--json"))
    check_waits(tracer.run("report", "--json", "--by", "wait"))
    check_syscalls(tracer.run("report", "--json", "--by", "syscall"), stuck.port)
    assert all(call["unfinished"] for call in tracer.run("replay", "--json").of("syscall"))
    assert f"recvfrom(127.0.0.1:{stuck.port}) = ? (unfinished)" in tracer.run("replay").stdout


# It reads from before the trace until it is told, and then again until after the trace.
TWO_WAITS = """
import os, time

def before():
    os.read(0, 1)

def after():
    print(time.monotonic_ns(), flush=True)
    os.read(0, 1)

before()
after()
"""


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options",
    ["", "-r 0~", "--by wait", "--by syscall", "--sample --idle"],
    ids=["kernel", "events", "wait", "syscall", "sampled"],
)
def test_both_ends_count_once(tracer, spawn, python, script, options):
    target = spawn(python, script(TWO_WAITS))
    stands_in(tracer, target, "before")
    launched = time.monotonic_ns()
    tracing = tracer.start("report", "--json", *options.split(), "-p", target.pid)
    ready = time.monotonic_ns()
    # A second tracer's whole run gives the first one time to read the stack.
    tracer.run("report", "-d", "300ms", "--sample", "-p", target.pid)
    told = time.monotonic_ns()
    target.send()
    woke = int(target.readline())
    stands_in(tracer, target, "after")
    blocked = time.monotonic_ns()
    stands_in(tracer, target, "after")
    stopping = time.monotonic_ns()
    result = tracing.stop()

    def total(name):
        return sum(row["total_ns"] for row in result.of("row", function=name))

    # A sample stands for a whole period, however soon after it the thread moves on.
    period = 1e9 / 99 if "--sample" in options else 0
    assert 0.9 * (told - ready) <= total("before") <= woke - launched + period
    assert stopping - blocked <= total("after") <= time.monotonic_ns() - told + period
    assert total("before") + total("after") <= 1.01 * result.summary["duration_ns"] + 2e7


def test_a_busy_function_is_a_result(tracer, spawn, python, script, tmp_path):
    target = spawn(python, script("def computes():\n    while True: pass\ncomputes()"))
    stands_in(tracer, target, "computes")
    for command in "record", "report":
        (tmp_path / command).write_text("earlier")
        tracer.run(command, "-d", "200ms", "-o", command, "-p", target.pid)
    assert "computes" in (tmp_path / "report").read_text()
    assert "computes" in tracer.run("report", "-i", "record").stdout
