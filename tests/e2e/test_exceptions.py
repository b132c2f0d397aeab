"""An exception has its message, and the frame that caught it."""

import json

import pytest
from harness import PYTHON3, on, patched

# Each case notes what Python says of its exception, and who ends up with it.
CASES = """
    import contextlib, json, sys, threading

    truth, kept = [], []

    class Planted(Exception):
        pass

    def note(error, catcher=True):
        name = sys._getframe(1).f_code.co_name if catcher else None
        truth.append([type(error).__name__, str(error), name])

    def fail(*args): raise Planted(*args)

    @contextlib.contextmanager
    def managed():
        yield

    def passes_on():
        try:
            with managed():
                fail("through", 2)
        except KeyError:
            pass
        except Planted:
            raise
        finally:
            kept.clear()

    def deep(n): deep(n - 1) if n else fail()

    def catches(function, *args):
        try:
            function(*args)
        except BaseException as error:
            note(error)

    def catches_outside_with():
        try:
            with managed():
                fail("with")
        except Planted as error:
            note(error)

    def keeps():
        try:
            fail("kept")
        except Planted as error:
            note(error)
            kept.append(error)

    def translates():
        try:
            fail("first")
        except Planted as error:
            note(error)
            raise Planted("second")

    class Absent:
        @property
        def value(self):
            try:
                raise AttributeError("absent")
            except AttributeError as error:
                note(error, catcher=False)
                raise

    def main():
        catches(fail, "plain \\u20ac")
        catches(passes_on)
        catches(deep, 200)
        catches(lambda: {}["key"])
        catches(lambda: open("/nonexistent/file"))
        catches(lambda: int("x"))
        catches(lambda: 1 // 0)
        catches_outside_with()
        keeps()
        kept.clear()
        catches(translates)
        hasattr(Absent(), "value")
        truth.append(["Planted", "uncaught", None])
        with open("truth.json", "wb") as file:
            file.write(json.dumps(truth).encode())
        fail("uncaught")

    main()
"""


def check(tracer, python, script, tmp_path, *options):
    result = tracer.run(
        *("--json", "-e", "exception", *options, "--", python, script(CASES)), status=1
    )
    found = [
        [line["exception"], line["message"], line["caught_in"] and line["caught_in"]["function"]]
        for line in result.of("exception")
        if any(frame["function"] == "main" and "script" in frame["file"] for frame in line["stack"])
    ]
    assert found == json.loads((tmp_path / "truth.json").read_text())


@on("3.7", "3.10", "debian", "3.14", kernel=True)
def test_messages_and_catchers(tracer, python, script, tmp_path):
    check(tracer, python, script, tmp_path, "--no-calls")


@pytest.mark.long
@on(*PYTHON3, *patched("debian", "3.13"))
def test_messages_and_catchers_among_calls(tracer, python, script, tmp_path):
    check(tracer, python, script, tmp_path)


SWALLOWING = """
    import time
    def parse(text): return int(text)
    def slowly():
        try:
            parse("late")
        finally:
            time.sleep(1.2)
    def load(function, *args):
        try:
            function(*args)
        except:
            pass
    for text in "1", "x", "x", "x", "y":
        load(parse, text)
    load(slowly)
"""


@pytest.mark.sanitize
def test_the_table_of_exceptions(tracer, python, script):
    rows = tracer.run("report", "--by", "exception", "--json", "--", python, script(SWALLOWING))
    rows = rows.of("row", function="parse", exception="ValueError", caught_in="load", unsettled=0)
    assert {row["message"].split()[-1]: row["count"] for row in rows} == {
        "'x'": 3,
        "'y'": 1,
        "'late'": 1,
    }


def test_a_trace_does_not_wait_for_ever(tracer, spawn, python, script):
    source = """
        def handle():
            try:
                raise KeyError(1)
            finally:
                input()
        print("up", flush=True)
        input()
        handle()
    """
    target = spawn(python, script(source))
    target.expect("up")
    tracing = tracer.start("--no-calls", "-e", "exception", "-p", target.pid)
    target.send()
    tracing.wait_for(lambda: "KeyError: 1 (last seen in handle)" in tracing.stdout)
