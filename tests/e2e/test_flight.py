"""record --last: what its files hold, when it writes them, and how many it keeps."""

import os
import re
import signal
import stat
import time

import pytest
from harness import on, wait_until

# Runs each line of its input, and answers with the times of day between which it did.
SERVICE = """
    import asyncio, ctypes, sys, threading, time

    def early(): pass
    def late(): pass

    def query(seconds):
        time.sleep(seconds)

    def handle(seconds=0):
        query(seconds)

    def spin(seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            late()

    def throw(kind):
        try:
            raise kind()
        except Exception:
            pass

    async def block(seconds):
        await asyncio.sleep(0.01)
        query(seconds)
        await asyncio.sleep(0.01)

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def stall(seconds):
        asyncio.run_coroutine_threadsafe(block(seconds), loop).result()

    def churn(count, first=0):
        for i in range(first, first + count):
            name = f"made_{i}_{'x' * 200}"
            exec(f"def {name}(): throw(KeyError)\\n{name}()", {"throw": throw})

    def park():
        threading.Event().wait()

    def serve():
        threading.Thread(target=park, name="parked", daemon=True).start()
        print("up", flush=True)
        for line in sys.stdin:
            before = time.time()
            exec(line)
            print(before, time.time(), flush=True)

    serve()
"""
MODES = {"exact": [], "sampled": ["--sample", "--idle"], "none": ["--no-calls"]}


class Service:
    def __init__(self, process):
        self.process, self.pid = process, process.pid
        assert process.readline() == "up"

    def do(self, code):
        self.process.send(code)
        return tuple(map(float, self.process.readline().split()))


@pytest.fixture
def service(spawn, python, script):
    return Service(spawn(python, script(SERVICE)))


def written(process):
    return re.findall(r"wrote (\S+\.data),", process.stderr)


def await_file(tracing, number):
    return tracing.wait_for(lambda: written(tracing)[number - 1 :], f"file {number}")[0]


def ask(tracing):
    number = len(written(tracing)) + 1
    tracing.send_signal(signal.SIGUSR2)
    return await_file(tracing, number)


def calls(tracer, path, *options):
    rows = tracer.run("report", "--json", "-i", path, *options).of("row")
    return {row["function"]: row["calls"] for row in rows}


def notes(tracer, path):
    return [note["cause"] for note in tracer.run("info", "--json", path).summary["notes"]]


@pytest.mark.sanitize
def test_a_file_has_the_last_stretch_and_all_that_it_needs(tracer, service, tmp_path):
    tracing = tracer.start("record", "--last", "1s", "-p", service.pid)
    service.do("early(); time.sleep(1.3)")
    assert not list(tmp_path.glob("*.data*"))
    service.do("for _ in range(25): late()")
    path = ask(tracing)

    assert re.fullmatch(r"pybpftrace-\d{8}-\d{6}\.\d{3}\.data", path)
    assert stat.S_IMODE((tmp_path / path).stat().st_mode) == 0o600
    replay = tracer.run("replay", "--json", path)
    assert "cut short" not in replay.stderr and replay.summary["duration_ns"] == 10**9
    assert len(replay.of("call", function="late")) == 25 and not replay.of("call", function="early")
    assert [process["pid"] for process in replay.of("process")] == [service.pid]
    (parked,) = replay.of("name", name="parked")
    assert replay.of("call", function="park", context=True, tid=parked["tid"])
    assert replay.of("call", function="serve", context=True, depth=1)
    (info,) = tracer.run("info", "--json", path).of("info")
    began, _ = service.do("early()")
    assert 1 < began - info["unix_time_ns"] / 1e9 < 30

    tracing.stop()
    _, last = written(tracing)
    assert calls(tracer, last)["early"] == 1


@pytest.mark.parametrize("mode", ["exact", "sampled"])
def test_a_request_that_was_slow_once_is_explained(tracer, service, mode):
    options = *MODES[mode], "--last", "1m", "--trigger", "handle>200ms"
    tracing = tracer.start("record", *options, "-p", service.pid)
    service.do("for _ in range(20): handle()")
    began, ended = service.do("handle(0.25)")
    path = await_file(tracing, 1)
    service.do("for _ in range(20): handle()")
    assert written(tracing) == [path]

    (note,) = (note for note in notes(tracer, path) if note.startswith("trigger: handle took "))
    tid, stretch = re.search(r"in thread (\d+), at (\S+)", note).groups()
    rows = tracer.run("report", "--json", path, "-r", stretch, "--tid", tid).of("row")
    culprit = max(rows, key=lambda row: row["self_ns"])
    assert culprit["function"] == "query"
    assert 0.24 <= culprit["off_cpu_ns"] / 1e9 <= ended - began + 0.01
    wait, *_ = tracer.run("report", "--json", path, "-r", stretch, "--by", "wait", "--tid", tid).of(
        "row"
    )
    assert (wait["function"], wait["reason"]) == ("query", "sleep")
    if mode != "exact":
        (call,) = tracer.run("watch", "--json", "-i", path).of("slow_call")
        assert 0.25 <= call["duration_ns"] / 1e9 <= ended - began


@pytest.mark.kernel
def test_samples_waits_and_timed_calls_load_together(tracer, spawn, python):
    source = "import time\ndef nap(): time.sleep(0.1)\nprint(flush=True)\nwhile True: nap()"
    target = spawn(python, "-Sc", source)
    target.readline()
    options = "--sample", "--idle", "--native-stacks", "-e", "all,stall", "--trigger", "nap>50ms"
    tracing = tracer.start("record", "--last", "1m", *options, "-p", target.pid)
    assert "trigger: nap took" in "".join(notes(tracer, await_file(tracing, 1)))


@pytest.mark.long
@pytest.mark.parametrize("mode", MODES)
@on("3.8", "3.12", "3.14", "3.14t")
def test_slow_calls_trigger_by_watchpoints_and_by_probes(tracer, service, mode):
    options = *MODES[mode], "--last", "1m", "--trigger", "block,early,late,spin,churn>200ms"
    tracing = tracer.start("record", *options, "--trigger", "handle:.2", "-p", service.pid)
    for number, (code, name) in enumerate([("handle(0.21)", "handle"), ("stall(0.19)", "block")]):
        service.do(code)
        assert f"trigger: {name} took " in notes(tracer, await_file(tracing, number + 1))[-1]
    has_calls = bool(tracer.run("replay", "--json", written(tracing)[-1]).of("call"))
    assert has_calls == (mode == "exact")


@pytest.mark.parametrize(
    "trigger, harmless, cause, kind",
    [
        ("exception:keyerror", "throw(ValueError)", "throw(KeyError)", "exception"),
        ("stall>300ms", "stall(0.03)", "stall(0.31)", "stall"),
    ],
)
def test_exceptions_and_stalls_trigger(tracer, service, trigger, harmless, cause, kind):
    options = "--no-calls", "--last", "1m", "--trigger", trigger
    tracing = tracer.start("record", *options, "-p", service.pid)
    service.do(harmless)
    assert not notes(tracer, ask(tracing))
    service.do(cause)
    path = await_file(tracing, 2)
    event = tracer.run("replay", "--json", path).of(kind)[-1]
    assert event["stack"][-1]["function"] == {"exception": "throw", "stall": "query"}[kind]
    assert len(notes(tracer, path)) == 1


@pytest.mark.parametrize("mode", ["exact", pytest.param("none", marks=pytest.mark.long)])
def test_a_crash_writes_a_file_and_the_others_go_on(tracer, service, spawn, python, tmp_path, mode):
    victim = Service(spawn(python, tmp_path / "script.py"))
    (tmp_path / "logs").mkdir()
    options = *MODES[mode], "--last", "1m", "-o", "logs/api.data"
    tracing = tracer.start("record", *options, "-p", service.pid, victim.pid)
    victim.process.send("ctypes.string_at(0)")
    path = await_file(tracing, 1)
    assert path.startswith("logs/api-2") and "SIGSEGV" in tracing.stderr
    assert tracer.run("replay", "--json", path).of("crash", pid=victim.pid, signal=signal.SIGSEGV)
    assert ask(tracing) != path


def test_files_are_bounded_in_number_and_spare_those_of_others(tracer, service, tmp_path):
    (tmp_path / "logs").mkdir()
    foreign = tmp_path / "logs/pybpftrace-20200101-000000.000.data"
    foreign.write_text("mine")
    tracing = tracer.start("record", "--last=1m", "--max-files=2", "-o", "logs", "-p", service.pid)
    paths = [ask(tracing) for _ in range(4)]
    tracing.stop()
    kept = sorted(f"logs/{name}" for name in os.listdir(tmp_path / "logs"))
    assert kept == [f"logs/{foreign.name}", paths[-1], written(tracing)[-1]]
    assert re.findall(r"removed (\S+),", tracing.stderr) == paths[:3]


def test_a_storm_of_triggers_spares_its_first_file(tracer, service, tmp_path):
    options = "--no-calls", "--last", "0.4s", "--max-files", "2", "--trigger", "KeyError"
    tracing = tracer.start("record", *options, "-p", service.pid)
    began = time.monotonic()
    service.process.send("while True: throw(KeyError); time.sleep(0.001)")
    await_file(tracing, 4)
    tracing.stop()
    paths = written(tracing)
    assert len(paths) <= 2 + (time.monotonic() - began) / 0.2
    assert sorted(path.name for path in tmp_path.glob("*.data*")) == [paths[0], paths[-1]]


def test_a_file_is_bounded_in_size_and_says_so(tracer, service, tmp_path):
    tracing = tracer.start("record", "--last", "1h", "--max-size", "64K", "-p", service.pid)
    service.do("early(); [late() for _ in range(100_000)]; handle()")
    path = ask(tracing)
    assert 16 << 10 < (tmp_path / path).stat().st_size <= 64 << 10
    counts = calls(tracer, path)
    assert "early" not in counts and counts["handle"] == 1 and counts["late"] > 1000
    assert any("--max-size" in note for note in notes(tracer, path))


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "options", [[], pytest.param(["-F", "serve", "-t", "1ns", "-e", "all"], marks=pytest.mark.long)]
)
def test_names_stay_right_while_old_ones_are_forgotten(tracer, service, options):
    options = *options, "--last", "1m", "-e", "exception", "--buffer-size", "32M"
    tracing = tracer.start("record", *options, "-p", service.pid)
    for first in range(0, 8000, 1000):
        service.do(f"churn(1000, {first})")
    replay = tracer.run("replay", "--json", "-F", "made_*", "-D", "2", ask(tracing))
    names = [f"made_{i}_{'x' * 200}" for i in range(8000)]
    assert [call["function"].rpartition(".")[2] for call in replay.of("call", depth=0)] == names
    stacks = [event["stack"] for event in replay.of("exception")]
    assert [stack[0]["function"].rpartition(".")[2] for stack in stacks] == names


@pytest.mark.long
def test_values_stay_with_their_functions_while_names_are_forgotten(tracer, service):
    """The numbers of functions are used again only after tens of thousands."""
    asked = "-R", "made_*0_*@retval", "-R", "made_*1_*@type(retval)"
    options = *asked, "-F", "made_*", "--if", "duration > 0", "--buffer-size", "32M"
    tracing = tracer.start("record", "--last", "5m", *options, "-p", service.pid)
    for first in range(0, 100_000, 1000):
        service.do(f"churn(1000, {first})")
    ends = tracer.run("replay", "--json", "-F", "made_*", "-D", "1", ask(tracing)).of("return")
    numbers = [end["function"].split("made_")[1].split("_")[0] for end in ends]
    assert numbers == list(map(str, range(100_000)))
    paths = {"0": ["retval"], "1": ["type(retval)"]}
    for number, end in zip(numbers, ends, strict=True):
        assert list(end.get("values", [])) == paths.get(number[-1], []), number


@pytest.mark.long
def test_processes_that_are_gone_are_forgotten(tracer, spawn, python):
    """Some end before they are known to be Python, and the kernel does not tell of those."""
    tracing = tracer.start("record", "--last", "0.5s", "--sample", "-a")
    many = f"for i in $(seq 300); do {python} -ISc 'import os; os._exit(0)' & done; wait"
    shell = spawn("sh", "-c", f"{many}; echo $!")
    pids = range(shell.pid, int(shell.wait().stdout) + 1)

    def has_none():
        processes = tracer.run("info", "--json", ask(tracing)).of("process")
        return not any(process["pid"] in pids for process in processes)

    wait_until(has_none, "a file without them")


def test_a_file_that_cannot_be_written_does_not_end_the_capture(tracer, service, tmp_path):
    (tmp_path / "logs").mkdir()
    tracing = tracer.start("record", "--last", "1m", "-o", "logs/", "-p", service.pid)
    (tmp_path / "logs").rmdir()
    tracing.send_signal(signal.SIGUSR2)
    tracing.expect("is lost: No such file or directory")
    assert "2 recordings could not be written" in tracing.stop(status=1).stderr


@pytest.mark.long
def test_a_gap_that_is_still_open_is_in_the_file(tracer, service):
    tracing = tracer.start("record", "--last", "1m", "--max-overhead", "0.1", "-p", service.pid)
    service.do("spin(1)")
    assert tracer.run("info", "--json", ask(tracing)).summary["gaps"]


@pytest.mark.long
@on("debian+patch", "3.8", "3.13")
def test_a_launched_command_leaves_one_file(tracer, python, script):
    program = script("import sys\ndef work(): pass\nfor _ in range(100): work()\nsys.exit(7)")
    options = "--last", "1m", "--trigger", "wrok>1s"
    result = tracer.run("record", *options, "--", python, program, status=7)
    (path,) = written(result)
    assert calls(tracer, path)["work"] == 100
    assert "'wrok>1s' never fired" in result.stderr and "near names: work" in result.stderr


@pytest.mark.parametrize(
    "options, status, words",
    [
        ("--trigger stall", 2, "--trigger needs --last"),
        ("--last 1m --trigger handle", 2, "needs quotes in a shell"),
        ("--last 1m --trigger 200ms", 2, "names no function"),
        ("--last 1m --trigger stall:5ms", 2, "give -t 5 ms"),
        ("--last 1m -t 1s --trigger f:5ms", 2, "nothing shorter is recorded"),
        ("--last 1m --max-size 64", 2, "a size takes a unit"),
        ("--last 1m -r 1s~", 2, "cannot be combined"),
        ("--last 1m -o -", 125, "several recordings"),
        ("--last 1m -o missing/api.data", 125, "cannot write in missing/: No such file"),
    ],
)
def test_bad_usage_launches_nothing(tracer, tmp_path, options, status, words):
    result = tracer.run("record", *options.split(), "--", "touch", "ran", status=status)
    assert words in result.stderr and not os.listdir(tmp_path)
