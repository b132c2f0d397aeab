"""Builds programs for the oracle from tests/oracle/constructs.txt."""

import random
import re
import textwrap

from .paths import ROOT

PRELUDE = """\
import contextlib, functools, weakref

class Boom(Exception):
    pass

class Pause(object):
    def __await__(self):
        yield

def leaf():
    pass

def fail():
    raise Boom

def drive(coroutine):
    try:
        while True:
            coroutine.send(None)
    except StopIteration:
        pass
"""

# The interpreter specialises code once it has run a few times; 3.11 waits for eight.
MAIN = """
def main():
    for _ in range(10):
        for function in [{}]:
            try:
                function()
            except Boom:
                pass
"""


def constructs(version):
    """The body of each construct that this version can run, by name."""
    text = (ROOT / "tests/oracle/constructs.txt").read_text()
    found = re.findall(r"^== (\w+)(?: 3\.(\d+))?\n(.*?)(?=^==|\Z)", text, re.MULTILINE | re.DOTALL)
    return {name: body for name, minor, body in found if not minor or version >= (3, int(minor))}


def _function(name, body, callee):
    body = re.sub(r"\bX(?=\(\))", lambda _: callee(), body)
    return f"\ndef {name}():\n{textwrap.indent(body, '    ')}"


def single(body):
    """One construct, around calls that return and around calls that raise."""
    returning = _function("returning", body, lambda: "leaf")
    raising = _function("raising", body, lambda: "fail")
    return PRELUDE + returning + raising + MAIN.format("returning, raising")


def mixed(version, seed):
    """Constructs nested in one another at random."""
    chance = random.Random(seed)
    choices = list(constructs(version).items())
    functions = []

    def grow(levels):
        if levels == 0:
            return "fail" if chance.random() < 0.15 else "leaf"
        name, body = chance.choice(choices)
        name = f"{name}_{chance.getrandbits(24):06x}"
        functions.append(_function(name, body, lambda: grow(levels - 1)))
        return name

    roots = ", ".join(grow(3) for _ in range(2))
    return PRELUDE + "".join(functions) + MAIN.format(roots)
