"""`watch` and `mem` with --record, and what reads those recordings."""

import signal

import pytest

SERVICE = """
import time

def handle(n, name):
    if n % 10 == 7: time.sleep(0.05 if n < 20 else 0.5)

def other(): pass
def cache(): return b"x" * int(50e6)
def transient(): b"x" * int(80e6)

print("up", flush=True); input()
for n in range(30): handle(n, 'caf\\xe9 "\\x1b'), other()
held = cache()
print("half", flush=True); input()
transient()
"""
WATCH = ["watch", "-F", "handle", "-F", "other", "-t", "40ms", "--args"]


@pytest.fixture
def live(tracer, spawn, python, script):
    def run(*args):
        target = spawn(python, script(SERVICE))
        target.expect("up")
        tracing = tracer.start(*args, "--record", "run.data", "-p", target.pid)
        target.send()
        target.expect("half")
        if args[0] == "mem":
            tracing.send_signal(signal.SIGUSR2)
            tracing.expect("cache")
        target.send()
        target.wait()
        return tracing.wait()

    return run


@pytest.mark.sanitize
@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
@pytest.mark.parametrize(
    ("command", "shown"), [(WATCH, "caf"), (["mem"], "transient")], ids=["watch", "mem"]
)
def test_a_recording_prints_what_the_live_run_printed(tracer, live, command, shown, form):
    printed = live(*command, *form)
    again = tracer.run(command[0], *form, "-i", "run.data")
    assert shown in printed.stdout
    assert again.raw_stdout == printed.raw_stdout
    assert set(again.stderr.splitlines()) <= set(printed.stderr.splitlines())


def test_a_recording_of_watch_can_be_narrowed(tracer, live):
    whole = live(*WATCH, "--json")
    narrow = tracer.run("watch", "--json", "-F", "handle", "-t", "490ms", "-i", "run.data")
    assert [(row["function"], row["calls"]) for row in narrow.of("row")] == [("handle", 30)]
    slow = [call for call in whole.of("slow_call") if call["duration_ns"] >= 490e6]
    assert narrow.of("slow_call") == slow
    assert slow[-1]["args"] == {"n": 27, "name": 'caf\xe9 "\x1b'}
    refused = tracer.run("watch", "-t", "1ms", "-i", "run.data", status=1)
    assert "explains only calls of at least 40" in refused.stderr


def test_other_commands_read_it_or_say_which_does(tracer, live):
    live(*WATCH)
    calls = tracer.run("replay", "--json", "-i", "run.data").of("timed_call", function="handle")
    assert len(calls) == 30
    assert calls[27]["arguments"][0] == {"name": "n", "kind": "int", "text": "27", "length": 0}
    assert (calls[27]["breakdown"][0]["reason"], calls[27]["how"]) == ("sleep", "return")
    tree = tracer.run("replay", "-t", "490ms", "-i", "run.data").stdout
    assert "python:timed_call (function=handle, " in tree and "[(name=n, text=27, " in tree
    assert "60 timed calls" in tracer.run("info", "-i", "run.data").stdout
    for command in ("mem", "report", "export --format folded"):
        assert "watch -i" in tracer.run(*command.split(), "-i", "run.data", status=1).stderr


def test_a_launched_command_and_an_earlier_recording(tracer, python, tmp_path):
    (tmp_path / "run.data").write_text("earlier")
    printed = tracer.run("mem", "--record", "run.data", "--", python, "-c", "b'x' * int(9e6)")
    again = tracer.run("mem", "-i", "run.data")
    assert again.stdout == printed.stdout and "before" not in again.stderr
    assert (tmp_path / "run.data.old").read_text() == "earlier"
    assert "mem -i" in tracer.run("watch", "-i", "run.data", status=1).stderr


@pytest.mark.parametrize("options", ["--record -", "--record same -o same"])
def test_the_recording_and_the_results_stay_apart(tracer, python, options):
    result = tracer.run("mem", *options.split(), "--", python, "-c", "print('ran')", status=125)
    assert "will not write a recording" in result.stderr and not result.stdout
