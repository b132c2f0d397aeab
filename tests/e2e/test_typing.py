"""What people type: other spellings give the same result, and mistakes get their remedy."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

READERS = ["replay", "report", "graph", "info", "export --format folded"]
WAITING = "def f(): pass\nprint('up', flush=True); input(); f()"


@pytest.fixture
def night(tmp_path):
    """A recording that neither its name nor its mode tells from a program."""
    path = tmp_path / "night"
    path.write_bytes((ROOT / "tests/data/version1.data").read_bytes())
    path.chmod(0o755)
    return path.name


@pytest.mark.parametrize("command", READERS)
def test_a_recording_as_an_operand(tracer, night, command):
    words = command.split()
    named = tracer.run(*words, "-i", night).stdout
    assert named
    assert tracer.run(*words, night).stdout == named
    assert "cannot open gone.data" in tracer.run(*words, "gone.data", status=1).stderr
    assert "one FILE is given already" in tracer.run(*words, night, night, status=2).stderr


def test_options_may_follow_a_recording(tracer, night):
    assert len(tracer.run("report", night, "-n", "1", "--json").of("row")) == 1


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (["report", "--by", "SysCall"], "report --by syscall"),
        (["report", "-s", "calls, self"], "report -s calls,self"),
        (["report", "-s", "calls self"], "report -s calls,self"),
        (["export", "-f", "Folded"], "export -f folded"),
        (["replay", "-t", "20", "µs"], "replay -t 20us"),
    ],
)
def test_other_spellings(tracer, night, typed, clean):
    assert tracer.run(*typed, night).stdout == tracer.run(*clean.split(), night).stdout


def test_pids_from_pgrep(tracer, spawn, python, script):
    path = script(WAITING)
    targets = [spawn(python, path) for _ in range(2)]
    assert [target.readline() for target in targets] == ["up", "up"]
    found = subprocess.check_output(["pgrep", "-f", str(path)], text=True)
    for words in [found], found.split():
        listed = tracer.run("ps", "-p", *words, "--json").records
        assert {process["pid"] for process in listed} == {target.pid for target in targets}


def test_a_cgroup_as_proc_spells_it(cgroup, tracer, spawn, python, script):
    target = spawn(python, script(WAITING))
    assert target.readline() == "up"
    (cgroup / "cgroup.procs").write_text(str(target.pid))
    whole = Path(f"/proc/{target.pid}/cgroup").read_text()
    line = whole.splitlines()[-1]
    for name in cgroup, whole, line, line.removeprefix("0::"):
        listed = tracer.run("ps", "--json", "--cgroup", name).records
        assert [process["pid"] for process in listed] == [target.pid]
    tracing = tracer.start("report", "--json", "--cgroup", line)
    target.send()
    target.wait()
    tracing.popen.terminate()
    assert tracing.wait().of("row", calls=1, function="f")


@pytest.mark.parametrize(
    ("line", "status", "remedy"),
    [
        ("1234", 2, "write -p 1234"),
        ("report -d 5 1234", 2, "write -p 1234"),
        ("dump 1234,1235", 2, "write -p 1234,1235"),
        ("report script.py", 127, "-- python3 script.py"),
        ("./script.py", 126, "-- python3 ./script.py"),
        ("replay script.py", 1, "pybpftrace record -- python3 script.py"),
        ("record -o x.svg -- true", 2, "pybpftrace export -o x.svg"),
        ("record -o x.json -- true", 2, "pybpftrace export -o x.json"),
        ("report -o x.SVG -- true", 2, "pybpftrace export -o x.SVG"),
        ("report --diff a.data b.data", 2, "put it first, or name it with -i"),
        ("ps --cgroup .", 1, "cannot read ./cgroup.procs"),
        ("ps --cgroup 4:memory:/a", 2, "that starts with 0::"),
        ("ps --cgroup 0::/no/such", 2, "no cgroup2 mount has the cgroup /no/such"),
    ],
)
def test_mistakes_get_a_remedy(tracer, tmp_path, line, status, remedy):
    (tmp_path / "script.py").write_text("print('the script ran')\n")
    result = tracer.run(*line.split(), status=status)
    assert remedy in result.stderr
    assert result.stdout == ""
    assert not list(tmp_path.glob("x.*"))


@pytest.mark.parametrize("command", [reader for reader in READERS if reader != "info"])
def test_a_stretch_or_thread_that_is_not_there(tracer, night, command):
    def said(*options):
        return tracer.run(*command.split(), night, *options).stderr

    tid = tracer.run("replay", "--json", night).of("call")[0]["tid"]
    assert "-r begins at 3600 s, past the end; give a stretch within" in said("-r", "1h~")
    (complaint,) = re.findall("--tid .*", said("--tid", f"{tid},7"))
    assert re.match(f"--tid 7 matched no thread.* such as .*{tid}", complaint)
    assert not re.search("--tid|past the end", said("--tid", tid, "-r", "1ns~1h"))


def test_an_unknown_thread_of_a_live_target(tracer, spawn, python, script):
    target = spawn(python, script(WAITING))
    assert target.readline() == "up"
    tracing = tracer.start("report", "-p", target.pid, "--tid", target.pid, 4000000)
    target.send()
    assert re.findall(r"--tid (\d+) matched no", tracing.wait().stderr) == ["4000000"]


def test_the_summaries_of_a_diff_are_labelled(tracer, night, python):
    tracer.run("record", "-o", "day.data", "--", python, "-Sc", "pass")
    said = tracer.run("report", night, "--diff", "day.data").stderr
    assert re.findall(r"pybpftrace: (.*): [\d,]+ events, (\d+) lost", said) == [
        ("before (night)", "12"),
        ("after (day.data)", "0"),
    ]
