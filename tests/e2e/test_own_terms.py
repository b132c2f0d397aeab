"""Own code and libraries, work and parked threads, and a graph that fits."""

import json
import re

import pytest
from harness import PROGRAM

MS = 1_000_000

LIBRARY = """
    import time

    def fetch(callback):
        wait()
        callback()

    def wait():
        time.sleep(0.05)
"""

# Three threads are parked for all of the time that `load` takes.
PROGRAM_SOURCE = """
    import queue, sys, threading, time
    sys.path.insert(0, "site-packages")
    import client

    def parse(): pass

    def load():
        for _ in range(4):
            client.fetch(parse)

    def consume():
        jobs.get()

    jobs = queue.Queue()
    for _ in range(3): threading.Thread(target=consume).start()
    while len(jobs.not_empty._waiters) < 3: time.sleep(0.001)
    print("up", flush=True)
    load()
    while sys.argv[1:]: load()
    for _ in range(3): jobs.put(None)
"""

# It was installed with pip, and is started by a script of two lines.
INSTALLED = """
    import asyncio, time

    def price(): time.sleep(0.1)
    def ship(): time.sleep(0.2)

    async def serve():
        await asyncio.sleep(0); price()
        await asyncio.sleep(0); ship()
        await asyncio.sleep(0.1)
"""


@pytest.fixture
def program(python, script):
    script(LIBRARY, "site-packages/client.py")
    return python, "-S", script(PROGRAM_SOURCE)


@pytest.fixture
def installed(python, script):
    script(INSTALLED, "site-packages/shop/orders.py")
    launcher = """
        import asyncio, sys; sys.path.insert(0, "site-packages")
        import shop.orders; asyncio.run(shop.orders.serve())
    """
    return python, "-S", script(launcher)


def by_function(records):
    return {record["function"]: record for record in records}


def names(result):
    """The last column of a table or a graph."""
    lines = result.stdout.splitlines()
    return [line.split()[-1] for line in lines if line.startswith(" ")]


@pytest.mark.parametrize("mode", [[], ["--sample", "--idle"]], ids=["exact", "idle"])
def test_text_ranks_by_work_and_json_as_ever(tracer, program, mode):
    tracer.run("record", *mode, "--", *program)
    text = tracer.run("report")
    rows = tracer.run("report", "--json").of("row")
    row = by_function(rows)

    assert names(text).index("load") < names(text).index("threading.Condition.wait")
    assert re.search(r"^# parked, .*: \S+ m?s in threading.Condition.wait", text.stdout, re.M)
    assert row["load"]["work_ns"] >= row["client.wait"]["work_ns"] >= 190 * MS
    assert row["threading.Condition.wait"]["parked_ns"] >= 3 * 190 * MS
    assert row["consume"]["work_ns"] <= row["consume"]["total_ns"] - 3 * 190 * MS
    order = [row["self_ns" if mode else "total_ns"] for row in rows]
    assert order == sorted(order, reverse=True)

    focused = by_function(tracer.run("report", "--json", "-F", "client.fetch").of("row"))
    assert focused["client.wait"]["work_ns"] >= 190 * MS
    nested = by_function(tracer.run("report", "--json", "--nest-libcall").of("row"))
    assert nested["load"]["work_ns"] == nested["load"]["self_ns"]
    assert names(tracer.run("report", "-s", "self"))[0] == "threading.Condition.wait"


def test_no_libcall_charges_the_caller(tracer, program):
    own = {"__main__.<module>", "load", "parse", "consume"}
    tracer.run("record", "--", *program)
    whole = by_function(tracer.run("report", "--json").of("row"))
    live = by_function(tracer.run("report", "--json", "--no-libcall", "--", *program).of("row"))
    read = by_function(tracer.run("report", "--json", "--no-libcall").of("row"))

    for row in live, read:
        assert set(row) == own
        assert row["parse"]["calls"] == 4
        assert row["load"]["self_ns"] == row["load"]["total_ns"] - row["parse"]["total_ns"]
        assert row["load"]["self_ns"] >= 200 * MS
    assert read["load"]["total_ns"] == whole["load"]["total_ns"]

    for source in [], ["--", *program]:
        nodes = tracer.run("graph", "--json", "--no-libcall", "-D", "3", *source).of("node")
        assert ["__main__.<module>", "load", "parse"] in [node["path"] for node in nodes]
    folded = tracer.run("export", "--format", "folded", "--no-libcall").stdout
    assert "load;parse" in folded and "client" not in folded
    assert "client.fetch" in tracer.run("export", "--format", "folded", "--nest-libcall").stdout
    calls = tracer.run("replay", "--json", "--no-libcall").of("call")
    assert {call["function"] for call in calls} == set(read)
    focused = tracer.run("graph", "--no-libcall", "-F", "client.wait")
    assert names(focused) == ["client.wait", "load", "__main__.<module>", "client.wait"]


def test_tui_folds_and_unfolds(tracer, program, terminal):
    tracer.run("record", "--", *program)
    own = terminal(PROGRAM, "tui", "--no-libcall")
    own.expect("load", "parse", "consume", without=["client.", "threading."])
    terminal(PROGRAM, "tui", "-F", "load", "--nest-libcall").expect("client.wait", "parse")


@pytest.mark.parametrize("mode", ["--idle", "--exact"])
def test_top_without_libraries(tracer, spawn, program, mode):
    target = spawn(*program, "for ever")
    target.readline()
    options = "--json", "-n", "2", "--interval=300ms", "--no-libcall", mode
    shown = set(by_function(tracer.run("top", *options, "-p", target.pid).of("row")))
    assert {"load"} <= shown <= {"__main__.<module>", "load", "parse", "consume"}


@pytest.mark.parametrize("by, column", [("wait", "total_ns"), ("stall", "duration_ns")])
def test_own_names_an_installed_application(tracer, installed, by, column):
    rows = tracer.run("report", "--json", "--by", by, "--own", "shop", "--", *installed).of("row")
    row = by_function(sorted(rows, key=lambda row: row[column]))
    assert row["shop.orders.price"][column] >= 90 * MS
    assert row["shop.orders.ship"][column] >= 190 * MS


def test_the_waits_of_an_installed_application_are_work(tracer, installed):
    row = by_function(tracer.run("report", "--json", "--", *installed).of("row"))
    assert row["shop.orders.ship"]["work_ns"] >= 190 * MS
    assert row["selectors.EpollSelector.select"]["parked_ns"] > 0


def test_a_wait_for_a_thread_inside_a_library_is_work(tracer, python, script):
    script("import threading\ndef connect(): threading.Event().wait(0.1)", "site-packages/pool.py")
    source = "import pool\ndef handle(): pool.connect()\nhandle()"
    env = {"PYTHONPATH": "site-packages"}
    result = tracer.run("report", "--json", "--", python, "-S", script(source), env=env)
    assert by_function(result.of("row"))["handle"]["work_ns"] >= 90 * MS


def test_own_applies_to_recordings(tracer, installed):
    def shown(*options):
        result = tracer.run("report", "--no-libcall", *options)
        return "shop.orders.ship" in names(result), "matched no module" in result.stderr

    tracer.run("record", "--buffer-size=64M", "--", *installed)
    assert shown() == (False, False)
    for patterns in "shop", "shop.*", "shop.orders", "sh*", "asyncio,shop", "asyncio shop":
        assert shown("--own", patterns) == (True, False), patterns
    for patterns in "sho", "orders", "shop.orders.ship":
        assert shown("--own", patterns) == (False, True), patterns
    assert "shop.orders.ship()" in tracer.run("replay", "--own", "shop").stdout
    assert "the value is empty" in tracer.run("report", "--own", ",", status=2).stderr

    tracer.run("record", "--sample", "--idle", "--own", "shop", "--", *installed)
    assert shown() == (True, False)


def test_own_tells_a_module_that_was_run(tracer, python, script):
    script("def main(): pass\nmain()", "site-packages/shop/__main__.py")
    options = "--json", "--no-libcall", "--own", "shop"
    env = {"PYTHONPATH": "site-packages"}
    result = tracer.run("report", *options, "--", python, "-S", "-m", "shop", env=env)
    assert by_function(result.of("row"))["main"]["calls"] == 1
    result = tracer.run("report", "--no-libcall", "--", python, "-S", "-m", "shop", env=env)
    assert "name it with --own" in result.stderr


BUSHY = """
    import os, time

    for number in range(300):
        exec(f"def small_{number}(): pass")

    def descend(depth):
        descend(depth - 1) if depth else slow()

    def slow():
        time.sleep(0.3)

    def main():
        for number in range(300):
            globals()[f"small_{number}"]()
        descend(300)

    child = os.fork()
    main()
    child and os.wait()
"""


@pytest.fixture
def bushy(tracer, python, script):
    tracer.run("record", "--", python, "-S", script(BUSHY))


def test_the_graph_fits_and_accounts_for_the_rest(tracer, bushy):
    nodes = tracer.run("graph", "--json").of("node")
    short = tracer.run("graph")
    left_out = re.findall(r"([\d,]+) (?:nodes? under|frames?, at)", short.stdout)

    assert len(nodes) > 1200 and len(short.stdout.splitlines()) <= 125
    assert names(short).count("slow") == 2
    assert len(names(short)) + sum(int(n.replace(",", "")) for n in left_out) == len(nodes)
    for option in "--min-percent=0", "--nest-libcall":
        whole = tracer.run("graph", option)
        assert len(names(whole)) == len(nodes) and "left out" not in whole.stdout


def test_min_percent_and_merge(tracer, bushy):
    apart = tracer.run("graph", "--json").of("node")
    merged = tracer.run("graph", "--json", "--merge").of("node")

    def sums(nodes):
        total = {}
        for node in nodes:
            calls, ns = total.get(json.dumps(node["path"]), (0, 0))
            total[json.dumps(node["path"])] = calls + node["calls"], ns + node["total_ns"]
        return total

    assert len({node["pid"] for node in apart}) == 2
    assert {node["pid"] for node in merged} == {None}
    assert sums(merged) == sums(apart) and len(merged) == len(sums(apart))
    assert tracer.run("graph", "--merge").stdout.startswith("# all processes\n")

    pruned = tracer.run("graph", "--json", "--merge", "-F", "main", "--min-percent", "30%")
    whole = tracer.run("graph", "--json", "--merge", "-F", "main").of("node", section="callees")
    kept = [node for node in whole if node["total_ns"] >= 0.3 * whole[0]["total_ns"]]
    (left_out,) = pruned.of("left_out")
    assert pruned.of("node", section="callees") == kept
    assert left_out["nodes"] == len(whole) - len(kept) == 300
    assert left_out["total_ns"] == sum(node["total_ns"] for node in whole if node not in kept)
    for value, message in ("101", "more than 100"), ("-1", "not a percentage"):
        assert message in tracer.run("graph", f"--min-percent={value}", status=2).stderr
