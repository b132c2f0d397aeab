"""The commands that read a recording, on the committed sample and on faulty copies of it."""

import gzip
import json
import os
import struct

import pytest
from harness import ROOT

SAMPLE = ROOT / "tests/data/version1.data"
RELEASED = ROOT / "tests/data/c5817bb"
READERS = ["replay", "report", "graph", "info", "export --format folded"]


@pytest.fixture
def sample(tmp_path):
    path = tmp_path / "pybpftrace.data"
    path.write_bytes(SAMPLE.read_bytes())
    return path


def file_header(version):
    start = b"\x89PYBPF\r\n" + struct.pack("<I", version)
    checksum = 0x811C9DC5
    for byte in start:
        checksum = (checksum ^ byte) * 0x01000193 % 2**32
    return start + struct.pack("<I", checksum)


@pytest.mark.sanitize
def test_version_1(tracer, sample):
    result = tracer.run("replay", "--json")
    (syscall,) = result.of("syscall", name="openat", result=-2, path="/etc/hosts")
    assert [frame["line"] for frame in syscall["stack"]] == [12, 300, 0]
    assert result.of("return", function="json.l\xf6\nads", duration_ns=10100, how="exception")
    assert result.records[-1] == result.summary
    assert result.summary["lost"] == 12
    assert [process["pid"] for process in result.summary["untraced"]] == [41207]
    assert "db1" in tracer.run("info").stdout
    assert tracer.run("report", "--by", "syscall", "--json").of("row", name="openat")


def as_before(now, before):
    """`now` without the members that `before` does not have."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {key: as_before(now[key], before[key]) for key in before if key in now}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return [as_before(*pair) for pair in zip(now, before, strict=True)]
    return now


def without_corrected(record):
    """That release's percentiles were coarse, and it took a generator's stretches for calls."""
    corrected = ["p50_ns", "p99_ns"] + (["min_ns", "max_ns"] if record.get("resumes") else [])
    return {key: value for key, value in record.items() if key not in corrected}


@pytest.mark.sanitize
@pytest.mark.parametrize("name", ["exact", "sampled", "events", "crash"])
def test_recordings_of_the_first_release(tracer, name):
    """NAME.json.gz has what that release printed for NAME.data, by command."""
    printed = json.loads(gzip.decompress((RELEASED / f"{name}.json.gz").read_bytes()))
    assert "replay" in printed
    for command, records in printed.items():
        before = [without_corrected(record) for record in records]
        now = tracer.run(*command.split(), "--json", "-i", RELEASED / f"{name}.data").records
        assert as_before(now, before) == before, command


@pytest.mark.parametrize("command", READERS)
def test_faulty_files(tracer, sample, command):
    whole = sample.read_bytes()
    for content, status, message in [
        (whole[:-5], 0, "is cut short"),
        (whole[:20], 1, "is cut short before its first event"),
        (whole[:-5] + b"wrong", 1, "is damaged at byte"),
        (b"PERFILE2" + whole, 1, "is not a pybpftrace recording"),
        (b"", 1, "it is empty"),
        (file_header(2) + whole[16:], 1, "was recorded by a newer version"),
    ]:
        sample.write_bytes(content)
        result = tracer.run(*command.split(), status=status)
        assert message in result.stderr
        assert bool(result.stdout) == (content.startswith(whole[:-5]))


def test_no_recording(tracer):
    assert "make one with 'pybpftrace record'" in tracer.run("replay", status=1).stderr
    assert "Is a directory" in tracer.run("replay", "-i", ".", status=1).stderr


def test_recording_named_without_a_command(tracer, sample):
    assert "run 'pybpftrace replay " in tracer.run(sample, status=125).stderr


def test_from_a_pipe(tracer, sample):
    piped = tracer.spawn("replay", "-i", "-")
    piped.popen.stdin.write(sample.read_bytes())
    assert piped.wait().stdout == tracer.run("replay").stdout


@pytest.mark.parametrize("command", READERS)
def test_output_file(tracer, sample, tmp_path, command):
    words = command.split()
    assert tracer.run(*words, "-o", "out").stdout == ""
    assert (tmp_path / "out").read_text() == tracer.run(*words).stdout
    assert "No space left" in tracer.run(*words, "-o", "/dev/full", status=1).stderr
    assert "being read" in tracer.run(*words, "-o", sample, status=1).stderr
    assert sample.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("command", READERS)
def test_closed_pipe_is_quiet(tracer, sample, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert tracer.run(*command.split(), stdout=pipe).stderr == ""


@pytest.fixture
def terminal():
    master, slave = os.openpty()
    yield slave
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize(
    ("options", "env", "paged"),
    [
        ([], {}, True),
        (["--no-pager"], {}, False),
        ([], {"SUDO_UID": 1000, "SUDO_GID": 1000, "SUDO_USER": "someone"}, False),
    ],
)
def test_pager(tracer, sample, tmp_path, terminal, options, env, paged):
    env = {"PAGER": "cat >paged", "TERM": "xterm", "NO_COLOR": "1", **env}
    tracer.run("replay", *options, stdout=terminal, env=env)
    assert (tmp_path / "paged").exists() == paged
    if paged:
        assert (tmp_path / "paged").read_text() == tracer.run("replay").stdout


def test_no_binary_export_to_a_terminal(tracer, sample, terminal):
    assert "-o" in tracer.run("export", "--format", "pprof", stdout=terminal, status=1).stderr
