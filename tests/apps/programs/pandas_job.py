"""pandas in a pool of two processes. Each line of stdin is a list of orders."""

import json
import logging
import multiprocessing
import sys

import pandas
import shop
import truth


@truth.timed
def checkout(order):
    sales = pandas.DataFrame(shop.ITEMS * 50, columns=["name", "price"])
    return shop.fulfil(order, sales.groupby("name")["price"].max().tolist())


def main():
    logging.basicConfig(level=logging.INFO)
    with multiprocessing.Pool(2, truth.note, ["ready"]) as pool:
        for line in sys.stdin:
            for result in [pool.apply_async(checkout, [order]) for order in json.loads(line)]:
                try:
                    result.get()
                except shop.OutOfStock:
                    logging.exception("an order failed")


if __name__ == "__main__":
    main()
