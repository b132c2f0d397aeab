"""Fixtures of the end-to-end tests. docs/testing.md shows them in use."""

import contextlib
import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path

import pytest
from harness import interpreters
from harness.process import Process
from harness.terminal import Terminal
from harness.tracer import Tracer


@pytest.fixture
def python(request):
    """Debian's python3, or each of the interpreters that @on names."""
    return interpreters.find(getattr(request, "param", "debian"))


@pytest.fixture(scope="session")
def find_python():
    """find_python(name), for a test that needs a second interpreter."""
    return interpreters.find


@pytest.fixture
def cgroup():
    """The directory of a new one. Name it before `spawn`, so that its processes end first."""
    mounts = re.findall(r"^\S+ (\S+) cgroup2 ", Path("/proc/mounts").read_text(), re.MULTILINE)
    try:
        group = Path(mounts[0], f"pybpftrace-{os.urandom(4).hex()}")
        group.mkdir()
    except (IndexError, OSError) as error:
        pytest.skip(f"cannot make a cgroup of version 2: {error}")
    yield group
    group.rmdir()


@pytest.fixture
def spawn(tmp_path, tmp_path_factory):
    """spawn(*argv, env={...}) starts a Process in tmp_path. It ends with the test."""
    streams = tmp_path_factory.mktemp("streams")
    processes = []

    def start(*argv, **options):
        processes.append(Process(argv, streams, **{"cwd": tmp_path, **options}))
        return processes[-1]

    yield start
    for process in reversed(processes):
        process.kill()
        # pytest shows this only for a test that failed.
        print("$", shlex.join(map(str, process.argv))[:1000])
        print(process.stderr[-4000:])


@pytest.fixture
def tracer(request, spawn):
    tracer = Tracer(spawn, patch=interpreters.PATCH in request.node.name)
    yield tracer
    tracer.assert_patched()


@pytest.fixture
def terminal(tmp_path):
    """terminal(*argv, size=(80, 24), env={...}) runs a command on a Terminal, in tmp_path."""
    with contextlib.ExitStack() as stack:

        def start(*argv, **options):
            return stack.enter_context(contextlib.closing(Terminal(argv, tmp_path, **options)))

        yield start


@pytest.fixture
def script(tmp_path):
    """script(source) writes the dedented source into tmp_path and returns its path."""

    def write(source, name="script.py"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def compile_c(tmp_path, script):
    """compile_c(source, *flags) builds C, given as text or as a Path, into tmp_path/name."""

    def build(source, *flags, name="helper"):
        if isinstance(source, str):
            source = script(source, f"{name}.c")
        subprocess.run(["gcc", "-O2", "-g", "-o", tmp_path / name, source, *flags], check=True)
        return tmp_path / name

    return build
