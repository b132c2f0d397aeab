"""Samples give each function its true share and time, whatever the rhythm of the program."""

import json

import pytest
from harness import guest

# Two functions take turns by the clock, until the thread has had so much CPU time.
HALVES = """
    import json, sys, time
    period, seconds = 10**9 // int(sys.argv[1]), float(sys.argv[2])
    def first():
        while time.monotonic_ns() % period < period // 2: pass
    def second():
        while time.monotonic_ns() % period >= period // 2: pass
    def main():
        while sum(spent.values()) < seconds * 1e9:
            for half in first, second:
                before = time.thread_time_ns()
                half()
                spent[half.__name__] += time.thread_time_ns() - before
    spent = {"first": 0, "second": 0}
    main()
    json.dump(spent, open("spent.json", "w"))
"""


@pytest.fixture
def halves(tracer, python, script, tmp_path):
    """Returns the result, and each function's CPU time as the program itself measured it."""

    def run(hz, seconds, *options):
        result = tracer.run(*options, "--json", "--", python, script(HALVES), hz, seconds)
        return result, json.loads((tmp_path / "spent.json").read_text())

    return run


def sampled(result, spent):
    return {name: sum(r["total_ns"] for r in result.of("row", function=name)) for name in spent}


def share(times):
    return times["first"] / sum(times.values())


# 300 samples or more, so that 15 points are five standard deviations. Lockstep is off by 50.
@pytest.mark.parametrize(
    ("rate", "work", "seconds"), [(100, 100, 3), (1000, 1000, 1), (500, 2000, 1)]
)
def test_samples_keep_no_step_with_the_program(halves, rate, work, seconds):
    result, spent = halves(work, seconds, "report", f"--sample={rate}")
    found = sampled(result, spent)
    assert share(found) == pytest.approx(share(spent), abs=0.15)
    assert sum(found.values()) == pytest.approx(sum(spent.values()), rel=0.25)


def test_a_sample_weighs_the_period_that_led_to_it(halves):
    result, _ = halves(1, 1.5, "trace", "--sample=200", "--no-sched")
    samples = result.of("sample")
    assert len({sample["weight_ns"] for sample in samples}) > 1
    errors = [
        (after["ts_ns"] - before["ts_ns"]) / after["weight_ns"] - 1
        for before, after in zip(samples, samples[1:])
    ]
    # Other tasks take some of the ticks. The mean period would be 2% to 6% off.
    errors = [abs(error) for error in errors if abs(error) < 0.5]
    assert sorted(errors)[len(errors) // 2] < 0.015


@pytest.mark.guest
def test_times_are_whole_where_the_kernel_would_throttle(halves):
    with guest.setting("/proc/sys/kernel/perf_event_max_sample_rate", 100):
        result, spent = halves(10, 2, "report", "--sample=4000")
    assert sum(sampled(result, spent).values()) == pytest.approx(sum(spent.values()), rel=0.25)
    assert any("perf_event_max_sample_rate" in note["cause"] for note in result.summary["notes"])
