"""`mem`: which stacks hold the memory at its peak."""

import collections
import signal
import textwrap
import xml.etree.ElementTree

import pytest
from harness import on

MB = 1_000_000

PRELUDE = """
import mmap, os, sys
MB = 1000000
def transient(): b"x" * (300 * MB)
def cache(): return b"x" * (200 * MB)
def table(): return [b"x" * (i % 2 + 3950) for i in range(100000)]
"""
PEAK = "transient(); held = cache(), table()\n"


def held(result):
    """Bytes by function, in the last report."""
    by_function = collections.Counter()
    for record in result.of("peak", "allocation"):
        if record["type"] == "peak":
            by_function.clear()
        elif record["stack"]:
            names = [frame["function"] for frame in record["stack"]]
            by_function[[name for name in names if "<listcomp>" not in name][-1]] += record["bytes"]
    return by_function


def about(megabytes):
    return pytest.approx(megabytes * MB, rel=0.05)


@pytest.fixture
def mem(tracer, python, script):
    def run(source, *options, status=0):
        program = script(PRELUDE + textwrap.dedent(source))
        result = tracer.run("mem", "--json", *options, "--", python, program, status=status)
        assert not result.summary["lost"]
        return result

    return run


@pytest.mark.sanitize
@on("2.7", "debian", "3.14")
def test_what_was_freed_before_the_peak_is_not_named(mem):
    result = mem(PEAK + "del held")
    bytes_of = held(result)
    assert (bytes_of["cache"], bytes_of["table"]) == (about(200), about(400))
    assert bytes_of["transient"] < MB
    assert (
        sum(record["bytes"] for record in result.of("allocation")) == result.of("peak")[0]["bytes"]
    )


@on("libs")
def test_numpy_and_untouched_memory(mem):
    source = """
        import numpy
        def ones(): return numpy.ones(100 * MB, "u1")
        def untouched(): return numpy.zeros(500 * MB, "u1")
        held = ones(), untouched()
    """
    result = mem(source)
    within = collections.Counter()
    for record in result.of("allocation"):
        for frame in record["stack"]:
            within[frame["function"]] += record["bytes"]
    assert within["ones"] == about(100) and within["untouched"] < 5 * MB


def test_each_way_to_get_and_to_give_back_pages(mem):
    source = """
        def populate(): return mmap.mmap(-1, 50 * MB, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
        def read(): return open("/dev/zero", "rb", 0).read(60 * MB)
        def grow():
            buffer = bytearray()
            for _ in range(70): buffer += b"x" * MB
            return buffer
        def advised():
            region = mmap.mmap(-1, 40 * MB, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
            region.madvise(mmap.MADV_DONTNEED)
            return region
        def heap(): [b"x" * (i % 2 + 3950) for i in range(10000)]
        held = advised(), heap(), populate(), read(), grow()
    """
    bytes_of = held(mem(source))
    assert [bytes_of[name] for name in ("populate", "read", "grow")] == [*map(about, (50, 60, 70))]
    assert bytes_of["advised"] < MB and bytes_of["heap"] < 2 * MB


@pytest.mark.kernel
def test_huge_pages_that_the_kernel_fills(mem):
    source = """
        def read():
            region = mmap.mmap(-1, 60 * MB, mmap.MAP_PRIVATE)
            region.madvise(mmap.MADV_HUGEPAGE)
            open("/dev/zero", "rb", 0).readinto(region)
            return region
        held = read()
    """
    assert held(mem(source))["read"] == about(60)


def test_children_add_up_and_what_they_share_counts_once(mem):
    source = """
        def own(): return b"x" * (50 * MB)
        shared, ready, never = cache(), os.pipe(), os.pipe()
        for _ in range(3):
            if not os.fork():
                os.close(never[1])
                mine = own()
                os.write(ready[1], b"x"); os.read(never[0], 1); os._exit(0)
            os.read(ready[0], 1)
    """
    bytes_of = held(mem(source))
    assert (bytes_of["cache"], bytes_of["own"]) == (about(200), about(150))


def test_the_report_survives_a_kill(mem, tmp_path):
    source = "held = cache(); os.kill(os.getpid(), 9)"
    result = mem(source, "--flamegraph", "peak.svg", status=128 + 9)
    assert held(result)["cache"] == about(200)
    picture = xml.etree.ElementTree.parse(tmp_path / "peak.svg").getroot()
    assert any("cache" in text and "MiB" in text for text in picture.itertext())


def test_sigusr2_reports_the_peak_so_far(tracer, spawn, python, script):
    source = "input(); a = cache(); print('one', flush=True); input(); b = table()"
    target = spawn(python, script(PRELUDE + "print('up', flush=True); " + source))
    target.expect("up")
    tracing = tracer.start("mem", "-p", target.pid)
    target.send()
    target.expect("one")
    tracing.send_signal(signal.SIGUSR2)
    tracing.expect("cache")
    assert "table" not in tracing.stdout
    target.send()
    result = tracing.wait()
    assert result.stdout.count("# peak: ") == 2 and "table" in result.stdout
    assert "written before now is not counted" in result.stderr
