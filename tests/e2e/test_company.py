"""Someone else is there too, or nothing happens at all."""

import os
import re
import signal

import pytest
from harness import job, on

TOOLS = {
    "cProfile": ["-m", "cProfile", "-o", "profile"],
    "settrace": ["-m", "trace", "--count", "-C", "."],
    "pdb": ["-m", "pdb", "-c", "break leaf, False", "-c", "continue", "-c", "quit"],
}


def own_counts_are_plain(result):
    """The other tool's callbacks are Python calls too, so only the job's own are compared."""
    own = [r for r in result.of("call", "return") if r["function"] in ("work", "leaf")]
    steps = [(r["type"], r["function"], r["depth"] - own[0]["depth"]) for r in own]
    leaves = [("call", "leaf", 1), ("return", "leaf", 1)] * 3
    return steps == [("call", "work", 0), *leaves, ("return", "work", 0)]


@pytest.mark.parametrize("tool", TOOLS)
@on("debian", "3.10", "3.12", "3.14")
def test_under_another_tool(tracer, python, script, tool):
    command = [python, *TOOLS[tool], script(job.source())]
    assert own_counts_are_plain(tracer.run("--json", "--no-sched", "-F", "work", "--", *command))


@pytest.mark.parametrize("core", ["ctrace", "sysmon"])
@on("libs")
def test_under_coverage(tracer, python, script, core):
    command = [python, "-m", "coverage", "run", script(job.source())]
    result = tracer.run("--json", "-F", "work", "--", *command, env={"COVERAGE_CORE": core})
    assert own_counts_are_plain(result)


@on("debian", "bullseye")
def test_a_second_tracer_that_leaves_first(tracer, spawn, python, script):
    target = spawn(python, script(job.source("pause(); work(); pause(); work()")))
    assert target.readline() == "paused"
    stays, leaves = (tracer.start("--json", *python.options, "-p", target.pid) for _ in range(2))
    target.send()
    assert target.readline() == "paused"
    job.assert_traced(leaves.stop())
    target.wait()
    job.assert_traced(stays.wait(), times=2)


def test_a_target_that_job_control_has_stopped(tracer, spawn, python, script):
    target = spawn(python, script(job.source(f"os.kill(os.getpid(), {signal.SIGSTOP:d}); work()")))
    assert os.WIFSTOPPED(os.waitpid(target.pid, os.WUNTRACED)[1])
    tracing = tracer.start("--json", "-p", target.pid)
    assert os.waitpid(target.pid, os.WNOHANG | os.WCONTINUED) == (0, 0)
    target.send_signal(signal.SIGCONT)
    target.wait()
    job.assert_traced(tracing.wait())


def test_an_idle_target_gives_no_call_and_is_said_to(tracer, spawn, python, script):
    target = spawn(python, script(job.source("pause()")))
    assert target.readline() == "paused"
    result = tracer.run("--json", "-d", "100ms", "-p", target.pid)
    assert all(call.get("context") for call in result.of("call"))
    assert re.search(r"nothing|no (python )?calls|no events", result.stderr, re.IGNORECASE)
    target.wait()


def test_a_worker_with_no_python_frame(tracer, spawn, python):
    target = spawn(python, "-qic", job.source(""))
    target.expect(">>>")
    tracing = tracer.start("--json", "-p", target.pid)
    target.send("work()")
    target.wait()
    job.assert_traced(tracing.wait())


@pytest.mark.parametrize("delay", [0, 0.01, 0.03, 0.1, 0.2])
def test_a_target_that_exits_during_attach(tracer, spawn, python, script, delay):
    target = spawn(python, script(job.source(f"import time; pause(); time.sleep({delay})")))
    assert target.readline() == "paused"
    tracing = tracer.spawn("--json", "-p", target.pid)
    target.wait()
    result = tracing.wait(status=None)
    assert result.status == 0 or (result.status == 1 and str(target.pid) in result.stderr)
