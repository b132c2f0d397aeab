"""Each export of a real recording, read back by a reader that is not ours."""

import collections
import decimal
import gzip
import json
import pstats
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from google.protobuf import descriptor_pb2, message_factory
from harness import ROOT, WORKLOADS, on, viewers, wait_until
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

PPROF_PROTO = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")
SVG = "{http://www.w3.org/2000/svg}"

HARD_NAME = 'a;b 1\n]]></script><img src=x onerror="document.title=1">&amp;\x1b\uffff\\é'
DEPTH = 2000

# With a path it also writes what cProfile makes of the same calls.
CALLS = f"""
    import sys

    def leaf():
        return sum(range(20000))

    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    def ping(n):
        return n and pong(n - 1)

    def pong(n):
        return n and ping(n - 1)

    def numbers():
        yield leaf()
        yield leaf()

    def deep(n):
        return n and deep(n - 1)

    def hard():
        leaf()

    def main():
        fib(8), ping(5), list(numbers()), hard(), deep({DEPTH - 1})

    hard.__code__ = hard.__code__.replace(co_name={HARD_NAME!r}, co_qualname={HARD_NAME!r})
    sys.setrecursionlimit({2 * DEPTH})
    if sys.argv[1:]:
        import cProfile
        cProfile.run("main()", sys.argv[1])
    else:
        main()
"""
# Generators count each time that they are entered.
ENTRIES = {"fib": 67, "ping": 3, "pong": 3, "numbers": 3, "leaf": 3, "deep": DEPTH, HARD_NAME: 1}

SPIN = """
    import time

    def spin():
        end = time.thread_time() + 0.2
        while time.thread_time() < end:
            sum(range(1000))

    def main():
        spin()

    main()
"""


class Recording:
    """`rows` is its report, by function: the figures that every export must repeat."""

    def __init__(self, tracer, directory, *arguments):
        self._tracer, self._directory = tracer, directory
        tracer.run("record", *arguments)
        self.rows = {row["function"]: row for row in tracer.run("report", "--json").of("row")}

    def export(self, kind, *options):
        self._tracer.run("export", "--measured", "--format", kind, "-o", f"out.{kind}", *options)
        return self._directory / f"out.{kind}"

    def events(self, *types, **fields):
        return self._tracer.run("replay", "--json").of(*types, **fields)


@pytest.fixture
def record(tracer, tmp_path):
    return lambda *arguments: Recording(tracer, tmp_path, *arguments)


@pytest.fixture
def exact(record, python, script):
    return record("--", python, "-S", script(CALLS))


@pytest.fixture
def sampled(record, python, script):
    return record("--sample=500", "--", python, "-S", script(SPIN))


@pytest.fixture(scope="module")
def browser():
    with viewers.chromium() as driver:
        yield driver


def need(path):
    if not path.exists():
        pytest.skip(f"{path} is not installed; see docs/testing.md")
    return path


def open_in_perfetto(browser, trace):
    need(viewers.PERFETTO_UI)
    ui = viewers.Perfetto(browser, trace)
    assert ui.query("select name from stats where severity != 'info' and value > 0") == []
    assert ui.query("select name from slice where dur < 0") == []
    return ui


def read_chrome(path):
    """The (start, end) in nanoseconds of the slices that have two events, by name."""
    stacks, slices = collections.defaultdict(list), collections.defaultdict(list)
    for event in json.loads(path.read_text(), parse_float=decimal.Decimal)["traceEvents"]:
        if event["ph"] == "B":
            stacks[event["tid"]].append(event)
        elif event["ph"] == "E":
            begin = stacks[event["tid"]].pop()
            assert event["name"] == begin["name"]
            slices[begin["name"]].append((begin["ts"] * 1000, event["ts"] * 1000))
    assert not any(stacks.values())
    return slices


def read_folded(path):
    lines = [line.rsplit(" ", 1) for line in path.read_text().split("\n")[:-1]]
    return [(stack.split(";"), int(weight)) for stack, weight in lines]


def read_pprof(path):
    """The names of the values, and each sample as (names, innermost first; values)."""
    command = ["protoc", "-I", PPROF_PROTO.parent, "-o/dev/stdout", need(PPROF_PROTO)]
    schema = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command))
    message = message_factory.GetMessages(schema.file)["perftools.profiles.Profile"]
    profile = message.FromString(gzip.decompress(path.read_bytes()))
    text = list(profile.string_table)
    functions = {function.id: text[function.name] for function in profile.function}
    names = {place.id: functions[place.line[0].function_id] for place in profile.location}
    assert text[0] == ""
    return [(text[value.type], text[value.unit]) for value in profile.sample_type], [
        (list(map(names.get, sample.location_id)), sample.value) for sample in profile.sample
    ]


def read_speedscope(path):
    document = json.loads(path.read_text())
    schema = json.loads(need(viewers.SPEEDSCOPE / "file-format-schema.json").read_text())
    jsonschema.validate(document, schema)
    return [frame["name"] for frame in document["shared"]["frames"]], document["profiles"]


def read_flame_graph(path):
    """Each frame as (name, weight), callers first."""
    frames = ElementTree.parse(path).find(f"{SVG}g[@id='frames']")
    return [(frame.findtext(f"{SVG}text"), int(frame.get("data-weight"))) for frame in frames]


def spelt_out(name):
    return name.replace("\n", "\\n").replace("\x1b", "\\x1b")


@pytest.mark.sanitize
def test_pstats_agrees_with_cprofile(exact, python, spawn, tmp_path):
    def counts(path):
        return {
            key: (entry[:2], {by: edge[:2] for by, edge in entry[4].items() if by[0] != "~"})
            for key, entry in pstats.Stats(str(path)).stats.items()
            if key[2] in ENTRIES
        }

    spawn(python, tmp_path / "script.py", "theirs").wait()
    ours = exact.export("pstats")
    assert counts(ours) == counts(tmp_path / "theirs")
    times = {key[2]: entry[2:4] for key, entry in pstats.Stats(str(ours)).stats.items()}
    for name in ENTRIES:
        row = exact.rows[name]
        assert times[name] == (row["self_ns"] / 1e9, row["total_ns"] / 1e9)


def test_folded(exact):
    stacks = read_folded(exact.export("folded"))
    own_time = collections.Counter()
    for stack, weight in stacks:
        own_time[stack[-1]] += weight
    for name in ENTRIES:
        assert own_time[spelt_out(name).replace(";", "\\x3b")] == exact.rows[name]["self_ns"]
    assert ["__main__.<module>", "main", *["deep"] * DEPTH] in [stack for stack, _ in stacks]


def test_pprof(exact):
    types, samples = read_pprof(exact.export("pprof"))
    assert types == [("calls", "count"), ("wall", "nanoseconds")]
    for name in ENTRIES:
        row = exact.rows[name]
        assert sum(values[0] for stack, values in samples if stack[0] == name) == row["calls"]
        assert sum(values[1] for stack, values in samples if name in stack) == row["total_ns"]


def test_speedscope(exact):
    path = exact.export("speedscope")
    names, (profile,) = read_speedscope(path)
    stack, entries, leaf_ns = [], collections.Counter(), 0
    for event in profile["events"]:
        name = names[event["frame"]]
        if event["type"] == "O":
            stack.append((name, event["at"]))
            entries[name] += 1
        else:
            opened, since = stack.pop()
            assert opened == name
            leaf_ns += (event["at"] - since) * (name == "leaf")
    assert stack == []
    assert {name: entries[name] for name in ENTRIES} == ENTRIES
    assert leaf_ns == exact.rows["leaf"]["total_ns"]


def test_perfetto(exact, browser):
    ui = open_in_perfetto(browser, exact.export("perfetto"))
    slices = "select name, count(*), sum(dur) from slice where category = 'python' group by name"
    found = {name: figures for name, *figures in ui.query(slices)}
    assert {name: found[name][0] for name in ENTRIES} == ENTRIES
    for name in ("main", "leaf"):
        assert found[name][1] == exact.rows[name]["total_ns"]


def test_chrome(exact):
    slices = read_chrome(exact.export("chrome"))
    assert {name: len(slices[name]) for name in ENTRIES} == ENTRIES
    assert sum(end - start for start, end in slices["leaf"]) == exact.rows["leaf"]["total_ns"]


def test_speedscope_imports_the_chrome_format(exact, browser):
    need(viewers.SPEEDSCOPE)
    document = viewers.import_in_speedscope(browser, exact.export("chrome", "-D", 3))
    names = [frame["name"].split(" {")[0] for frame in document["shared"]["frames"]]
    stack, callees = [], []
    for event in (event for profile in document["profiles"] for event in profile["events"]):
        if event["type"] == "C":
            stack.pop()
            continue
        if stack[-1:] == ["main"]:
            callees.append(names[event["frame"]])
        stack.append(names[event["frame"]])
    assert callees == ["fib", "ping", *["numbers"] * 3, HARD_NAME, "deep"]


@pytest.mark.parametrize("kind", ["perfetto", pytest.param("chrome", marks=pytest.mark.long)])
def test_a_process_has_the_name_of_its_last_program(record, python, script, browser, kind):
    source = """
        import os, sys
        for argv in [sys.executable, "-Sc", "pass"], ["/bin/true", "other"]:
            os.wait() if os.fork() else os.execv(argv[0], argv)
    """
    recording = record("--", python, "-S", script(source))
    ui = open_in_perfetto(browser, recording.export(kind))
    names = dict(ui.query("select pid, name from process"))
    first, second = recording.events("fork")
    assert names[first["pid"]].endswith("script.py")
    assert names[first["child_pid"]].endswith(" -Sc pass")
    assert names[second["child_pid"]] == "/bin/true other"


def test_flame_graph_zooms_and_searches(exact, browser, tmp_path):
    path = exact.export("flamegraph").rename(tmp_path / "graph.svg")
    frames = read_flame_graph(path)
    assert ("main", exact.rows["main"]["total_ns"]) in frames
    hard = spelt_out(HARD_NAME).replace("\uffff", "\\uffff")
    assert (hard, exact.rows[HARD_NAME]["total_ns"]) in frames

    def frame(name):
        return browser.find_element(By.XPATH, f"//*[@data-weight][*[text()='{name}']]/*[2]")

    with viewers.serve(tmp_path) as url:
        browser.get(f"{url}/graph.svg")
    full_width = frame("all").rect["width"]
    frame("main").click()
    assert frame("main").rect["width"] == pytest.approx(full_width)
    frame("numbers").click()
    assert frame("numbers").rect["width"] == pytest.approx(full_width)
    assert not frame("fib").is_displayed()

    ActionChains(browser).send_keys("/^fib$").perform()
    share = 100 * exact.rows["fib"]["total_ns"] / frames[0][1]
    assert browser.find_element(By.ID, "matched").text == f"{share:.2f}% matched"
    assert len(browser.find_elements(By.CLASS_NAME, "match")) == 8
    ActionChains(browser).send_keys(Keys.ESCAPE).perform()
    wait_until(frame("fib").is_displayed)
    assert browser.find_elements(By.CSS_SELECTOR, ".match, img") == []


@pytest.mark.sanitize
def test_samples_in_every_profile_format(sampled):
    count = sampled.rows["spin"]["total_samples"]
    assert count > 20
    assert sum(n for stack, n in read_folded(sampled.export("folded")) if "spin" in stack) == count
    assert ("spin", count) in read_flame_graph(sampled.export("flamegraph"))

    types, samples = read_pprof(sampled.export("pprof"))
    assert types == [("samples", "count"), ("cpu", "nanoseconds")]
    assert sum(values[0] for stack, values in samples if "spin" in stack) == count

    stats = pstats.Stats(str(sampled.export("pstats"))).get_stats_profile().func_profiles
    assert stats["spin"].ncalls == str(count)
    assert stats["spin"].cumtime == pytest.approx(sampled.rows["spin"]["total_ns"] / 1e9, abs=0.001)

    names, (profile,) = read_speedscope(sampled.export("speedscope"))
    assert sum(names.index("spin") in stack for stack in profile["samples"]) == count
    assert sum(profile["weights"]) == profile["endValue"]


def test_samples_on_a_timeline(sampled):
    stamps = [e["ts_ns"] for e in sampled.events("sample") if "'spin'" in str(e["stack"])]
    spans = read_chrome(sampled.export("chrome"))["spin"]
    assert stamps and all(any(start <= ts <= end for start, end in spans) for ts in stamps)


@pytest.mark.parametrize("kind", ["perfetto", pytest.param("chrome", marks=pytest.mark.long)])
def test_kernel_and_python_on_one_timeline(record, python, browser, kind):
    recording = record("-e", "all", "--", python, WORKLOADS / "timeline.py")
    ui = open_in_perfetto(browser, recording.export(kind))
    nested = ui.query("""
        select caller.name, callee.name from slice callee
        join slice caller on caller.id = callee.parent_id""")
    assert {("save", "fsync"), ("heartbeat", "GIL wait")} <= set(nested)
    arrows = ui.query("""
        select source.name, target.name from flow
        join slice source on source.id = slice_out join slice target on target.id = slice_in""")
    assert set(arrows) == {("fork", "start"), ("new thread", "start"), ("wake", "running")}
    names = {name for (name,) in ui.query("select distinct name from slice")}
    assert {"running", "wait: sleep", "gc", "threading"} <= names
    assert any(name.startswith("held by ") for name in names)
    assert ui.query("select count(*) from slice where category = 'syscall'") == [
        (len(recording.events("syscall")),)
    ]
    assert ui.query("select max(depth) from slice where category in ('cpu', 'state')") == [(0,)]


@pytest.mark.parametrize("kind", ["perfetto", pytest.param("chrome", marks=pytest.mark.long)])
def test_threads_have_their_names(tracer, tmp_path, browser, kind):
    """From a kept recording, since a live thread can end before its name is read."""
    tracer.run("export", "-i", ROOT / "tests/data/c5817bb/exact.data", "--format", kind, "-o", kind)
    threads = open_in_perfetto(browser, tmp_path / kind).query("select tid, name from thread")
    assert {(21, "MainThread"), (28, "spinner")} <= set(threads)


@on("libs")
def test_each_greenlet_has_a_track(record, python, script):
    source = """
        from greenlet import getcurrent, greenlet

        def worker():
            getcurrent().parent.switch()

        for each in [greenlet(worker), greenlet(worker)] * 2:
            each.switch()
    """
    recording = record("-F", "worker", "--", python, script(source))
    events = json.loads(recording.export("chrome").read_text())["traceEvents"]
    edges = [(event["ph"], event["tid"]) for event in events if event["ph"] in "BE"]
    first, second = edges[0][1], edges[1][1]
    assert first != second
    assert edges == [("B", first), ("B", second), ("E", first), ("E", second)]


HOLDER = """
    def transient(): b"x" * int(30e6)
    def cache(): return b"x" * int(50e6)
    transient()
    held = cache()
"""


def test_a_recording_of_mem(tracer, browser, python, script, tmp_path):
    live = tracer.run("mem", "--json", "--record", "pybpftrace.data", "--", python, script(HOLDER))
    (peak,) = live.of("peak")
    for name in ("out.pb.gz", "out.pftrace", "out.json", "out.folded"):
        tracer.run("export", "-o", name)
    kinds, samples = read_pprof(tmp_path / "out.pb.gz")
    assert kinds == [("inuse_space", "bytes")]
    assert sum(size for _, (size,) in samples) == peak["bytes"]
    cached = sum(size for names, (size,) in samples if names[0] == "cache")
    assert cached == pytest.approx(50e6, rel=0.05)
    assert sum(weight for _, weight in read_folded(tmp_path / "out.folded")) == peak["bytes"]
    for name in ("out.pftrace", "out.json"):
        ui = open_in_perfetto(browser, tmp_path / name)
        levels = ui.query("select max(value), count(distinct track_id) from counter")
        assert levels == [(peak["bytes"], 1)]


OVERLAPPING = """
    import asyncio

    async def handle(n):
        await asyncio.sleep(0.05)

    async def main():
        await asyncio.gather(*map(handle, range(3)))

    asyncio.run(main())
"""


def test_a_recording_of_watch(tracer, browser, python, script, tmp_path):
    options = ["--json", "--exact", "-F", "__main__.handle", "--record", "pybpftrace.data"]
    live = tracer.run("watch", *options, "--", python, script(OVERLAPPING))
    calls = sorted((call["ts_ns"], call["duration_ns"]) for call in live.of("slow_call"))
    tracer.run("export", "-o", "out.pftrace")
    ui = open_in_perfetto(browser, tmp_path / "out.pftrace")
    assert len(calls) == 3
    assert ui.query("select ts, dur from slice where name = 'handle' order by ts") == calls
