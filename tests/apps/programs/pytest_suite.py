"""A suite for pytest-xdist, with a test for each order in orders.json."""

import fcntl
import json

import pytest
import shop
import truth


def pytest_generate_tests(metafunc):
    """The file is locked until its orders are there."""
    with open("orders.json") as file:
        truth.note("ready")
        fcntl.flock(file, fcntl.LOCK_SH)
        metafunc.parametrize("order", json.load(file))


@pytest.fixture
def prices():
    return [price for _, price in shop.ITEMS]


@truth.timed
def checkout(order, prices):
    return shop.fulfil(order, prices)


def test_checkout(order, prices):
    assert checkout(order, prices) > sum(prices)
