"""`report --by stall`: the task that keeps its event loop from running."""

import pytest
from harness import WORKLOADS, on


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
    # No time counts twice: polite() had 0.4 s of the loop, which leaves room for the estimates.
    assert sum(row["duration_ns"] for row in rows) < int((tmp_path / "loop_ns").read_text()) - 200e6


def test_from_a_recording(tracer, python, script):
    tracer.run("record", "--no-calls", "-e", "stall", "--", python, script(SOURCE))
    assert len(stalls(tracer, threshold="300ms")) == 3
    assert "python:stall (task a)" in tracer.run("replay").stdout


def test_a_task_that_blocks_in_a_poll_of_its_own(tracer, python, script):
    source = """
        import asyncio, select
        async def client(): select.epoll().poll(0.4)
        asyncio.run(client())
    """
    (row,) = stalls(tracer, "--", python, script(source), threshold="300ms")
    assert row["function"] == "client"
