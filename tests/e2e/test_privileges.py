"""Each mode works, for an ordinary user, with the capabilities that docs/privileges.md lists."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import PROGRAM, job
from harness.calls import counts

NOBODY, DAEMON = 65534, 1
BASE = ("bpf", "perfmon")
OTHERS = ("sys_ptrace", "dac_read_search")

BUSY = """
    import time
    def main():
        data = b"x" * 10_000_000
        while time.process_time() < 0.3: pass
        work()
    pause()
    main()
"""


def as_user(uid, *capabilities):
    granted = ",".join(["-all", *(f"+{name}" for name in capabilities)])
    user = f"--reuid={uid}", f"--regid={uid}", "--clear-groups"
    return "setpriv", *user, f"--inh-caps={granted}", f"--ambient-caps={granted}"


@pytest.fixture(scope="module")
def home():
    """A directory that anyone can reach, with the program and a target in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        path = Path(name)
        path.chmod(0o777)
        shutil.copy(PROGRAM, path)
        (path / "target.py").write_text(job.source(BUSY))
        yield path


@pytest.fixture
def run(spawn, home):
    return lambda capabilities, *args: spawn(
        *as_user(NOBODY, *capabilities), home / "pybpftrace", *args, cwd=home
    )


@pytest.fixture
def attach(run, spawn, python, home):
    def trace(capabilities, *args, owner=NOBODY):
        target = spawn(*as_user(owner), python, home / "target.py", cwd=home)
        target.expect("paused")
        tracing = run(capabilities, *args, "--json", "-p", target.pid)
        tracing.expect("pybpftrace: ready")
        target.wait()
        return tracing.wait()

    return trace


@pytest.mark.parametrize(
    ("mode", "record"),
    [
        ("trace", "call"),
        ("trace --builtins -e all", "call"),
        ("trace --no-calls -e syscall", "syscall"),
        ("report", "row"),
        ("report --sample", "row"),
        ("report --sample --native-stacks", "row"),
        ("watch -F main", "slow_call"),
        ("mem", "allocation"),
    ],
)
def test_ones_own_process(attach, mode, record):
    result = attach(BASE, *mode.split())
    assert any('main"' in str(found).replace("'", '"') for found in result.of(record))
    assert not result.summary["untraced"]


def test_a_launched_command(run, python, home):
    result = run(BASE, "--json", "--", python, home / "target.py").wait()
    job.assert_traced(result)


def test_a_launched_command_gets_none_of_the_capabilities_of_the_file(spawn, home):
    program = shutil.copy(PROGRAM, home / "capable")
    subprocess.run(["setcap", "cap_bpf,cap_perfmon=ep", program], check=True)
    report = "import os; os.write(1, open('/proc/self/status', 'rb').read())"
    result = spawn(
        *as_user(NOBODY), program, "--json", "--", "python3", "-c", report, cwd=home
    ).wait()
    assert "CapEff:\t0000000000000000" in result.stdout and result.of("call")


def test_the_process_of_another_user(attach, run, spawn, python, home):
    job.assert_traced(attach(BASE + OTHERS, "trace", owner=DAEMON))
    target = spawn(*as_user(DAEMON), python, home / "target.py", cwd=home)
    target.expect("paused")
    assert "CAP_SYS_PTRACE" in run((), "dump", "-p", target.pid).wait(status=1).stderr
    assert run(OTHERS, "dump", "--json", "-p", target.pid).wait().of("thread")


def test_perf_uprobes(attach, run):
    job.assert_traced(attach(("sys_admin",), "trace", "--link", "perf"))
    assert "CAP_SYS_ADMIN" in run(BASE, "--link", "perf", "--", "true").wait(status=125).stderr


@pytest.mark.parametrize("capabilities", [(), ("bpf",), ("perfmon",)])
def test_too_few_are_refused_with_the_remedy(run, capabilities):
    assert "CAP_BPF and CAP_PERFMON" in run(capabilities, "--", "true").wait(status=125).stderr


def test_looking_and_reading_need_none(run, spawn, python, home):
    target = spawn(*as_user(NOBODY), python, home / "target.py", cwd=home)
    target.expect("paused")
    assert run((), "dump", "--json", "-p", target.pid).wait().of("thread")
    assert run((), "ps", "--json", "-p", target.pid).wait().of("process")
    run(BASE, "record", "--", python, home / "target.py").wait()
    assert counts(run((), "replay", "--json").wait(), "work") == {"work": 1, "work > leaf": 3}


def test_doctor_explains_each_refusal(run, tracer):
    def refused(result):
        failed = result.of("check", ok=False)
        assert all(
            check["remedy"] and "CAP_" in check["reason"] + check["remedy"] for check in failed
        )
        return {check["name"] for check in failed}

    assert {"bpf", "other-users"} <= refused(run((), "doctor", "--json").wait(status=1))
    assert refused(run(BASE, "doctor", "--json").wait()) - {"kernel-symbols"} == {
        "perf-uprobes",
        "other-users",
        "replaced-files",
        "priority",
    }
    assert not refused(tracer.run("doctor", "--json"))
