"""Stalls agree with a heartbeat inside the application."""

from applications import in_apps, is_own, orders
from harness import heartbeat


@in_apps("fastapi", short=["fastapi"])
def test_stalls_agree_with_a_heartbeat(tracer, app):
    app.start(env={"HEARTBEAT": "1"}).warm_up()
    tracing = tracer.start("trace", "--json", "--no-calls", "-e", "stall", "-p", app.pid)
    ready = len(app.truth.of("beat"))
    app.drive(orders(20, plant="blocking_lookup", every=4))
    app.drive(orders(1))
    beats = [beat["ts_ns"] for beat in app.truth.of("beat")[ready:]]
    stalls = [
        stall
        for stall in tracing.stop().of("stall")
        if heartbeat.overlap(stall, beats[0], beats[-1])
    ]

    heartbeat.check(stalls, beats)
    assert len(app.calls("blocking_lookup")) == 5
    for call in app.calls("blocking_lookup"):
        stall = heartbeat.covering(stalls, call["ts_ns"], call["ts_ns"] + call["duration_ns"])
        assert (stall["cause"], stall["state"]) == ("task", "sleep")
        assert is_own(stall["stack"][-1], "blocking_lookup")


@in_apps("django", "celery", "pandas")
def test_no_loop_and_so_no_stall(tracer, app):
    app.start().warm_up()
    tracing = tracer.start("report", "--json", "--by", "stall", "-p", app.pid)
    app.drive(orders(8, plant="blocking_lookup", every=2))
    assert len(app.calls("blocking_lookup")) == 4
    assert tracing.stop().of("row") == []
