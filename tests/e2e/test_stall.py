"""`report --by stall`: what keeps an event loop from polling."""

import signal
import time
from pathlib import Path

import pytest
from harness import WORKLOADS, heartbeat, on, wait_until


def stalls(tracer, *command, threshold="60ms"):
    return tracer.run("report", "--json", "--by", "stall", "-t", threshold, *command).of("row")


@pytest.mark.sanitize
@on("3.8", "debian", "3.12", "3.14", "3.14t")
def test_an_asyncio_task(tracer, python):
    rows = stalls(tracer, "--", python, WORKLOADS / "aio.py", 1)
    rows = [row for row in rows if row["function"] == "lookup"]
    assert len(rows) >= 2 and "client-13" in {row["task"] for row in rows}
    # The name is read from outside; if the stall is over by then, the coroutine's has to do.
    assert {row["task"] for row in rows} <= {"client-13", "client"}
    assert all(row["duration_ns"] >= 80e6 for row in rows)
    assert [frame["function"] for frame in rows[0]["stack"][-3:]] == ["client", "fetch", "lookup"]


@on("libs")
def test_a_greenlet(tracer, python):
    rows = stalls(tracer, "--", python, WORKLOADS / "gev.py", 1)
    rows = [row for row in rows if row["function"] == "c_driver_query"]
    assert len(rows) >= 2 and {row["task"] for row in rows} == {"bad"}
    assert all(row["duration_ns"] >= 80e6 for row in rows)


SOURCE = """
    import asyncio, time
    def burn(seconds):
        end = time.time() + seconds
        while time.time() < end: pass
    async def greedy(): burn(0.4)
    async def polite():
        for _ in range(400):
            burn(0.001)
            await asyncio.sleep(0)
    def callback(): time.sleep(0.4)
    async def main():
        asyncio.get_running_loop().call_soon(callback)
        tasks = dict(a=greedy, b=greedy, c=polite)
        await asyncio.gather(*(asyncio.create_task(f(), name=n) for n, f in tasks.items()))
    start = time.monotonic_ns()
    asyncio.run(main())
    with open("loop_ns", "w") as file: file.write(str(time.monotonic_ns() - start))
    burn(0.4)
"""


def test_only_those_that_do_not_yield_and_each_by_itself(tracer, python, script, tmp_path):
    rows = stalls(tracer, "--", python, script(SOURCE), threshold="300ms")
    assert sorted((row["task"], row["function"]) for row in rows) == [
        ("a", "burn"),
        ("b", "burn"),
        ("callback", "callback"),
    ]
    assert {row["turn_ns"] for row in rows} == {sum(row["duration_ns"] for row in rows)}
    # No time counts twice: polite() had 0.4 s of the loop, which leaves room for the estimates.
    assert sum(row["duration_ns"] for row in rows) < int((tmp_path / "loop_ns").read_text()) - 200e6


def test_from_a_recording(tracer, python, script):
    tracer.run("record", "--no-calls", "-e", "stall", "--", python, script(SOURCE))
    assert (
        len([row for row in stalls(tracer, threshold="300ms") if row["duration_ns"] >= 300e6]) == 3
    )
    assert "python:stall (callback callback)" in tracer.run("replay").stdout


def test_a_task_that_blocks_in_a_poll_of_its_own(tracer, python, script):
    source = """
        import asyncio, select
        async def client(): select.epoll().poll(0.4)
        asyncio.run(client())
    """
    (row,) = stalls(tracer, "--", python, script(source), threshold="300ms")
    assert row["function"] == "client"


def generated():
    short = [("debian", "poll"), *(("loops", loop) for loop in ("uvloop", "trio", "gevent"))]
    rest = [(name, "epoll") for name in "3.7 3.9 3.10 3.12 3.13 3.15 3.13t 3.14t".split()]
    rest += [("3.8", "select"), ("3.14", "select"), ("debian", "epoll")]
    rest += [("apps", "uvloop"), ("greenlet-3.8", "gevent"), ("greenlet-3.14", "gevent")]
    for seed, case in enumerate(short):
        yield (*case, seed)
    for seed, case in enumerate(3 * short + rest, len(short)):
        yield pytest.param(*case, seed, marks=pytest.mark.long)


@pytest.mark.parametrize("python,loop,seed", generated(), indirect=["python"])
def test_agrees_with_a_heartbeat(tracer, python, loop, seed):
    causes = ["task", "callback", "many", "gc"] + ["thread"] * (not python.name.endswith("t"))
    command = python, WORKLOADS / "stalls.py", loop, seed, *causes
    result = tracer.run("trace", "--json", "--no-calls", "-e", "stall", "--", *command)
    (truth,) = result.of("truth")
    found = result.of("stall")

    heartbeat.check(found, truth["beats"], ends_with_thread=loop == "gevent")
    assert len(truth["incidents"]) == len(causes) + 1
    for incident in truth["incidents"]:
        # The loop is kept waiting only from when its next beat is due.
        stall = heartbeat.covering(found, incident["start"], incident["end"], 0.8)
        assert stall["cause"] == incident["cause"], incident
        assert incident["function"] in [frame["function"] for frame in stall["stack"]], incident


STUCK = """
    import os, sys
    def stuck():
        os.write(1, b"stuck\\n")
        os.read(0, 1)
    def callback(): stuck()
    async def task(sleep):
        await sleep(0.01)
        stuck()
        await sleep(0.01)
    def greenlet():
        gevent.sleep(0.01)
        stuck()
        gevent.sleep(0.01)
    how = sys.argv[1]
    if how == "trio":
        import trio
        trio.run(task, trio.sleep)
    elif how == "gevent":
        import gevent
        gevent.spawn(greenlet).join()
    elif how == "main-greenlet":
        import gevent
        greenlet()
    elif how == "uvloop-callback":
        import uvloop
        loop = uvloop.new_event_loop()
        loop.call_later(0.01, lambda: (callback(), loop.call_later(0.01, loop.stop)))
        loop.run_forever()
    else:
        import asyncio
        __import__(how).run(task(asyncio.sleep))
"""


@on("loops")
@pytest.mark.parametrize(
    "how,ends",
    [
        ("asyncio", True),
        ("asyncio", False),
        ("uvloop-callback", True),
        ("uvloop-callback", False),
        *(
            pytest.param(how, ends, marks=pytest.mark.long)
            for how in ("uvloop", "trio", "gevent")
            for ends in (True, False)
        ),
        pytest.param("main-greenlet", True, marks=pytest.mark.long),
    ],
)
def test_one_that_began_before_attaching(tracer, spawn, python, script, how, ends):
    target = spawn(python, script(STUCK), how)
    assert target.readline() == "stuck"
    wait_until(lambda: "pipe_read" in Path(f"/proc/{target.pid}/wchan").read_text(), "the read")
    tracing = tracer.start(
        "trace", "--json", "--no-calls", "-e", "stall", "-t", "1ms", "-p", target.pid
    )
    # It prints the process once it has read the stacks.
    tracing.wait_for(lambda: '"process"' in tracing.stdout, "the process")
    time.sleep(0.02)  # the least that the stall is to last
    if ends:
        target.send()
    found = (tracing.wait() if ends else tracing.stop(signal.SIGINT)).of("stall")

    assert found[0]["stack"][-1]["function"] == "stuck" and found[0]["duration_ns"] >= 20e6
    assert found[0]["unseen"] == ("start" if ends else "both")


IDLE = """
    import asyncio, concurrent.futures, multiprocessing, os, select, selectors, sys, threading, time
    import uvloop
    def by_hand(poll):
        while True:
            poll(0.01)
            time.sleep(0.2)
    for poll in select.epoll().poll, selectors.DefaultSelector().select:
        threading.Thread(target=by_hand, args=[poll], daemon=True).start()
    for new_loop in uvloop.new_event_loop, asyncio.new_event_loop:
        threading.Thread(target=new_loop().run_forever, daemon=True).start()
    async def main():
        loop = asyncio.get_running_loop()
        fork = multiprocessing.get_context("fork")
        with concurrent.futures.ProcessPoolExecutor(1, fork) as pool:
            await loop.run_in_executor(pool, os.getpid)
            os.write(1, b"up\\n")
            await loop.run_in_executor(None, os.read, 0, 1)
            await loop.run_in_executor(pool, time.sleep, 0.4)
    asyncio.run(main())
    threading.Thread(target=time.sleep, args=[0.4]).start()
"""


@on("loops")
def test_what_is_no_stall(tracer, spawn, python, script):
    """Idle loops, blocking polls, a pool's child with the loop's frames, the wait at the exit."""
    target = spawn(python, script(IDLE))
    assert target.readline() == "up"
    tracing = tracer.start("report", "--json", "--by", "stall", "-t", "180ms", "-p", target.pid)
    time.sleep(0.2)  # long enough for a false stall
    target.send()
    assert [row for row in tracing.wait().of("row") if row["state"] != "preempted"] == []
