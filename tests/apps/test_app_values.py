"""The recipes of docs/values.md, on a running service with a database."""

import collections

from applications import in_apps, orders


def ask(tracer, app, batch, *options):
    app.start().warm_up()
    tracing = tracer.start(*options, "--json", "-p", app.pid)
    app.drive(batch)
    return tracing.stop()


@in_apps("django", "fastapi", short=["django"])
def test_which_tenant_is_slow(tracer, app):
    batch = orders(30)
    for order in batch:
        order["plant"] = "blocking_lookup" if order["tenant"] == batch[1]["tenant"] else None
    options = "watch", "-F", "shop.fulfil", "--group-by", 'order["tenant"]'
    slowest, *others = rows = ask(tracer, app, batch, *options).of("row")
    tenants = collections.Counter(order["tenant"] for order in batch)
    assert {row["group"]: row["calls"] for row in rows} == tenants and others
    assert slowest["group"] == batch[1]["tenant"]
    assert max(row["p50_ns"] for row in others) < 80e6 < slowest["p50_ns"]


@in_apps("django")
def test_which_sql_runs_most_often_in_a_view(tracer, app):
    batch = orders(6, plant="price_each_item", every=2, notes_sql=True)
    options = "report", "-F", "CursorWrapper.execute", "--within", "checkout", "--group-by", "sql"
    rows = ask(tracer, app, batch, *options, "-s", "calls").of("row")
    truth = collections.Counter(note["sql"] for note in app.truth.of("sql") if note["in_view"])
    assert [(row["group"], row["calls"]) for row in rows] == truth.most_common()
    assert len(rows) == 2 and rows[0]["calls"] == 60


@in_apps("django", "fastapi")
def test_for_which_input_a_function_returned_none(tracer, app):
    batch = orders(20, plant="apply_coupon")
    options = "-F", "find_coupon", "-A", "find_coupon", "--if", "retval is None"
    calls = ask(tracer, app, batch, "trace", *options).of("call", function="shop.find_coupon")
    missing = [note["code"] for note in app.truth.of("coupon") if not note["found"]]
    assert sorted(call["args"]["code"] for call in calls) == sorted(missing) and 0 < len(calls) < 20


@in_apps("django", "fastapi")
def test_which_exception_is_swallowed(tracer, app):
    batch = orders(20, plant="apply_coupon")
    rows = ask(tracer, app, batch, "report", "--by", "exception").of(
        "row", caught_in="shop.apply_coupon"
    )
    truth = collections.Counter(note["error"] for note in app.truth.of("swallowed"))
    assert {f"{row['exception']}: {row['message']}": row["count"] for row in rows} == truth
    assert rows
