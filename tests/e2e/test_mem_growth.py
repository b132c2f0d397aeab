"""`mem --growth`: what was allocated during the trace and is still held, and by what."""

import collections
import textwrap

import pytest
from harness import EVERY, on
from harness.memory import report_until

MB = 1_000_000

PRELUDE = """
import array, collections, os, sys, threading
def pause():
    sys.stdout.write("paused\\n"); sys.stdout.flush(); sys.stdin.readline()
class Plain(object):
    def __init__(self, n): self.name, self.size = "name %d" % n, n + 1000.5
class Slotted(object):
    __slots__ = ("name", "rows")
    def __init__(self, n): self.name, self.rows = "name %d" % n, []
"""

# Each holder: what it is, what goes into it, and the type of that.
HOLDERS = {
    "texts": ("[]", "texts.append('x' * 200 + str(n))", "str"),
    "blobs": ("{}", "blobs[n] = b'x' * (900 + n % 2)", "bytes"),
    "numbers": ("set()", "numbers.add(n + big)", "int"),
    "queue": ("collections.deque()", "queue.append(tuple([None] * 40))", "tuple"),
    "tables": ("[]", "tables.append(dict.fromkeys(range(30)))", "dict"),
    "lists": ("[]", "lists.append([None] * 50)", "list"),
    "buffers": ("[]", "buffers.append(bytearray(700))", "bytearray"),
    "arrays": ("[]", "arrays.append(array.array('d', [0]) * 90)", "array.array"),
    "people": ("[]", "people.append(Plain(n))", "Plain"),
}
COUNT = 5000
MEASURE = "tracemalloc.start()\n{}\nprint(tracemalloc.get_traced_memory()[0]); tracemalloc.stop()"


def by_holder(result):
    types = collections.defaultdict(lambda: collections.defaultdict(collections.Counter))
    for row in result.of("allocation"):
        for each in row["types"]:
            types[row["holder"]][each["name"]].update(bytes=each["bytes"], count=each["count"])
    return types


def size_of(types):
    return sum(each["bytes"] for each in types.values())


@pytest.fixture
def growth(tracer, spawn, python, script):
    def run(before, during, *options):
        source = [PRELUDE, textwrap.dedent(before), "pause()", textwrap.dedent(during), "pause()"]
        target = spawn(python, script("\n".join(source)))
        assert target.readline() == "paused"
        tracing = tracer.start("mem", "--growth", *options or ["--json"], "-p", target.pid)
        target.send()
        assert target.readline() == "paused"
        return tracing.stop()

    return run


@pytest.mark.sanitize
@on(*EVERY, short=("2.7", "3.7", "3.10", "debian", "3.12", "3.13", "3.14t", "3.15"))
def test_holders_types_and_sizes(growth, spawn, python, script):
    """As much again was there before. tracemalloc gives the sizes, where there is one."""
    wanted = dict(HOLDERS)
    if python.version < (3, 0):
        del wanted["queue"], wanted["numbers"], wanted["blobs"]
    make = [f"{name} = {start}" for name, (start, _, _) in wanted.items()]

    def fill(name, first):
        return f"for n in range({first}, {first + COUNT}): {wanted[name][1]}"

    before = "\n".join(["big = 10 ** 400", *make, *(fill(name, 0) for name in wanted)])
    found = by_holder(growth(before, "\n".join(fill(name, COUNT) for name in wanted)))
    for name, (_, _, kind) in wanted.items():
        assert found[f"__main__.{name}"][kind]["count"] == pytest.approx(COUNT, rel=0.02), name
    if python.version < (3, 0):
        return

    steps = [MEASURE.format(fill(name, COUNT)) for name in wanted]
    program = "\n".join([PRELUDE, "import tracemalloc", before, *steps])
    truth = map(int, spawn(python, script(program)).wait().stdout.split())
    sizes = {name: size_of(found[f"__main__.{name}"]) for name in wanted}
    assert sizes == pytest.approx(dict(zip(wanted, truth, strict=True)), rel=0.15)


@on("3.8", "debian", "3.12", "3.14", "3.14t")
def test_the_way_to_what_is_kept(growth, python):
    before = """
        import functools
        class Registry: seen = []
        app = Plain(0); app.state = Slotted(0); app.by_tenant = {"secret": Slotted(0)}
        app.chain = None
        def closure():
            history = []
            return lambda item: history.append(item)
        record = closure()
        @functools.lru_cache(None)
        def lookup(n): return "x" * 1000 + str(n)
        def collect():
            got = []
            while True: got.append((yield))
        collector = collect(); next(collector)
        def worker():
            mine = []
            filled.wait(); mine.extend(items()); done.set(); threading.Event().wait()
        def items(): return ["x" * 1000 + str(n) for n in range(1000)]
        filled, done = threading.Event(), threading.Event()
        threading.Thread(target=worker, daemon=True).start()
    """
    during = """
        Registry.seen.extend(items())
        app.state.rows.extend(items())
        app.by_tenant["secret"].rows.extend(items())
        for n, item in enumerate(items()):
            link = Plain(n); link.item, link.next, app.chain = item, app.chain, link
            lookup(n)
        for item in items(): record(item)
        for item in items(): collector.send(item)
        items()
        del link, item
        filled.set(); done.wait()
    """
    found = by_holder(growth(before, during))
    assert {holder for holder, types in found.items() if size_of(types) > MB / 2} == {
        "__main__.Registry.seen",
        "__main__.app.state.rows",
        "__main__.app.by_tenant[...].rows",
        "__main__.app.chain",
        "__main__.record.__closure__[...]",
        "__main__.lookup",
        "__main__.collector" + (".gi_frame" if python.version < (3, 11) else ""),
        "worker.<locals>.mine",
    }


@on("libs")
def test_numpy_arrays_and_memory_of_no_object(growth):
    before = """
        import ctypes, numpy
        libc = ctypes.CDLL(None); libc.malloc.restype = ctypes.c_void_p
        arrays, old = [], numpy.ones(10**6)
        def ones(): arrays.append(numpy.ones((2500, 1000)).T[::2])
        def texts(): arrays.append(numpy.array(["x" * 951 + str(n) for n in range(10000)], object))
        def native(): ctypes.memset(ctypes.c_void_p(libc.malloc(30 * 10**6)), 1, 30 * 10**6)
    """
    result = growth(before, "ones(); texts(); native(); arrays.append(old[1:])")
    first, second, *rest = result.of("allocation")
    assert (first["function"], first["holder"], first["types"]) == ("native", None, [])
    assert (second["function"], second["types"][0]["name"]) == ("ones", "numpy.ndarray")
    assert [row["bytes"] / MB for row in (first, second)] == pytest.approx([30, 20], rel=0.1)
    assert by_holder(result)["__main__.arrays"]["str"]["count"] == 10000
    assert sum(row["bytes"] for row in rest) == pytest.approx(10 * MB, rel=0.2)


def test_a_thread_that_is_preempted_in_its_faults(growth, spawn, python):
    """Clearing a huge page takes long, and meanwhile a neighbour has faults of its own."""
    pin = "import mmap, os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    loop = "while True: mmap.mmap(-1, 4096)[0] = 1; os.sched_yield()"
    spawn(python, "-c", f"{pin}\nprint('up', flush=True)\n{loop}").expect("up")
    before = f"""
        import ctypes; {pin}
        blobs, libc = [], ctypes.CDLL(None)
        def huge():
            blobs.append(bytes(100 * 10**6))
            libc.madvise(ctypes.c_void_p(id(blobs[0]) & -4096), 10**8, mmap.MADV_HUGEPAGE)
            ctypes.memset(id(blobs[0]) + 100, 1, 10**8 - 100)
        def native():
            libc.malloc.restype = ctypes.c_void_p
            ctypes.memset(libc.malloc(40 * 10**6), 1, 40 * 10**6)
    """
    rows = growth(before, "huge(); native()").of("allocation")
    assert [(row["function"], row["holder"], row["bytes"] / MB) for row in rows[:2]] == [
        ("huge", "__main__.blobs", pytest.approx(100, rel=0.05)),
        ("native", None, pytest.approx(40, rel=0.1)),
    ]


def test_a_slow_leak_into_memory_that_was_there_already(tracer, spawn, python, script):
    source = """
        import select
        holes = ["x" * 100 + str(n) for n in range(200000)][::8]
        seen = {}
        def remember(n): seen[n] = "y" * 100 + str(n)
        print("up", flush=True)
        for n in range(10**9):
            remember(n)
            if select.select([0], [], [], 0.01)[0]: break
    """
    target = spawn(python, script(textwrap.dedent(source)))
    target.expect("up")
    tracing = tracer.start("mem", "--growth", "--json", "-n", 1, "-p", target.pid)
    report_until(tracing, lambda records: records and records[-1].get("stored"))
    row = tracing.stop().of("allocation")[-1]
    assert (row["function"], row["holder"], row["stored"]) == ("remember", "__main__.seen", True)


@on("2.7", "debian", "3.14")
def test_a_command_is_counted_as_it_ends_with_its_children(tracer, python, script):
    source = """
        import os, sys
        def shared(): return b"x" * (30 * 10**6 + len(sys.argv))
        def own(): return b"x" * (10 * 10**6 + len(sys.argv))
        def transient(): return len(b"x" * (90 * 10**6 + len(sys.argv)))
        transient()
        before = shared()
        for _ in range(2):
            if not os.fork():
                after = own()
                sys.exit()
        os.wait(); os.wait()
    """
    result = tracer.run("mem", "--growth", "--json", "--", python, script(textwrap.dedent(source)))
    rows = [(row["function"], row["holder"], row["bytes"] // MB) for row in result.of("allocation")]
    assert rows[:2] == [("shared", "__main__.before", 30), ("own", "__main__.after", 20)]
    assert result.of("growth")[0]["bytes"] < 60 * MB


def test_a_process_that_is_killed_is_said_to_be(tracer, python):
    program = "import os; kept = b'x' * 10**7; os.kill(os.getpid(), 9)"
    result = tracer.run("mem", "--growth", "--", python, "-c", program, status=128 + 9)
    assert "its growth is not known" in result.stderr


def test_text_and_a_recording_of_it(growth, tracer):
    before = "class Cache: pass\ncache = Cache(); setattr(cache, 'a\\x1b[2J', [])"
    during = "getattr(cache, 'a\\x1b[2J').extend(b'x' * (10**6 + n) for n in range(5))"
    live = growth(before, during, "--record", "growth.data").stdout
    assert live.startswith("# growth: 4.") and "estimate" in live
    assert "__main__.cache.a\\x1b[2J" in live and "5 bytes" in live
    assert tracer.run("mem", "growth.data").stdout == live


def test_a_recording_of_the_peak_has_no_growth(tracer, python):
    tracer.run("mem", "--record", "peak.data", "--", python, "-c", "pass")
    assert "without --growth" in tracer.run("mem", "--growth", "peak.data", status=1).stderr
