"""report --by line, thread and task; --pid; --fail-if."""

import itertools
import re

import pytest
from harness import ROOT, on

LINES = """
import time

def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: sum(range(999))

def main():
    spin(0.3)
    spin(0.1)

main()
"""


def test_by_line(tracer, python, script):
    program = script(LINES)
    lines = program.read_text().splitlines()
    result = tracer.run("report", "--by", "line", "--json", "--", python, program)
    by_text = {lines[row["line"] - 1].strip(): row for row in result.of("row", file=str(program))}
    assert by_text["spin(0.3)"]["total_ns"] > 1.5 * by_text["spin(0.1)"]["total_ns"] > 0
    assert "while" in lines[result.of("row")[0]["line"] - 1]

    tracer.run("record", "--", python, "-Sc", "pass")
    assert "record again with --sample" in tracer.run("report", "--by", "line", status=1).stderr


THREADS = """
import os, threading

def leaf(): pass

def work(times):
    for _ in range(times):
        leaf()
    os.write(1, b"%d %d\\n" % (threading.get_native_id(), times))
    done.wait()

done = threading.Event()
for times in 100, 300:
    threading.Thread(target=work, args=[times], name=f"worker of {times}").start()
input()
done.set()
"""


@pytest.mark.parametrize("recorded", [False, True])
def test_by_thread(tracer, spawn, python, script, recorded):
    target = spawn(python, script("input()" + THREADS))
    options = "--by", "thread", "--json", "-F", "leaf"
    tracing = tracer.start(*(["record"] if recorded else ["report", *options]), "-p", target.pid)
    names = tracer.start("--json", "--no-calls", "-p", target.pid)
    target.send()
    calls = dict(map(int, target.readline().split()) for _ in range(2))
    names.expect("worker of 300")
    tracer.run("dump", "-p", target.pid)
    result = tracing.stop()
    rows = (tracer.run("report", *options) if recorded else result).of("row")
    assert {row["tid"]: row["calls"] for row in rows} == calls
    assert all(row["thread"] in (None, f"worker of {row['calls']}") for row in rows)
    assert any(row["thread"] for row in rows)


TASKS = """
import asyncio, sys, time

async def nap():
    await asyncio.sleep(0.02)

async def polite():
    await nap()

async def blocking():
    time.sleep(0.05)

async def main():
    await asyncio.gather(*(polite() for _ in range(5)), blocking(), blocking())

if sys.argv[1:]:
    import uvloop
    uvloop.install()
asyncio.run(main())
"""


@pytest.mark.parametrize("name, loop", [("3.8", ()), ("debian", ()), ("loops", ["uvloop"])])
def test_by_task(tracer, find_python, script, name, loop):
    tracer.run("record", "--", find_python(name), script(TASKS), *loop)
    rows = {row["task"]: row for row in tracer.run("report", "--by", "task", "--json").of("row")}
    assert {task: rows[task]["tasks"] for task in rows if "." not in task} == {
        "main": 1,
        "polite": 5,
        "blocking": 2,
    }
    assert rows["blocking"]["off_cpu_ns"] > 0.099e9 and not rows["blocking"]["suspended_ns"]
    assert rows["polite"]["suspended_ns"] > 5 * 0.015e9 and rows["polite"]["resumes"] == 5


def test_by_task_in_an_older_recording(tracer):
    old = ROOT / "tests/data/c5817bb/exact.data"
    assert "too old to tell" in tracer.run("report", "--by", "task", old).stdout


FORKS = """
import os

def in_parent(): pass
def in_child(): pass

if os.fork():
    os.wait()
    in_parent()
else:
    in_child()
"""


def test_pid_picks_processes_of_a_recording(tracer, python, script):
    tracer.run("record", "--", python, "-S", script(FORKS))
    (fork,) = tracer.run("replay", "--json").of("fork")
    readers = (
        ["replay"],
        ["export", "-f", "folded", "--measured"],
        ["export", "-f", "chrome"],
        ["report", "-i", "pybpftrace.data"],
        ["graph", "pybpftrace.data", "--min-percent", "0"],
    )
    for reader, (key, name) in itertools.product(
        readers, [("pid", "in_parent"), ("child_pid", "in_child")]
    ):
        text = tracer.run(*reader, "--pid", fork[key]).stdout
        assert set(re.findall("in_parent|in_child", text)) == {name}
    said = tracer.run("replay", "--pid", 4000000).stderr
    assert f"matched no process of the recording, which has {fork['pid']}" in said
    misuse = "report", "pybpftrace.data", "--pid", 1, "--sample"
    assert "cannot be combined with -i" in tracer.run(*misuse, status=2).stderr


def test_pid_in_a_recording_of_watch(tracer, python, script):
    tracer.run("watch", "--exact", "-F", "in_*", "--record", "w.data", "--", python, script(FORKS))
    child = tracer.run("replay", "--json", "w.data").of("fork")[0]["child_pid"]
    rows = tracer.run("watch", "--json", "w.data", "--pid", child).of("row")
    assert [row["function"] for row in rows] == ["in_child"]


QUERIES = """
import sqlite3, sys

db = sqlite3.connect(":memory:")
db.execute("create table items (id)")

def query(sql):
    return db.execute(sql).fetchall()

def show_page():
    if sys.argv[1] == "joined":
        query("select * from items")
    else:
        for number in range(100):
            query(f"select * from items where id = {number}")

show_page()
sys.exit(int(sys.argv[2]) if sys.argv[2:] else 0)
"""


@on("debian", "3.9")
def test_a_query_count_that_went_from_1_to_100(tracer, python, script):
    program = python, script(QUERIES)
    check = "report", "-F", "query", "--fail-if", "calls > 10", "--"
    assert "--fail-if" not in tracer.run(*check, *program, "joined").stderr
    assert "met by query, calls 100" in tracer.run(*check, *program, "each", status=3).stderr
    tracer.run(*check, *program, "each", 7, status=7)

    for way in "joined", "each":
        tracer.run("record", "-F", "show_page", "-o", f"{way}.data", "--", *program, way)
    grew = "--fail-if", "delta_calls > 0"
    said = tracer.run("report", "joined.data", "--diff", "each.data", *grew, status=3).stderr
    assert "met by query, delta_calls 99" in said
    tracer.run("report", "each.data", "--diff", "joined.data", *grew)


def test_ways_to_write_a_condition(tracer, python, script):
    tracer.run("record", "-F", "show_page", "--", python, script(QUERIES), "each")
    met = {
        "calls>=100": True,
        "CALLS > 100": False,
        "99 < calls": True,
        "calls = 100 AND function == 'qu*'": True,
        'calls == 100 and function != "query"': False,
        "not (calls < 1,000 or calls > 1_000)": False,
        "calls > 500 and calls < 0 or calls == 1": True,
        "max > 1 ns and max < 1.5min": True,
        "total_ns > 3600000000000": False,
        "function == 'qeury'": False,
    }
    for (condition, holds), form in itertools.product(met.items(), [(), ["--json", "-n1"]]):
        said = tracer.run("report", *form, "--fail-if", condition, status=3 * holds).stderr
    assert "no row has the function 'qeury'" in said

    faults = {
        "": "expected a name at the end",
        "calls": "expected one of ==",
        "calls > 1 && total > 1s": "expected 'and' or 'or' at '&& total > 1s', column 11",
        "(calls > 1": "expected ')'",
        "cals > 1": "no column 'cals'",
        "total > 5": "give a unit",
        "calls > 5ms": "'ms' is no unit of 'calls'",
        "calls > 1,5": "at ',5'",
        "function == query": "a text in quotes",
        "function > 'a'": "is text",
        "(" * 99: "at most 16",
    }
    for condition, message in faults.items():
        assert message in tracer.run("report", "--fail-if", condition, status=2).stderr
