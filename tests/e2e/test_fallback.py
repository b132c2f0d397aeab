"""A process whose calls cannot be probed is sampled, beside those whose calls can."""

import pytest
from harness import job, on
from harness.calls import counts, named

JIT = "env", "PYTHON_JIT=1"

# `hot` takes 0.3 s of CPU time, and the program says how much that came to.
HOT = """
    import time

    def hot():
        start = time.process_time()
        while time.process_time() < start + 0.3:
            for _ in range(1000):
                work()
        os.write(2, b"took %d ns\\n" % ((time.process_time() - start) * 1e9))
"""


@pytest.fixture
def busy(script):
    return lambda rest="hot()": script(job.source(HOT) + rest, "busy.py")


def sampled_in(result, function):
    samples = result.of("sample")
    return [s for s in samples if function in (frame["function"] for frame in s["stack"])]


def assert_said(result, pid):
    assert f"note: pid {pid} is sampled at 99 Hz" in result.stderr and "JIT on" in result.stderr


@on("3.15")
def test_a_launched_process_and_its_child(tracer, python, busy):
    result = tracer.run(
        "--json", "--", *JIT, python, busy("child = os.fork(); hot(); child and os.wait()")
    )
    parent, child = result.of("process", method="sampling")
    assert {sample["pid"] for sample in sampled_in(result, "hot")} == {parent["pid"], child["pid"]}
    assert not result.of("call", "gap") and "by sampling" in result.stderr
    assert_said(result, parent["pid"])


@on("3.13")
def test_the_table_of_a_running_process_is_one_of_samples(tracer, spawn, python, busy):
    target = spawn(*JIT, python, busy("pause(); hot()"))
    assert target.readline() == "paused"
    tracing = tracer.start("report", "--json", "-F", "hot", "-p", target.pid)
    took_ns = int(target.wait().stderr.split()[1])
    result = tracing.wait()
    (row,) = result.of("row", function="hot")
    assert "calls" not in row and row["total_percent"] == 100
    assert row["total_ns"] > took_ns / 2 and row["total_samples"] > 10
    assert not result.of("row", function="pause")
    assert_said(result, target.pid)


@pytest.mark.sanitize
@on("3.14")
def test_other_processes_keep_their_exact_calls(tracer, python, busy, script):
    commands = f"PYTHON_JIT=1 {python} {busy()}; {python} {script(job.source())}"
    tracer.run("record", "--", "sh", "-c", commands)
    assert counts(tracer.run("replay", "--json"), "work") == {"work": 1, "work > leaf": 3}
    table = tracer.run("report", "--json")
    (hot,), leaves = table.of("row", function="hot"), table.of("row", function="leaf")
    assert (hot["calls"], sum(leaf["calls"] for leaf in leaves)) == (
        0,
        3,
    ) and "is sampled" in table.stderr
    assert hot["total_ns"] > 100e6 and hot["net_total_ns"] == pytest.approx(hot["total_ns"])


@on("3.14")
def test_a_jit_that_comes_on_late_ends_the_open_calls(tracer, python, busy, script, compile_c):
    source = """
        #include <stdlib.h>
        __attribute__((constructor)) static void ask(void) { setenv("PYTHON_JIT", "1", 1); }
    """
    library = compile_c(script(source, "ask.c"), "-shared", "-fPIC")
    tracing = tracer.start(
        "--json", "--", "env", f"LD_PRELOAD={library}", python, busy("pause(); hot()")
    )
    tracing.expect('"sampling"')
    result = tracing.wait()
    assert [process["method"] for process in result.of("process")] == ["opcodes", "sampling"]
    assert sampled_in(result, "hot") and result.of("call") and not named(result, "hot")
    assert max(r["ts_ns"] for r in result.of("return")) < sampled_in(result, "hot")[0]["ts_ns"]


@on("3.14")
@pytest.mark.parametrize("options", ["--source opcodes", "-F work --if retval==1"])
def test_samples_do_not_stand_in_where_they_cannot_answer(tracer, python, script, options):
    result = tracer.run("--json", *options.split(), "--", *JIT, python, script(job.source()))
    assert "JIT on" in result.of("process")[-1]["reason"] and not result.of("sample", "call")
