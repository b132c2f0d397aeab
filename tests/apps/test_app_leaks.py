"""A leak among a hundred times as much churn is named, with the size that tracemalloc gives."""

import linecache

import pytest
from applications import APPLICATIONS, in_apps, is_own, orders

ORDERS = 2500
SAMPLE = 100
SHORT = ("make_bytes", "--growth")


def leak(count, maker):
    return orders(count, plant="leak", maker=maker)


@pytest.fixture
def traced_bytes(spawn, find_python, tmp_path):
    """For each order, in a run of its own: tracemalloc changes the heap, and is slow."""

    def measure(maker):
        (directory := tmp_path / "traced").mkdir()
        app = APPLICATIONS["fastapi"](spawn, find_python("apps"), directory).start().warm_up()
        app.drive(leak(1, maker))
        app.drive(orders(1, plant="start_tracemalloc"))
        app.drive(leak(SAMPLE, maker))
        app.drive(orders(1, plant="note_traced"))
        app.stop()
        return app.truth.of("traced")[0]["bytes"] / SAMPLE

    return measure


def line_of(row):
    """The text of its line in shop.leak."""
    frame = next(frame for frame in row["stack"] if is_own(frame, "leak"))
    return linecache.getline(frame["file"], frame["line"]).strip()


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("maker", "options"),
    [
        pytest.param(maker, options, marks=() if (maker, options) == SHORT else pytest.mark.long)
        for maker in ("make_rows", "make_bytes", "make_array")
        for options in ("--growth", "")
    ],
)
@in_apps("fastapi", "django", short=["fastapi"])
def test_the_leaking_line_comes_first(tracer, app, traced_bytes, maker, options):
    """The peak is of pages, and so has the room that the temporaries needed too."""
    truth = traced_bytes(maker) * ORDERS
    app.start().warm_up().drive(leak(100, maker))
    tracing = tracer.start("mem", "--json", *options.split(), "-p", app.pid)
    app.drive(leak(ORDERS, maker))
    rows = tracing.stop().of("allocation")
    print(f"size to truth: {rows[0]['bytes'] / truth:.2f}")

    assert line_of(rows[0]) == "KEPT.append(make(order))"
    assert rows[0]["bytes"] == pytest.approx(truth, rel=0.15 if options else 0.3)
    if options:
        assert rows[0]["holder"] == "shop.KEPT"
