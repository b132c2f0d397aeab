"""The user's own code, which every application's `checkout` handler calls for each order.

An order is a dict. Its "plant" names a function of this module to run as well: that is how a test
puts a slow function, a stall or a leak into any of the applications.
"""

import logging
import time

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
