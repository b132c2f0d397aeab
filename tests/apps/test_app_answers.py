"""The default text puts the user's slow function first, among the frameworks and idle threads."""

import re

import pytest
from applications import in_apps, orders

MODES = {"exact": [], "sampled": ["--sample"], "idle": ["--sample", "--idle"]}


def traced(tracer, app, *arguments):
    """The lines of text that a command prints about 40 orders, of which every other is slow."""
    app.start().warm_up()
    tracing = tracer.start(*arguments, "-p", app.pid)
    app.drive(orders(40, plant="slow_discount", every=2))
    assert len(app.calls("slow_discount")) == 20
    return tracing.stop(status=0).stdout.splitlines()


@in_apps(short=["fastapi"])
@pytest.mark.parametrize(
    "mode", [pytest.param(mode, marks=() if mode == "idle" else pytest.mark.long) for mode in MODES]
)
def test_a_slow_function_is_among_the_first_rows(tracer, app, mode):
    lines = traced(tracer, app, "report", *MODES[mode])
    assert "shop.slow_discount" in [line.split()[-1] for line in lines[1:4]], lines[:10]


@in_apps()
@pytest.mark.parametrize("mode", ["exact", "idle"])
def test_the_graph_fits_a_few_screens(tracer, app, mode):
    lines = traced(tracer, app, "graph", *MODES[mode])
    assert len(lines) <= 125
    assert any(line.endswith(" shop.slow_discount") for line in lines)
    if mode == "exact":
        assert any(re.match(r"# left out: [\d,]+ nodes under ", line) for line in lines)
