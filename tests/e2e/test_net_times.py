"""Net times name the function that is slow without the tracer. `make bench` has their accuracy."""

import json
import pstats
import re

import pytest
from harness import ROOT, on

OLD = ROOT / "tests/data/c5817bb/exact.data"

# Untraced, one_long takes several times as long as many_calls. Under probes it is the other way.
UNEVEN = """
import hashlib, json, sys, threading, time

def tiny(x):
    return x + len(str(x * x))  # enough of its own that dozens of ticks find it

def many_calls():
    total = 0
    for _ in range(200_000):
        total = tiny(total)

def one_long():
    hashlib.pbkdf2_hmac("sha256", b"a", b"b", 800_000)

def brief():
    pass

def joins():
    thread = threading.Thread(target=many_calls)
    thread.start()
    thread.join()

def sleeps():
    time.sleep(0.2)

cpu = {}
for name in sys.argv[1:]:
    start = time.thread_time()
    globals()[name]()
    cpu[name] = time.thread_time() - start
sys.stderr.write(json.dumps(cpu) + "\\n")
"""
PARTS = "many_calls", "one_long", "brief"
NOTE = "# summed times are estimates"


@pytest.fixture
def uneven(python, script):
    return python, "-S", script(UNEVEN)


def by_name(result, kind="row"):
    return {row["function"]: row for row in result.of(kind)}


def order(text):
    return re.findall(r"\b(many_calls|one_long)$", text, re.MULTILINE)


def check_ranks(rows):
    many, one = rows["many_calls"], rows["one_long"]
    assert 0 < many["net_total_ns"] < many["total_ns"] / 5
    assert many["net_total_ns"] < one["net_total_ns"]
    assert one["total_ns"] * 0.9 < one["net_total_ns"] <= one["total_ns"]


@on("debian", "3.9", kernel=True)
def test_the_slow_function_comes_first(tracer, spawn, uneven):
    untraced = json.loads(spawn(*uneven, *PARTS).wait().stderr)
    assert untraced["one_long"] > 2 * untraced["many_calls"]

    text = tracer.run("report", "--", *uneven, *PARTS).stdout
    assert order(text) == ["one_long", "many_calls"]
    assert NOTE in text


def test_waits(tracer, uneven):
    """A wait for traced code shrinks with that code, and a sleep stays."""
    nodes = by_name(tracer.run("graph", "--json", "--", *uneven, "joins", "sleeps"), "node")
    assert nodes["joins"]["net_total_ns"] < nodes["joins"]["total_ns"] * 0.8
    assert 0.199e9 < nodes["sleeps"]["net_self_ns"] <= nodes["sleeps"]["self_ns"]


def test_a_recording(tracer, uneven, tmp_path):
    tracer.run("record", "--", *uneven, *PARTS)
    result = tracer.run("report", "--json")
    rows = by_name(result)
    check_ranks(rows)
    totals = [row["total_ns"] for row in result.of("row")]
    assert totals == sorted(totals, reverse=True)
    check_ranks(by_name(tracer.run("graph", "--json"), "node"))
    for selection in ("-t", "1ms"), ("-N", "tiny"), ("-F", "many_calls", "-F", "one_long"):
        check_ranks(by_name(tracer.run("report", "--json", *selection)))

    for command in ("report", "-s", "total"), ("graph",):
        text = tracer.run(*command).stdout
        assert order(text) == ["one_long", "many_calls"]
        assert NOTE in text
    measured = tracer.run("report", "--measured", "-s", "total").stdout
    assert NOTE not in measured
    assert "?" not in measured
    assert order(measured) == sorted(order(text), key=lambda name: -rows[name]["total_ns"])

    for options, key in ((), "net_total_ns"), (["--measured"], "total_ns"):
        said = tracer.run("export", *options, "-o", "x.pstats").stderr
        assert ("times are estimates" in said) == (not options)
        stats = pstats.Stats(str(tmp_path / "x.pstats")).get_stats_profile().func_profiles
        assert stats["many_calls"].cumtime == pytest.approx(rows["many_calls"][key] / 1e9, abs=1e-3)
    assert "estimated without the tracer" in tracer.run("export", "-f", "flamegraph").stdout
    assert "evidence" not in tracer.run("replay", "-t", "1ms").stdout
    assert not tracer.run("replay", "-t", "1ms", "--json").of("evidence")

    # Estimates are compared with estimates, and with nothing else.
    assert NOTE in tracer.run("report", "--diff", "pybpftrace.data").stdout
    mixed = tracer.run("report", "--diff", OLD)
    assert NOTE not in mixed.stdout
    assert "?" not in mixed.stdout
    assert "lacks the evidence" in mixed.stderr


@pytest.mark.parametrize("command", ["report", "record"])
def test_calls_that_the_kernel_leaves_out(tracer, uneven, command):
    options = ["--json"] if command == "report" else []
    result = tracer.run(command, *options, "-t", "100ms", "--", *uneven, "many_calls", "sleeps")
    rows = by_name(result if options else tracer.run("report", "--json"))
    assert 0 < rows["many_calls"]["net_total_ns"] < rows["many_calls"]["total_ns"] / 5
    assert all(row["total_ns"] for row in rows.values())


def test_too_little_evidence(tracer, python, script):
    program = script("def brief(): pass\nfor _ in range(20): brief()")
    tracer.run("record", "--", python, "-S", program)
    row = by_name(tracer.run("report", "--json"))["brief"]
    assert (row["calls"], row["net_self_ns"], row["net_total_ns"]) == (20, None, None)
    assert re.search(r"^ +\? +\? +\? .* 20 .* brief$", tracer.run("report").stdout, re.MULTILINE)


def test_an_older_recording(tracer):
    for command in "report", "graph":
        result = tracer.run(command, "-i", OLD)
        assert "lacks the evidence for estimates" in result.stderr
        assert NOTE not in result.stdout
        assert result.stdout == tracer.run(command, "-i", OLD, "--measured").stdout
    rows = tracer.run("report", "--json", "-i", OLD).of("row")
    assert {row["net_total_ns"] for row in rows} == {None}


def test_top(tracer, uneven):
    options = "top", "--exact", "--interval", "1h", "--rows", "500"
    text = tracer.run(*options, "-s", "total", "--", *uneven, *PARTS).stdout
    assert "times estimated" in text
    assert re.findall(r"  (many_calls|one_long)  ", text) == ["one_long", "many_calls"]
    check_ranks(by_name(tracer.run(*options, "--json", "--", *uneven, *PARTS)))
