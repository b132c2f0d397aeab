"""The ways to trace a subject. Each is a context that gives the subject to measure."""

import contextlib
import re
import shutil
import signal
import subprocess
import time

from harness import PROGRAM

from .subjects import Loop

# A call tree needs more than this, which times and counts each function as `report` does.
BPFTRACE = """
BEGIN { printf("ready\\n"); }
usdt:PYTHON:python:function__entry { @depth[tid]++; @start[tid, @depth[tid]] = nsecs; }
usdt:PYTHON:python:function__return /@depth[tid]/ {
    @time[str(arg0), str(arg1), arg2] = stats(nsecs - @start[tid, @depth[tid]]);
    @depth[tid]--;
}
"""


class Running(contextlib.AbstractContextManager):
    """A command, from the line that says it is ready until it has been interrupted."""

    def __init__(self, *argv, ready):
        self.process = subprocess.Popen(
            [str(word) for word in argv],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.pid = self.process.pid
        self.output = ""
        while ready not in self.output:
            line = self.process.stdout.readline()
            assert line, f"{argv[0]} ended: {self.output}"
            self.output += line

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.output += self.process.communicate()[0]


class Tracing(Running):
    """pybpftrace, which must lose nothing."""

    def __init__(self, *args, output="/dev/null"):
        super().__init__(PROGRAM, args[0], "-o", output, *args[1:], ready="pybpftrace: ready")

    def __exit__(self, *_):
        super().__exit__()
        assert not self.process.returncode and re.search(r"\b0 lost", self.output), self.output


def ours(*args):
    @contextlib.contextmanager
    def trace(subject):
        output = "bench.data" if args[0] == "record" else "/dev/null"
        with Tracing(*args, "-p", subject.pid, output=output):
            yield subject

    return trace


def in_process(name):
    return lambda subject: subject.in_process(name)


def outside(make_argv, ready):
    """A peer that says it is ready a little before it is."""

    @contextlib.contextmanager
    def trace(subject):
        with Running(*make_argv(subject), ready=ready):
            time.sleep(0.5)
            yield subject

    return trace


def py_spy(rate):
    return outside(
        lambda subject: (
            [subject.python.program("py-spy"), "record", "--subprocesses"]
            + ["-f", "raw", "-o", "spy.txt", "-r", rate, "-p", subject.pid]
        ),
        ready="Sampling",
    )


def builtin_sampler(rate):
    return outside(
        lambda subject: (
            ["sh", "-c", 'echo ready; exec "$@"', "sh", subject.python]
            + ["-m", "profiling.sampling", "attach", "-r", rate, subject.pid]
        ),
        ready="ready",
    )


bpftrace = outside(
    lambda subject: (
        ["bpftrace", "-p", subject.pid, "-B", "line"]
        + ["-e", BPFTRACE.replace("PYTHON", str(subject.python))]
    ),
    ready="ready",
)


def has_uftrace():
    """Python came with 0.14."""
    version = shutil.which("uftrace") and subprocess.check_output(
        ["uftrace", "--version"], text=True
    )
    return bool(version) and "python3" in version and int(re.search(r"v0\.(\d+)", version)[1]) >= 14


def uftrace(subject):
    """It cannot attach, and runs the script's first line."""
    path = f"PATH={subject.python.path.parent}:/usr/bin"
    return Loop(
        subject.python, subject.workload, prefix=("env", path, shutil.which("uftrace"), "record")
    )
