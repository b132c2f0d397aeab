"""The files that commands write: who can read them, and what becomes of an earlier one."""

import stat

import pytest
from harness import job

NOBODY = 65534
SUDO = {"SUDO_UID": NOBODY, "SUDO_GID": NOBODY, "SUDO_USER": "nobody"}
EARLIER = "an earlier result\n" * 10_000

# Each lacks the file's name and a target.
LIVE = [
    "trace -o",
    "trace --json -o",
    "report -o",
    "graph -o",
    "top -o",
    "watch -F work -o",
    "mem -o",
    "mem --flamegraph",
    "crash --json -o",
    "record -o",
]


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "out"
    path.write_text(EARLIER)
    path.chmod(0o644)
    return path


@pytest.fixture
def program(python, script):
    return "--", python, "-S", script(job.source())


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def assert_untouched(path):
    assert (path.read_text() == EARLIER, mode_of(path)) == (True, 0o644)
    assert list(path.parent.glob(f"{path.name}*")) == [path]


def assert_replaced(path):
    contents = path.read_bytes()
    assert contents and b"earlier result" not in contents and mode_of(path) == 0o600


@pytest.mark.parametrize("command", LIVE)
def test_a_run_that_traces_nothing_spares_the_file(tracer, earlier, command):
    tracer.run(*command.split(), earlier, "-p", 4000000, status=1)
    assert_untouched(earlier)
    result = tracer.run(*command.split(), earlier, "--", "true")
    assert_untouched(earlier)
    assert f"{earlier} is left as it was" in result.stderr


@pytest.mark.parametrize(
    "command",
    [*(f"{name} -F typo" for name in ("record", "trace", "report", "watch")), "crash --json"],
)
def test_a_run_in_which_nothing_happens_spares_the_file(tracer, earlier, program, command):
    tracer.run(*command.split(), "-o", earlier, *program)
    assert_untouched(earlier)


def test_a_filter_that_selects_nothing_spares_the_file(tracer, earlier, program):
    tracer.run("record", *program)
    for command in "replay", "report", "export -f chrome":
        tracer.run(*command.split(), "-F", "typo", "-o", earlier)
        assert_untouched(earlier)


def test_a_command_that_fails_spares_the_file(tracer, earlier, program):
    tracer.run("record", "--no-calls", *program)
    for command in [
        "report --json",
        "report --by syscall --json",
        "report --by wait --diff missing",
        "export -f flamegraph",
        "export -f pprof",
        "replay -i missing",
        "doctor script.py",
        "dump -p 4000000",
    ]:
        tracer.run(*command.split(), "-o", earlier, status=1)
        assert_untouched(earlier)


def test_results_replace_the_file(tracer, spawn, earlier, program):
    target = spawn(program[1], "-c", "print(flush=True); input()")
    target.readline()
    tracer.run("record", *program)
    for command in [
        *([name] for name in ("replay", "report", "graph", "info")),
        *(["export", "-f", kind] for kind in ("perfetto", "flamegraph", "pprof", "pstats")),
        *([name, "-p", target.pid] for name in ("ps", "dump")),
        ["doctor", program[1]],
    ]:
        earlier.write_text(EARLIER)
        earlier.chmod(0o644)
        tracer.run(*command, "-o", earlier)
        assert_replaced(earlier)
        assert earlier.read_bytes() == tracer.run(*command).raw_stdout


@pytest.mark.parametrize("command", ["trace", "top --exact", "watch -F work -t 1us", "record"])
def test_live_results_reach_the_file_as_they_come(tracer, spawn, python, script, earlier, command):
    source = "import time\npause()\nwhile True: work(); time.sleep(0.01)"
    target = spawn(python, script(job.source(source)))
    assert target.readline() == "paused"
    tracing = tracer.start(*command.split(), "-o", earlier, "-p", target.pid)
    target.send()
    tracing.wait_for(lambda: mode_of(earlier) == 0o600 if earlier.exists() else False)
    tracing.stop()
    assert_replaced(earlier)


def test_only_a_recording_replaces_a_recording(tracer, program, tmp_path):
    tracer.run("record", *program)
    tracer.run("record", *program)
    kept = tmp_path / "pybpftrace.data.old"
    contents = kept.read_bytes()
    for command in ["report -o", "export -f chrome -o", "ps -o", "mem -p 1 --flamegraph"]:
        assert "it is a recording" in tracer.run(*command.split(), kept, status=1).stderr
    assert "it is a recording" in tracer.run("-o", kept, "touch", "ran", status=125).stderr
    assert kept.read_bytes() == contents and not (tmp_path / "ran").exists()


def test_new_files_are_the_sudo_users_alone(tracer, program, tmp_path):
    tracer.run("record", *program)
    tracer.run("export", "-o", "new.pftrace", env=SUDO)
    tracer.run(
        "mem", "-o", "new.txt", "--flamegraph", "new.svg", program[1], "-c", "pass", env=SUDO
    )
    found = [(path.stat().st_uid, mode_of(path)) for path in tmp_path.glob("new.*")]
    assert found == [(NOBODY, 0o600)] * 3


def test_a_link_and_a_descriptor_stay_what_they_are(tracer, earlier, program, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(earlier)
    tracer.run("report", "-o", link, *program)
    assert link.is_symlink()
    assert_replaced(earlier)
    assert "leaf" in tracer.run("report", "-o", "/dev/stdout", *program).stdout
