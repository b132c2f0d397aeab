"""When things run out or go wrong, the target is unharmed and every loss is counted."""

import collections
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import job, on, wait_until
from harness.calls import assert_complete, calls, counts, named
from harness.leftovers import changed_files
from harness.process import Result


@pytest.fixture
def start(spawn, python, script):
    def run(source):
        target = spawn(python, script(job.source(source)))
        assert target.readline() == "paused"
        return target

    return run


def works_by_pid(result):
    return collections.Counter(call.pid for call in named(result, "work"))


@pytest.mark.sanitize
def test_a_target_that_forks_during_attach(tracer, start):
    target = start("""
        import select
        os.write(1, b"paused\\n")
        while not select.select([0], [], [], 0)[0]:
            os.wait() if os.fork() else (work(), os._exit(0))
        print("done")
    """)
    tracing = tracer.start("--json", "-p", target.pid)
    tracing.wait_for(lambda: tracing.stdout.count('"work"') > 100)
    assert target.wait().stdout == "paused\ndone\n"
    result = tracing.wait()
    attached = result.of("call")[0]["ts_ns"]
    children = {fork["child_pid"] for fork in result.of("fork") if fork["ts_ns"] > attached}
    excused = {gap["pid"] for gap in result.of("gap")}
    assert children - excused <= works_by_pid(result).keys() and len(excused) <= 3


@pytest.mark.sanitize
def test_a_target_that_execs_during_attach(tracer, start):
    target = start("""
        import select
        work()
        if len(sys.argv) == 1:
            os.write(1, b"paused\\n")
        if not select.select([0], [], [], 0)[0]:
            os.execv(sys.executable, [sys.executable, "-S", sys.argv[0], "again"])
        print("done")
    """)
    tracing = tracer.start("--json", "-p", target.pid)
    tracing.wait_for(lambda: tracing.stdout.count('"exec"') > 10)
    assert target.wait().stdout == "paused\ndone\n"
    result = tracing.wait()
    execs = [found for found in result.of("exec") if found["ts_ns"] > result.of("call")[0]["ts_ns"]]
    assert works_by_pid(result)[target.pid] + len(result.of("gap")) >= len(execs) >= 5


def test_a_fork_storm(tracer, start):
    target = start("""
        def storm(level):
            for _ in range(10 * (level < 3)):
                if not os.fork():
                    storm(level + 1)
                    work()
                    os._exit(0)
            for _ in range(10 * (level < 3)):
                assert os.wait()[1] == 0
        pause()
        storm(0)
    """)
    tracing = tracer.start("--json", "--no-sched", "-F", "work", "-p", target.pid)
    target.wait()
    result = tracing.wait()
    children = {fork["child_pid"] for fork in result.of("fork")}
    assert len(children) == 1110
    assert children == works_by_pid(result).keys() | {gap["pid"] for gap in result.of("gap")}


def test_a_pid_that_is_used_again(tracer, start, spawn, python, script):
    target = start("""
        def first(): pass
        def second(): pass
        def child(function):
            pid = os.fork()
            if not pid:
                function()
                os._exit(0)
            print(os.wait()[0], flush=True)
        pause(); child(first); pause(); child(second)
    """)
    tracing = tracer.start("--json", "-p", target.pid)
    target.send()
    pid = int(target.readline())
    assert target.readline() == "paused"
    last_pid = Path("/proc/sys/kernel/ns_last_pid")
    stranger = script(job.source(), "stranger.py")

    last_pid.write_text(str(pid - 1))
    other = spawn(python, stranger)
    other.wait()
    last_pid.write_text(str(pid - 1))
    target.send()
    assert int(target.readline()) == other.pid == pid
    result = tracing.wait()
    seen = [call.function for call in calls(result) if call.pid == pid and not call.context]
    assert [name for name in seen if name in ("first", "work", "second")] == ["first", "second"]


def test_a_reader_that_stalls(tracer, start):
    target = start("""
        pause()
        for _ in range(50000): work()
        pause()
    """)
    options = "--json", "--no-sched", "--buffer-size", "256k"
    tracing = tracer.start(*options, "-p", target.pid, stdout=subprocess.PIPE)
    target.send()
    assert target.readline() == "paused"
    target.wait()
    result = Result(0, tracing.popen.stdout.read(), "")
    tracing.wait()
    seen = [r for r in result.of("call", "return") if r["function"] in ("work", "leaf")]
    told = sum(record.get("how") != "unknown" for record in seen)
    assert result.summary["lost"] > 0
    assert told + result.summary["lost"] == pytest.approx(2 * 4 * 50000, abs=10)


@pytest.mark.parametrize("end", ["-d", "signal"])
def test_a_reader_that_stalls_does_not_keep_the_probes_in(tracer, start, end):
    target = start("""
        import select, time
        os.write(1, b"paused\\n")
        while not select.select([0], [], [], 0.001)[0]: work()
    """)
    options = ("-d", "1s") if end == "-d" else ()
    tracing = tracer.start("--json", *options, "-p", target.pid, stdout=subprocess.PIPE)
    wait_until(lambda: "pipe_write" in Path(f"/proc/{tracing.pid}/wchan").read_text(), "the stall")
    if end == "signal":
        tracing.send_signal(signal.SIGTERM)
    wait_until(lambda: not changed_files(target.pid), "the probes to go")
    assert Result(0, tracing.popen.stdout.read(), "").summary["events"] > 100
    tracing.wait()


def test_a_full_call_tree(tracer, start):
    target = start("""
        def left(n): n and (left(n - 1), right(n - 1))
        def right(n): n and (left(n - 1), right(n - 1))
        def main(): left(18)
        pause()
        main()
    """)
    tracing = tracer.start("report", "--json", "-p", target.pid)
    target.wait()
    result = tracing.wait()
    rows = {row["function"]: row for row in result.of("row")}
    (note,) = result.summary["notes"]
    assert "the call tree was full" in note["cause"]
    assert rows["left"]["calls"] + rows["right"]["calls"] + note["count"] == 2**19 - 1
    assert (
        sum(rows[name]["self_ns"] for name in ("main", "left", "right")) == rows["main"]["total_ns"]
    )


def test_more_code_than_can_be_named(tracer, start):
    """Only while the tracer cannot make room."""
    target = start("""
        many = [type(leaf)(leaf.__code__.replace(), {}) for _ in range(270000)]
        pause()
        for function in many: function()
        os.write(1, b"full\\n")
        os.read(0, 9)
    """)
    tracing = tracer.start("report", "--json", "-p", target.pid)
    tracing.send_signal(signal.SIGSTOP)
    target.send()
    target.expect("full")
    tracing.send_signal(signal.SIGCONT)
    target.send()
    result = tracing.wait()
    calls = {row["function"]: row["calls"] for row in result.of("row")}
    (note,) = result.summary["notes"]
    assert "name could not be read or kept" in note["cause"]
    assert calls["leaf"] > 260000 and calls["leaf"] + note["count"] == 270000


@pytest.mark.sanitize
@pytest.mark.parametrize("limit", [4, 6, 10, 20, 50, 72, 80, 88, 92, 96, 100, 112])
def test_few_file_descriptors(tracer, python, script, tmp_path, limit):
    program = script(
        job.source("work(); os.wait() if os.fork() else (work(), os._exit(0)); os.mkdir('ran')")
    )
    prefix = "prlimit", f"--nofile={limit}"
    result = tracer.run("--json", "--", python, program, prefix=prefix, status=None)
    if result.status == 125:
        assert "open files" in result.stderr and not (tmp_path / "ran").exists()
        return
    assert result.status == 0 and (tmp_path / "ran").exists()
    if len(works_by_pid(result)) < 2:
        assert "open files" in result.stderr


def test_a_limit_on_the_size_of_files(tracer, python, script):
    program = script(job.source("work()"))
    prefix = "prlimit", "--fsize=1000"
    result = tracer.run("-F", "work", "-D", "1", "--no-sched", "--", python, program, prefix=prefix)
    assert "work()" in result.stdout


DAMAGE = {
    "loop": "word(frame + 48).value = frame",
    "wild pointer": "word(frame + 48).value = 0xdead0000",
    "absurd length": "word(id(leaf.__code__.co_qualname) + 16).value = 2**62",
}


@pytest.mark.sanitize
@on("debian")
@pytest.mark.parametrize("mode", ["--no-sched", "--no-calls"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_memory(tracer, start, damage, mode):
    target = start(f"""
        import ctypes
        word = ctypes.c_uint64.from_address
        def damaged():
            frame = word(id(sys._getframe()) + 24).value  # the offsets are those of 3.11
            {DAMAGE[damage]}
            pause()
            work()
            os._exit(9)
        leaf = lambda: os.getppid()
        damaged()
    """)
    tracing = tracer.start("--json", mode, "-e", "syscall", "-p", target.pid)
    target.wait(status=9)
    result = tracing.wait()
    assert len(result.of("syscall", name="getppid")) == 3
    assert result.summary["notes"] or '..."' in result.stdout


def test_a_fifo_in_the_place_of_a_library(tracer, spawn, python, script, compile_c):
    library = compile_c("int answer(void) { return 42; }", "-shared", "-fPIC", name="libanswer.so")
    source = f"import ctypes; lib = ctypes.CDLL({str(library)!r}); pause(); lib.answer(); work()"
    target = spawn(python, script(job.source(source)))
    target.expect("paused")
    library.unlink()
    os.mkfifo(library)
    # Without these the file can be reached only by its path.
    prefix = "setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"
    tracing = tracer.start(
        "--json", "--native", "libanswer:answer", "-p", target.pid, prefix=prefix
    )
    target.wait()
    result = tracing.wait()
    assert "no longer the file" in result.stderr
    assert counts(result, "work") == {"work": 1, "work > leaf": 3}
    assert_complete(result)
