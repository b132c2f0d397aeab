"""The plain case: a little work whose trace must come out the same in every situation."""

import textwrap

from .calls import assert_complete, counts

DEFINITIONS = """\
import os, sys

def leaf():
    pass

def work():
    for _ in range(3):
        leaf()

def pause():
    os.write(1, b"paused\\n")
    os.read(0, 1)
"""


def source(rest="work()"):
    """A program in which `rest` can call work(), and pause() until the test sends a line."""
    return DEFINITIONS + "\n" + textwrap.dedent(rest)


def assert_traced(result, times=1):
    assert counts(result, "work") == {"work": times, "work > leaf": 3 * times}
    assert_complete(result)


def attach(tracer, target, *options):
    """Traces a target from its pause() to its end."""
    assert target.readline() == "paused"
    tracing = tracer.start("--json", "-p", target.pid, *options)
    target.send()
    target.wait()
    return tracing.wait()
