"""--wall-clock, -r with times of day, and --diff of two stretches, by the target's own clock."""

import datetime
import re

import pytest

LOCAL = {"TZ": "IST-5:30"}

# Prints the time of day between its phases.
PHASES = """
    import time

    def steady(): pass
    def spike(): pass
    def slow(): time.sleep(0.02)

    def mark():
        time.sleep(0.003)
        print(time.time(), flush=True)
        time.sleep(0.003)

    mark()
    for _ in range(40):
        steady()
        time.sleep(0.01)
    mark()
    for _ in range(4):
        steady()
        [spike() for _ in range(5)]
        time.sleep(0.01)
    mark()
    slow()
    mark()
"""
IST = datetime.timezone(datetime.timedelta(hours=5, minutes=30))


def clock(seconds, form="%H:%M:%S.%f", zone=IST):
    return datetime.datetime.fromtimestamp(seconds, zone).strftime(form)


@pytest.fixture
def marks(tracer, python, script):
    """The times between the phases of pybpftrace.data."""
    return list(map(float, tracer.run("record", "--", python, script(PHASES)).stdout.split()))


def calls(result):
    return {row["function"]: row["calls"] for row in result.of("row") if row["calls"]}


def test_a_log_line_is_found_by_its_time(tracer, marks):
    for form, zone in [
        ("%H:%M:%S.%f", IST),
        ("%Y-%m-%d %H:%M:%S,%f", IST),
        ("%Y-%m-%dT%H:%M:%S.%fZ", datetime.UTC),
    ]:
        stretch = f"{clock(marks[1], form, zone)}~{clock(marks[2], form, zone)}"
        counts = calls(tracer.run("report", "--json", "-r", *stretch.split(), env=LOCAL))
        assert (counts["steady"], counts["spike"]) == (4, 20) and "slow" not in counts

    outside = tracer.run("replay", "-r", clock(marks[0] - 7200), env=LOCAL)
    assert "-r lies outside" in outside.stderr and not outside.stdout


def test_each_line_has_its_time_of_day(tracer, marks):
    head, *lines = tracer.run("replay", "--wall-clock", env=LOCAL).stdout.splitlines()
    assert head.split() == ["#", "TIME", "DURATION", "TID", "FUNCTION"]
    assert [line[16:] for line in lines] == tracer.run("replay").stdout.splitlines()[1:]
    assert all(re.match(r"\d\d:\d\d:\d\d\.\d{6} ", line) for line in lines)

    options = "replay", "--wall-clock", "-F", "slow"
    (call,) = tracer.run(*options, "--json").of("call")
    (end,) = tracer.run(*options, "--json").of("return")
    assert marks[2] < call["unix_time_ns"] / 1e9 < end["unix_time_ns"] / 1e9 - 0.02 < marks[3]
    text = tracer.run(*options, env=LOCAL).stdout
    for event, words in (call, r"slow\(\) \{"), (end, r"\} /\* slow"):
        seconds, ns = divmod(event["unix_time_ns"], 10**9)
        assert re.search(rf"^{clock(seconds, '%H:%M:%S')}\.{ns // 1000:06} .*{words}", text, re.M)


def test_watch_stamps_each_line_of_a_slow_call(tracer, python, script):
    options = "--wall-clock", "-F", "slow", "-o", "calls.txt", "--record", "calls.data"
    tracer.run("watch", *options, "--", python, script(PHASES))
    text = tracer.run("watch", "--wall-clock", "calls.data", env=LOCAL).stdout
    (call,) = tracer.run("watch", "--json", "calls.data").of("slow_call")
    stamp = clock(call["unix_time_ns"] // 10**9, "%H:%M:%S.")
    lines = text.split("\n\n")[0].splitlines()
    assert len(lines) >= 4 and all(line.startswith(stamp) for line in lines)


def test_two_stretches_are_compared(tracer, marks):
    calm, spike = (f"{clock(a)}~{clock(b)}" for a, b in (marks[:2], marks[1:3]))
    result = tracer.run("report", "--json", "-r", calm, "--diff", spike, env=LOCAL)
    rows = {row["function"]: row for row in result.of("row")}
    steady, spiking = rows["steady"], rows["spike"]
    assert (steady["before_calls"], steady["calls"], steady["delta_calls"]) == (40, 4, -36)
    share = (marks[2] - marks[1]) / (marks[1] - marks[0])
    assert abs(steady["excess_calls"] - (4 - 40 * share)) <= 0.51
    assert (spiking["before_calls"], spiking["delta_calls"], spiking["excess_calls"]) == (0, 20, 20)
    text = tracer.run("report", "-r", calm, "--diff", spike, "-s", "excess_calls", env=LOCAL).stdout
    assert "EXCESS" in text and "CHANGE" not in text

    # Without -r, the stretch of the same length just before.
    check = "--fail-if", "delta_calls == 20 and function == 'spike'"
    result = tracer.run("report", "--diff", spike, *check, env=LOCAL, status=3)
    before, after = re.findall(r"(?:before|after): (\S+)~(\S+), (.*)", result.stderr)
    assert before[1:] == (after[0], after[2]) and "CHANGE" in result.stdout

    assert "nothing of the stretch after" in tracer.run("report", "--diff", "1h~", status=1).stderr
    assert "needs a file" in tracer.run("report", "-", "--diff", "1s~", status=2).stderr
