"""Exact calls agree with what each application counted itself."""

from applications import in_apps, is_own, orders


@in_apps(short=["django"])
def test_calls_are_counted(tracer, app):
    app.start().warm_up()
    tracing = tracer.start("report", "--json", "-p", app.pid)
    app.drive(orders(20, plant="slow_discount", every=4))
    app.stop()
    rows = tracing.wait().of("row")

    assert sum(call["exception"] == "OutOfStock" for call in app.calls("checkout")) == 2
    for function, count in ("checkout", 20), ("slow_discount", 5):
        (row,) = (row for row in rows if is_own(row, function))
        assert row["calls"] == len(app.calls(function)) == count
    assert "order 19 of globex" in app.process.stderr + app.process.stdout
