"""Reads the reports of `mem --json`."""

import collections
import signal

from .process import parse_records

HEADS = ("peak", "growth")


def shares(records):
    """Of the last report, for each function that is in a stack."""
    held = collections.Counter()
    for record in records:
        if record["type"] in HEADS:
            held.clear()
            total = record["bytes"]
        elif record["type"] == "allocation":
            functions = {frame["function"] for frame in record["stack"]}
            held.update(dict.fromkeys(functions, record["bytes"] / total))
    return held


def report_until(tracing, condition):
    """Asks for a report after each answer, until the records so far meet the condition."""
    asked = 0

    def is_met():
        nonlocal asked
        records = parse_records(tracing.stdout.encode().rpartition(b"\n")[0])
        if sum(record["type"] in HEADS for record in records) < asked:
            return False
        asked += 1
        tracing.send_signal(signal.SIGUSR2)
        return condition(records)

    tracing.wait_for(is_met, "a report that names the owner")
