"""A Celery task, with a directory for a broker. As a script, sends each line of orders on stdin."""

import json
import sys

import shop
import truth
from celery import Celery, signals

app = Celery("celery_tasks", broker="filesystem://")
app.conf.update(
    broker_transport_options={
        "data_folder_in": "queue",
        "data_folder_out": "queue",
        "polling_interval": 0.05,
    },
    worker_enable_remote_control=False,
    # With this broker a worker that has reached its limit pauses for two seconds.
    worker_prefetch_multiplier=0,
)


@app.task(name="checkout")
@truth.timed
def checkout(order):
    return shop.fulfil(order, [price for _, price in shop.ITEMS])


@signals.worker_process_init.connect
@signals.worker_ready.connect
def note_ready(**details):
    truth.note("ready")


if __name__ == "__main__":
    for line in sys.stdin:
        for order in json.loads(line):
            checkout.delay(order)
