"""Deterministic work for the standard library. Runs on 2.7 and 3."""

import argparse
import ast
import collections
import contextlib
import copy
import difflib
import fractions
import heapq
import json
import logging
import pprint
import re
import textwrap
import tokenize

SOURCE = '''
def greet(names, punctuation="!"):
    """Says hello to everyone."""
    for index, name in enumerate(sorted(names)):
        yield "%d: hello, %s%s" % (index, name.title(), punctuation)
'''
DATA = {"rows": [{"id": i, "tags": ["a", "b"], "weight": i / 4.0} for i in range(12)]}


@contextlib.contextmanager
def swallowing(kind):
    try:
        yield
    except kind:
        pass


def parse_options():
    parser = argparse.ArgumentParser(prog="tool", description=SOURCE)
    parser.add_argument("-n", "--number", type=int, default=3, help="how many")
    parser.add_argument("files", nargs="*")
    parser.parse_args(["--num", "4", "a", "b"])
    parser.format_help()


def process_text():
    lines = iter(SOURCE.splitlines(True))
    list(tokenize.generate_tokens(lambda: next(lines, "")))
    list(difflib.ndiff(SOURCE.splitlines(), SOURCE.replace("name", "noun").splitlines()))
    textwrap.fill(SOURCE, 30)
    re.sub(r"(?P<word>[a-z]+)(?:\s|$)|\d{1,3}", lambda match: match.group().upper(), SOURCE)
    ast.dump(ast.parse(SOURCE))
    with swallowing(re.error):
        re.compile("(a|(b|[c")


def process_data():
    json.loads(json.dumps(copy.deepcopy(DATA), indent=1, sort_keys=True), object_hook=lambda o: o)
    pprint.pformat(DATA, width=40)
    sum(fractions.Fraction(1, n) for n in range(1, 12))
    list(heapq.merge(range(0, 9, 2), range(1, 9, 2)))
    collections.Counter(SOURCE).most_common(3)
    collections.namedtuple("Point", "x y")(1, 2)._replace(x=3)
    with swallowing(ValueError):
        json.loads('{"a": [1, 2')


def log_a_failure():
    logger = logging.getLogger("oracle.library")
    logger.addHandler(logging.NullHandler())
    try:
        __import__("no_such_module")
    except ImportError:
        logger.exception("failed")


def main():
    parse_options()
    process_text()
    process_data()
    log_a_failure()
    __import__("colorsys").rgb_to_hsv(0.1, 0.2, 0.3)
