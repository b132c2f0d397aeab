"""`watch` agrees with the timing decorator on each application's handler."""

import pytest
from applications import in_apps, is_own, orders
from harness import PROGRAM

SLOW_NS = 60e6


def assert_agrees(result, truth):
    (row,) = result.of("row")
    assert is_own(row, "checkout") and "exact probes" not in result.stderr
    assert (row["calls"], row["seen_percent"]) == (len(truth), 100)

    def find(slow):
        """The decorator's call, which began just before."""
        earlier = [c for c in truth if c["pid"] == slow["pid"] and c["ts_ns"] <= slow["ts_ns"]]
        return max(earlier, key=lambda call: call["ts_ns"])

    found = [find(slow) for slow in result.of("slow_call")]
    assert all(call["duration_ns"] > SLOW_NS for call in found)
    assert all(call in found for call in truth if call["duration_ns"] > 1.2 * SLOW_NS)
    times = sorted(call["duration_ns"] for call in truth)
    for percent in 50, 90, 99:
        wanted = times[-(-len(times) * percent // 100) - 1]
        assert row[f"p{percent}_ns"] == pytest.approx(wanted, rel=0.05)


def batch():
    """Two in three compute for some 20 ms, and one in twelve waits for 80."""
    mixed = orders(36, plant="slow_discount")
    for order in mixed:
        order["plant"] = {0: "blocking_lookup", 1: None, 2: None, 3: None}.get(
            order["id"] % 12, order["plant"]
        )
    return mixed


OPTIONS = "watch", "--json", "-F", "checkout", "-t", f"{SLOW_NS:.0f}ns"


@in_apps(short=["fastapi"])
def test_attached(tracer, app):
    app.start().warm_up()
    watcher = tracer.start(*OPTIONS, "-p", app.pid)
    app.drive(batch())
    result = watcher.stop()
    assert_agrees(result, app.calls("checkout"))
    waits = [slow["by_function"][0] for slow in result.of("slow_call")]
    assert sum(is_own(wait, "blocking_lookup") and wait["state"] == "sleep" for wait in waits) == 3


@in_apps()
def test_launched(tracer, app):
    app.start(under=[PROGRAM, *OPTIONS, "--record", "watch.data", "-o", "/dev/null", "--"])
    app.drive(batch())
    said = app.stop().stderr
    assert "exact probes" not in said
    assert_agrees(tracer.run("watch", "--json", "watch.data"), app.calls("checkout"))
