"""The user's own code, which every application's `checkout` handler calls for each order.

An order is a dict. Its "plant" names a function of this module to run as well: that is how a test
puts a slow function, a stall or a leak into any of the applications.
"""

import gc
import logging
import sys
import time
import tracemalloc

import truth

log = logging.getLogger("shop")

ITEMS = [(f"item-{number}", 100 + number) for number in range(20)]


class OutOfStock(Exception):
    pass


def fulfil(order, prices):
    log.info("order %s of %s", order["id"], order["tenant"])
    if order["plant"]:
        globals()[order["plant"]](order)
    if order["fails"]:
        raise OutOfStock(order["id"])
    return sum(with_tax(price) for price in prices)


def with_tax(price):
    return price * 6 // 5


@truth.timed
def slow_discount(order):
    """Some 20 ms of computing, with no calls in it."""
    best = 0
    for coupon in range(400_000):
        best = (best + coupon * coupon) % 1009
    return best


@truth.timed
def blocking_lookup(order):
    time.sleep(0.08)


COUPONS = {f"code-{number}": number for number in range(0, 20, 3)}


def find_coupon(code):
    truth.note("coupon", code=code, found=code in COUPONS)
    return COUPONS.get(code)


def apply_coupon(order):
    try:
        return 100 // find_coupon(f"code-{order['id']}")
    except:  # noqa: E722
        error = sys.exc_info()[1]
        truth.note("swallowed", error=f"{type(error).__name__}: {error}")


def price_each_item(order):
    """Django's alone. It has a query for each row."""
    from django_site import Item

    return [Item.objects.get(name=name).price for name, _ in ITEMS]


KEPT = []


def make_rows(order):
    return [f"row {number} of order {order['id']}" * 4 for number in range(30)]


def make_bytes(order):
    return b"x" * (40_000 + order["id"] % 2)


def make_array(order):
    import numpy

    return numpy.ones(5_000 + order["id"] % 2)


def leak(order):
    """Keeps one of what the order's "maker" makes, among a hundred that it does not keep."""
    make = globals()[order["maker"]]
    render(make, order)
    KEPT.append(make(order))
    render(make, order)


def render(make, order):
    return len([make(order) for _ in range(50)])


def start_tracemalloc(order):
    tracemalloc.start(2)


def note_traced(order):
    """What the makers have allocated since then, and still hold."""
    gc.collect()
    traces = tracemalloc.take_snapshot().traces
    own = [
        trace for trace in traces if any(frame.filename == __file__ for frame in trace.traceback)
    ]
    truth.note("traced", bytes=sum(trace.size for trace in own))
