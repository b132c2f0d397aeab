"""A tracer that is stopped keeps nobody waiting, and says what it has missed."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, job, wait_until
from harness.calls import counts
from harness.leftovers import changed_files
from harness.process import parse_records

# The kernel does not let a terminal's signals stop a group whose parent is in another session.
AS_A_JOB = {"start_new_session": False, "process_group": 0}

# Starts a child of each kind between its first two pauses. All three call work() after the second.
FAMILY = f"""
    import subprocess

    pause()
    work()
    gate, opener = os.pipe()
    if not os.fork():
        os.close(opener)
        os.read(gate, 1)
        work()
        os._exit(0)
    source = {job.source("pause(); work()")!r}
    program = subprocess.Popen([sys.executable, "-Sc", source], stdin=gate, stdout=subprocess.PIPE)
    program.stdout.readline()
    pause()
    os.close(opener)
    work()
    program.wait()
    os.wait()
"""


def await_stop(process):
    status = wait_until(lambda: os.waitpid(process.pid, os.WUNTRACED | os.WNOHANG)[1], "the stop")
    assert os.WIFSTOPPED(status)
    return os.WSTOPSIG(status)


def family_of(pid):
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def await_gaps(tracing, pids):
    def ended():
        return {
            record["pid"]
            for record in parse_records(tracing.stdout.rpartition("\n")[0].encode())
            if record["type"] == "gap"
        }

    tracing.wait_for(lambda: ended() == set(pids), "the end of each gap")


@pytest.fixture
def target(spawn, python, script):
    process = spawn(python, script(job.source(FAMILY)))
    assert process.readline() == "paused"
    return process


@pytest.mark.parametrize(
    "number, link",
    [
        pytest.param(signal.SIGTSTP, (), marks=pytest.mark.kernel),
        (signal.SIGTTIN, ()),
        (signal.SIGTTOU, ("--link", "perf")),
    ],
)
def test_job_control_lifts_every_probe(tracer, target, number, link):
    tracing = tracer.start("--json", *link, "-p", target.pid, **AS_A_JOB)
    assert changed_files(target.pid)
    tracing.send_signal(number)
    assert await_stop(tracing) == number
    target.send()
    assert target.readline() == "paused"
    family = family_of(target.pid)
    assert [changed_files(pid) for pid in family] == [[]] * 3

    tracing.send_signal(signal.SIGCONT)
    await_gaps(tracing, family)
    target.wait()
    result = tracing.wait()
    assert counts(result, "work") == {"work": 3, "work > leaf": 9}
    assert [gap["cause"] for gap in result.of("gap", pid=target.pid)] == ["the tracer was stopped"]


@pytest.mark.parametrize("how", [pytest.param("signal", marks=pytest.mark.kernel), "freezer"])
def test_no_hold_waits_for_a_stopped_tracer(cgroup, tracer, target, how):
    tracing = tracer.start("--json", "-p", target.pid)
    if how == "signal":
        tracing.send_signal(signal.SIGSTOP)
        await_stop(tracing)
    else:
        (cgroup / "cgroup.procs").write_text(str(tracing.pid))
        (cgroup / "cgroup.freeze").write_text("1")
        wait_until(lambda: "frozen 1" in (cgroup / "cgroup.events").read_text())
    target.send()
    assert target.readline() == "paused"

    tracing.send_signal(signal.SIGCONT)
    (cgroup / "cgroup.freeze").write_text("0")
    await_gaps(tracing, family_of(target.pid)[1:])
    target.wait()
    result = tracing.wait()
    assert counts(result, "work") == {"work": 4, "work > leaf": 12}
    assert "did not wait any longer" not in result.stdout + result.stderr


def test_a_stop_while_the_output_is_blocked(tracer, spawn, python, script):
    target = spawn(python, script(job.source("pause()\nwhile True:\n    work()")))
    assert target.readline() == "paused"
    tracing = tracer.start("-p", target.pid, stdout=subprocess.PIPE, **AS_A_JOB)
    target.send()
    wait_until(lambda: "pipe_write" in Path(f"/proc/{tracing.pid}/wchan").read_text())
    tracing.send_signal(signal.SIGTSTP)
    await_stop(tracing)
    assert not changed_files(target.pid)
    tracing.popen.stdout.close()


def test_a_launched_command_stops_and_goes_on_with_the_tracer(tracer, python, script):
    tracing = tracer.start(
        "--json", "--", python, script(job.source("pause(); work()")), **AS_A_JOB
    )
    tracing.expect("paused")
    command = family_of(tracing.pid)[1]
    for _ in range(2):
        os.killpg(tracing.pid, signal.SIGTSTP)
        await_stop(tracing)
        wait_until(lambda: " T " in Path(f"/proc/{command}/stat").read_text())
        assert not changed_files(command)
        gaps = tracing.stdout.count('"gap"')
        os.killpg(tracing.pid, signal.SIGCONT)
        tracing.wait_for(lambda before=gaps: tracing.stdout.count('"gap"') > before)
    assert counts(tracing.wait(), "work") == {"work": 1, "work > leaf": 3}


def test_top_gives_the_screen_back_and_takes_it_again(terminal, spawn, python, script):
    target = spawn(
        python, script(job.source("import time\nwhile True:\n    time.sleep(0.01); work()"))
    )
    shell = terminal("bash", "--norc", "+o", "history", size=(120, 24))
    shell.type(f"{PROGRAM} top --exact --interval 100ms -p {target.pid} # typed\n")
    shell.expect("leaf", without=["# typed"])
    shell.press("C-z")
    shell.expect("Stopped", "# typed", without=["leaf"])
    assert not changed_files(target.pid)
    shell.type("fg; exit\n")
    shell.expect("leaf", without=["# typed"])
    wait_until(lambda: changed_files(target.pid))
    shell.press("q")
    assert shell.wait() == 0
