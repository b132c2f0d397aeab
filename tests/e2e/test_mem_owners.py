"""`mem` names the stack whose data is in a page, and not the one that was first to touch it."""

import ctypes.util
import textwrap

import pytest
from harness import on
from harness.memory import report_until, shares

# It serves requests until its input ends.
SERVICE = """
import select, sys
kept = []
def small(request): return [f"k{request + n}" * 20 for n in range(60)]
def large(request): return b"x" * (60000 + request % 2)
def read(request): return source.read(60000)
source = open("/dev/urandom", "rb", 0)
make = globals()[sys.argv[1]]
def render(request): return len([make(request) for _ in range(100 if make != read else 5)])
def remember(request): kept.append(make(request))
print("up", flush=True)
for request in range(10**9):
    render(request)
    remember(request)
    if select.select([0], [], [], 0.002)[0]: break
"""

ALLOCATORS = [
    pytest.param(None, "small", id="pymalloc", marks=pytest.mark.sanitize),
    ("c", "large"),
    ("c", "read"),
    ("jemalloc", "small"),
    ("tcmalloc_minimal", "large"),
    ("mimalloc", "small"),
    pytest.param("c", "small", marks=pytest.mark.long),
    pytest.param("jemalloc", "large", marks=pytest.mark.long),
    pytest.param("tcmalloc_minimal", "small", marks=pytest.mark.long),
    pytest.param("mimalloc", "large", marks=pytest.mark.long),
]


@pytest.mark.parametrize(("library", "maker"), ALLOCATORS)
def test_a_leak_among_temporaries(tracer, spawn, python, script, library, maker):
    """glibc is kept from giving its spare pages back, which would make the first user right."""
    env = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
    if library:
        env |= {"PYTHONMALLOC": "malloc", "LD_PRELOAD": ctypes.util.find_library(library)}
    target = spawn(python, script(SERVICE), maker, env=env)
    target.expect("up")
    tracing = tracer.start("mem", "--json", "-p", target.pid)

    def names_remember(records):
        held = shares(records)
        return held["remember"] > 0.7 and held["render"] < 0.2

    report_until(tracing, names_remember)
    assert not tracing.stop().summary["lost"]


@on("libs")
def test_data_that_is_changed_in_place_stays_its_makers(tracer, python, script):
    source = """
        import numpy, time
        def make(): return numpy.ones(100_000)
        def scale(array):
            for _ in range(20): array *= 1.0
        arrays, end = [], time.process_time() + 1.5
        while time.process_time() < end:
            arrays.append(make())
            for array in arrays[-40:]: scale(array)
    """
    result = tracer.run("mem", "--json", "--", python, script(textwrap.dedent(source)))
    held = shares(result.records)
    assert held["make"] > 0.5 and held["scale"] < 0.02 and held["<owner unknown>"] < 0.2
