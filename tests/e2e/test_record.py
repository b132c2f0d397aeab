"""record, and what replay, report and graph make of real recordings and of live targets."""

import json
import os
import signal
import stat
from collections import Counter

import pytest
from harness import WORKLOADS, wait_until

SHAPES = WORKLOADS / "shapes.py"
NOBODY = 65534

NESTED = """
    import time

    def leaf():
        pass

    def middle():
        leaf()

    def nap():
        time.sleep(0.05)

    def outer():
        middle()
        leaf()
        nap()

    for _ in range(3):
        outer()
    leaf()
"""
OWN = {"outer", "middle", "leaf", "nap"}

# Makes a call for each line of input, and answers it.
ECHO = """
    import sys

    def step():
        print("stepped", flush=True)

    print("up", flush=True)
    for line in sys.stdin:
        step()
"""


def entries(rows):
    """What sys.setprofile would count, for each function."""
    counts = Counter()
    for row in rows:
        counts[row["file"], row["line"]] += row["calls"] + row["resumes"]
    return +counts


def calls_by_name(result):
    return {row["function"]: row["calls"] for row in result.of("row") if row["function"] in OWN}


def without_times(result):
    return [line.split("] |", 1)[1] for line in result.stdout.splitlines() if "] |" in line]


@pytest.fixture
def echo(spawn, python, script):
    target = spawn(python, script(ECHO))
    target.readline()
    return target


def test_maps_recording_and_cprofile_agree(tracer, spawn, python, script):
    # The first round fills caches, so it goes by another name.
    driver = script(f"""
        import cProfile, gc, json, runpy, sys

        profiled, sys.argv[1:] = sys.argv[1] == "profile", ["0"]
        one_round = runpy.run_path({str(WORKLOADS / "stdlib_mix.py")!r})["one_round"]
        gc.disable()
        exec(one_round.__code__.replace(co_name="warm", co_qualname="warm"), one_round.__globals__)
        if profiled:
            profile = cProfile.Profile(builtins=False)
            profile.runcall(one_round)
            for entry in profile.getstats():
                code = entry.code
                print(json.dumps(dict(type="row", file=code.co_filename, line=code.co_firstlineno,
                                      calls=entry.callcount, resumes=0)))
        else:
            one_round()
    """)
    expected = entries(spawn(python, driver, "profile").wait().of("row"))
    live = tracer.run("report", "--json", "-F", "one_round", python, driver, "plain")
    tracer.run("record", python, driver, "plain")
    recorded = tracer.run("report", "--json", "-F", "one_round")

    assert sum(expected.values()) > 100_000
    assert recorded.summary["lost"] == 0
    assert entries(recorded.of("row")) == expected
    assert entries(live.of("row")) == expected


@pytest.mark.sanitize
def test_replay_prints_what_trace_does(tracer, python):
    live = tracer.run("--no-sched", python, SHAPES, 2)
    tracer.run("record", "--no-sched", python, SHAPES, 2)
    assert sum("identity();" in line for line in without_times(live)) == 4
    assert without_times(tracer.run("replay")) == without_times(live)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {"outer": 3, "middle": 3, "leaf": 7, "nap": 3}),
        (["-F", "middle"], {"middle": 3, "leaf": 3}),
        (["-F", "__main__.middle"], {"middle": 3, "leaf": 3}),
        (["-N", "__main__.mi??le"], {"outer": 3, "leaf": 4, "nap": 3}),
        (["-N", "_*"], {"outer": 3, "middle": 3, "leaf": 7, "nap": 3}),
        (["-N", "middle"], {"outer": 3, "leaf": 4, "nap": 3}),
        (["-H", "middle"], {"outer": 3, "leaf": 7, "nap": 3}),
        (["-F", "outer", "-D", "2"], {"outer": 3, "middle": 3, "leaf": 3, "nap": 3}),
        (["-t", "45ms"], {"outer": 3, "nap": 3}),
        (["--tid", "4000000"], {}),
    ],
)
def test_filters_agree_wherever_they_are_applied(tracer, python, script, options, expected):
    target = [python, "-S", script(NESTED)]
    tracer.run("record", "-o", "all.data", *target)
    tracer.run("record", "-o", "some.data", *options, *target)
    for source in [["-i", "some.data"], [*options, "-i", "all.data"], [*options, *target]]:
        assert calls_by_name(tracer.run("report", "--json", *source)) == expected, source
    calls = tracer.run("replay", "--json", "-i", "all.data", *options).of("call")
    assert Counter(call["function"] for call in calls if call["function"] in OWN) == expected


@pytest.mark.parametrize("pattern", ["json.loads", "js?n.lo*", "*on.loads"])
def test_a_pattern_may_name_the_module(tracer, python, pattern):
    result = tracer.run(
        "--json", "-F", pattern, "-D1", python, "-c", "import json; json.loads('1')"
    )
    assert [call["function"] for call in result.of("call")] == ["json.loads"]


def test_time_range_keeps_the_open_calls(tracer, python, script):
    source = """
        def busy():
            pass

        def late():
            pass

        def main():
            for _ in range(100000):
                busy()
            late()

        main()
    """
    tracer.run("record", python, "-S", script(source))
    whole = tracer.run("replay", "--json", "-N", "busy")
    (info,) = tracer.run("info", "--json").of("info")
    (late,) = whole.of("call", function="late")
    part = tracer.run("replay", "--json", "-r", f"{late['ts_ns'] - info['ts_ns']}ns~")
    calls = [(call["function"], call["depth"]) for call in part.of("call")]
    assert calls[:3] == [("__main__.<module>", 0), ("main", 1), ("late", 2)]
    assert part.summary["events"] == whole.summary["events"]


def test_a_wait_is_cut_off_at_the_end_of_the_range(tracer, python):
    tracer.run("record", "--no-calls", python, "-c", "import time; time.sleep(1.5)")
    rows = tracer.run("report", "--json", "--by", "wait", "-r", "~1s").of("row")
    assert 0 < sum(row["total_ns"] for row in rows) <= 1e9
    assert "neither calls nor samples" in tracer.run("report", status=1).stderr


def test_graph_is_the_same_from_both_sources(tracer, python, script):
    target = [python, "-S", script(NESTED)]
    tracer.run("record", *target)
    for source in [[], target]:
        nodes = tracer.run("graph", "--json", *source).of("node")
        calls = {tuple(node["path"][1:]): node["calls"] for node in nodes}
        assert calls["outer", "middle", "leaf"] == calls["outer", "leaf"] == 3
        assert calls["leaf",] == 1


def test_report_sorts_limits_and_compares(tracer, python):
    tracer.run("record", python, SHAPES, 1000)
    tracer.run("record", python, SHAPES, 3000)
    (top,) = tracer.run("report", "--json", "-s", "calls", "-n", 1).of("row")
    assert (top["function"], top["calls"]) == ("identity", 6000)
    diff = tracer.run("report", "--json", "-i", "pybpftrace.data.old", "--diff", "pybpftrace.data")
    (row,) = diff.of("row", function="identity")
    assert {2000, 6000, 4000} <= set(row.values())
    assert "-e syscall" in tracer.run("report", "--by", "syscall", status=1).stderr


def test_earlier_recording_is_kept(tracer, python, tmp_path):
    def files():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    tracer.run("record", "./missing", status=127)
    assert files() == {}
    tracer.run("record", python, "-c", "raise SystemExit(7)", status=7)
    first = files()
    tracer.run("record", "./missing", status=127)
    tracer.run("record", "-p", 4000000, status=1)
    assert files() == first
    tracer.run("record", python, "-c", "pass")
    assert files().keys() == {"pybpftrace.data", "pybpftrace.data.old"}
    assert files()["pybpftrace.data.old"] == first["pybpftrace.data"]


def test_recording_is_the_sudo_users_alone(tracer, echo, tmp_path):
    sudo = {"SUDO_UID": NOBODY, "SUDO_GID": NOBODY, "SUDO_USER": "nobody"}
    for _ in ("new", "replaced"):
        tracer.run("record", "-p", echo.pid, "-d", "10ms", env=sudo)
        status = (tmp_path / "pybpftrace.data").stat()
        assert (status.st_uid, stat.S_IMODE(status.st_mode)) == (NOBODY, 0o600)


def test_bad_path_launches_nothing(tracer, tmp_path):
    result = tracer.run("record", "-o", "no/such", "touch", "ran", status=125)
    assert "cannot write no/such" in result.stderr
    assert "stdout" in tracer.run("record", "-o", "-", "touch", "ran", status=125).stderr
    assert not (tmp_path / "ran").exists()


def test_killed_tracer_leaves_what_it_saw(tracer, echo):
    recorder = tracer.start("record", "-p", echo.pid)
    echo.send()
    wait_until(lambda: "step()" in tracer.run("replay", status=None).stdout)
    recorder.stop(signal.SIGKILL, status=-signal.SIGKILL)
    result = tracer.run("replay")
    assert "step()" in result.stdout
    assert "is cut short" in result.stderr


def test_full_disk_spares_the_target_and_the_beginning(tracer, spawn, python, tmp_path):
    spawn("mount", "-t", "tmpfs", "-o", "size=256k", "none", tmp_path).wait()
    try:
        result = tracer.run("record", python, WORKLOADS / "fib.py", 27, status=125)
        assert "No space left" in result.stderr
        assert "ns_per_call" in result.stdout
        report = tracer.run("report", "--json")
        assert report.of("row", function="fib")[0]["calls"] > 1000
        assert "is cut short" in report.stderr
    finally:
        spawn("umount", "--lazy", tmp_path).wait()


def test_target_that_is_not_python(tracer, spawn):
    sleeper = spawn("sleep", "infinity")
    result = tracer.run("-p", sleeper.pid, "-d", "50ms", status=1)
    assert "Python" in result.stderr


def test_closed_pipe_ends_an_idle_trace(tracer, echo):
    reader, writer = os.pipe()
    with os.fdopen(writer) as pipe:
        live = tracer.start("--json", "-p", echo.pid, stdout=pipe)
    with os.fdopen(reader) as pipe:
        echo.send()
        assert "type" in json.loads(pipe.readline())
    assert len(live.wait().stderr.splitlines()) == 1
