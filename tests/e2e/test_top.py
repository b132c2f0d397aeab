"""top: plain frames and JSON, and its screen through tmux."""

import collections
import os
import re
import signal
import time
from pathlib import Path

import pytest
from harness import NEW_PID_NAMESPACE, PROGRAM, wait_until
from harness.process import parse_records

SPIN = """
    import sys

    exec("def %s():\\n    while True: pass" % sys.argv[1])
    print("up")
    sys.stdout.flush()
    globals()[sys.argv[1]]()
"""

SERVICE = """
    import threading, time

    def 圧縮する():
        for _ in range(30000): pass

    def nap():
        time.sleep(0.01)

    def handle():
        圧縮する()
        nap()

    def serve():
        while True:
            handle()

    threading.Thread(target=serve, name="acceptor", daemon=True).start()
    print("up", flush=True)
    input()
"""


@pytest.fixture
def start(spawn, python, script):
    def run(source, *args, name="script.py"):
        process = spawn(python, script(source, name), *args)
        process.readline()
        return process

    return run


@pytest.fixture
def service(start):
    return start(SERVICE, name="service.py")


def rows_so_far(top):
    whole_lines = top.stdout.rpartition("\n")[0]
    return [record for record in parse_records(whole_lines.encode()) if record["type"] == "row"]


def test_names_the_hot_function_of_five_interpreters(spawn, find_python, script):
    names = ["2.7", "3.9", "debian", "3.13", "3.14t"]
    old, middle, debian, nested, late = map(find_python, names)
    script(SPIN)
    machine = spawn(
        *NEW_PID_NAMESPACE,
        "bash",
        "-c",
        f"""
        {old} script.py hot_old & {middle} script.py hot_middle & {debian} script.py hot_debian &
        {" ".join(NEW_PID_NAMESPACE)} {nested} script.py hot_nested &
        read
        {PROGRAM} top --json --interval 500ms &
        read
        {late} script.py hot_late
        """,
    )
    for _ in range(4):
        machine.readline()
    machine.send()
    machine.expect('"frame"')
    machine.send()

    def hottest_of_all():
        samples = collections.defaultdict(collections.Counter)
        for row in rows_so_far(machine):
            samples[row["pid"], row["command"].split()[-1]][row["function"]] += row["self_samples"]
        if len(samples) == 5 and all(counts.total() >= 20 for counts in samples.values()):
            return {
                command: counts.most_common(1)[0][0] for (_, command), counts in samples.items()
            }

    hottest = machine.wait_for(hottest_of_all, "samples of all five")
    assert sorted(hottest) == ["hot_debian", "hot_late", "hot_middle", "hot_nested", "hot_old"]
    assert all(function.endswith(command) for command, function in hottest.items())
    assert len({row["version"] for row in rows_so_far(machine)}) == 5


def test_shares_are_within_three_points(start, tracer):
    target = start("""
        import random, time

        BODY = '''def %s(seconds):
            end = time.thread_time() + seconds
            while time.thread_time() < end:
                for _ in range(500): pass'''
        for name in "seventy", "twenty", "ten":
            exec(BODY % name)
        print("up", flush=True)
        while True:
            unit = random.uniform(0.002, 0.004)
            seventy(7 * unit), twenty(2 * unit), ten(unit)
    """)
    top = tracer.start("top", "--json", "--sample=999", "--interval=200ms", "-p", target.pid)
    top.wait_for(lambda: sum(row["self_samples"] for row in rows_so_far(top)) >= 1500)
    samples = collections.Counter()
    for row in top.stop().of("row"):
        samples[row["function"]] += row["self_samples"]
    for name, percent in ("seventy", 70), ("twenty", 20), ("ten", 10):
        assert 100 * samples[name] / samples.total() == pytest.approx(percent, abs=3)


@pytest.mark.kernel
def test_no_sample_joins_two_chains(start, tracer):
    target = start("""
        for chain in "ab":
            exec(f"def {chain}8(): pass")
            for level in range(8):
                exec(f"def {chain}{level}(): {chain}{level + 1}()")
        print("up", flush=True)
        while True:
            a0(), b0()
    """)
    trace = tracer.start("trace", "--json", "--sample=4999", "-p", target.pid)
    trace.wait_for(lambda: trace.stdout.count('"sample"') >= 3000)
    stacks = {
        tuple(frame["function"] for frame in sample["stack"][1:])
        for sample in trace.stop().of("sample")
    }
    possible = {tuple(f"{c}{n}" for n in range(depth)) for c in "ab" for depth in range(10)}
    assert stacks <= possible and len(stacks) > 10


def test_plain_frames_without_a_terminal(service, tracer):
    text = tracer.run(
        "top", "-n", 2, "--interval", "400ms", "--sample=999", "-p", service.pid
    ).stdout
    assert (
        len(re.findall(r"^# frame \d, .*1 process, sampled at 999 Hz; .*lost 0", text, re.M)) == 2
    )
    assert re.search(rf"圧縮する +{service.pid} .*service.py$", text, re.M)
    assert "\x1b" not in text


@pytest.mark.sanitize
def test_exact_rows_have_rates_and_latencies(service, tracer):
    result = tracer.run("top", "--exact", "--json", "-n", 1, "-p", service.pid)
    (frame,) = result.of("frame")
    assert 0 < time.monotonic_ns() - frame["ts_ns"] - frame["duration_ns"] < 60e9
    offset = time.time_ns() - time.monotonic_ns()
    assert frame["unix_time_ns"] - frame["ts_ns"] == pytest.approx(offset, abs=0.2e9)
    (nap,) = result.of("row", function="nap", pid=service.pid)
    (handle,) = result.of("row", function="handle")
    assert frame["mode"] == "exact" and result.summary["lost"] == 0
    assert abs(nap["calls"] - handle["calls"]) <= 1
    assert nap["calls_per_second"] == pytest.approx(nap["calls"] * 1e9 / nap["seen_ns"], abs=1)
    assert 9e6 <= nap["mean_ns"] and 10e6 <= nap["p99_ns"] <= nap["max_ns"]
    assert nap["self_percent"] < nap["idle_percent"] / 5


def test_rates_allow_for_gaps(start, tracer):
    target = start("""
        def tiny(): pass
        print("up", flush=True)
        while True: tiny()
    """)
    top = tracer.start("top", "--exact", "--max-overhead=50", "--json", "-p", target.pid)

    def row_with_gap():
        rows = rows_so_far(top)
        return next((r for r in rows if r["function"] == "tiny" and r["seen_ns"] < 8e8), None)

    row = top.wait_for(row_with_gap, "a frame with a gap")
    assert row["calls_per_second"] == pytest.approx(row["calls"] * 1e9 / row["seen_ns"], rel=0.01)
    assert row["total_ns"] <= 1.1 * row["seen_ns"]


def test_forgets_processes_that_have_exited(spawn, tracer, python, script):
    parent = spawn("sh", "-c", f"read _; {python} {script('input()')}; read _")
    top = tracer.start("top", "--json", "--by=process", "--interval=50ms", "-p", parent.pid)

    def listed():
        """The Python processes in the last whole frame."""
        frames = top.stdout.split('{"type":"frame"')
        return len(frames) > 2 and frames[-2].count('"version":"3.')

    parent.send()
    top.wait_for(listed, "the child")
    parent.send()
    top.wait_for(lambda: not listed(), "the child to be forgotten")


@pytest.mark.parametrize("start", ["os.posix_spawn(*run)", "os.fork() or os.execve(*run)"])
def test_keeps_no_file_of_a_child_that_is_not_python(spawn, tracer, python, script, start):
    source = f"""
        import os
        run = "/usr/bin/sleep", ["sleep", "0.2"], {{}}
        print("up", flush=True); input()
        {start}; os.wait()
        def afterwards():
            while True: pass
        afterwards()
    """
    target = spawn(python, script(source))
    target.expect("up")
    top = tracer.start("top", "--json", "--interval", "200ms", "-a")
    target.send()
    top.expect("afterwards")
    assert "/usr/bin/sleep" not in spawn("ls", "-l", f"/proc/{top.pid}/fd").wait(None).stdout


def heap_mib(pid):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def bpf_maps(pid):
    infos = (path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir())
    return {number for info in infos for number in re.findall(r"map_id:\s+(\d+)", info)}


@pytest.mark.sanitize
def test_ever_new_stacks_leave_memory_bounded(start, tracer):
    """Each sample has a new stack of 7 KiB, and a sleeper's old one is needed all along."""
    target = start("""
        import random, threading, time

        def left(depth):
            random.choice(ways)(depth - 1) if depth else sum(range(1000))
        def right(depth):
            random.choice(ways)(depth - 1) if depth else sum(range(1000))
        def descend(depth):
            descend(depth - 1) if depth else any(map(left, [20] * 100))
        def sleeper():
            time.sleep(1000)

        ways = left, right
        threading.Thread(target=sleeper, daemon=True).start()
        print("up", flush=True)
        while True:
            descend(900)
    """)
    options = "--json", "--idle", "--sample=4999", "--interval=100ms"
    top = tracer.start("top", *options, "-p", target.pid)

    def after(samples):
        def taken():
            rows = rows_so_far(top)
            return sum(row["self_samples"] for row in rows if row["function"] in ("left", "right"))

        top.wait_for(lambda: taken() >= samples)
        return heap_mib(top.pid), bpf_maps(top.pid)

    early, maps = after(1000)
    late, same_maps = after(9000)
    result = top.stop()
    assert same_maps == maps
    assert late - early < 25 or b"__asan_init" in Path(PROGRAM).read_bytes()
    own = {row["function"] for row in result.of("row") if row["file"].endswith("script.py")}
    assert own == {"__main__.<module>", "descend", "left", "right", "sleeper"}
    assert not result.of("row", function="<unknown>")


@pytest.mark.sanitize
def test_no_call_is_lost_while_the_catalog_rotates(start, tracer):
    target = start("""
        def steady(): pass

        print("up", flush=True)
        for number in range(3000):
            if number % 1000 == 0:
                input()
            exec(compile("steady()", "x" * 3000 + str(number), "exec"), {"steady": steady})
    """)
    top = tracer.start("top", "--exact", "--json", "--interval=20ms", "-p", target.pid)

    def seen():
        return sum(row["calls"] for row in rows_so_far(top) if row["function"] == "steady")

    # In batches whose names the ring can hold, however late the tracer gets to read them.
    for done in 0, 1000, 2000:
        top.wait_for(lambda done=done: seen() >= done)
        target.send()
    calls = collections.Counter()
    for row in top.wait().of("row"):
        calls[row["file"] if row["function"] == "<module>" else row["function"]] += row["calls"]
    assert calls["steady"] == 3000
    assert all(calls["x" * 3000 + str(number)] == 1 for number in range(3000))


def test_children_may_end_while_the_mode_changes(start, terminal):
    parent = start("""
        import os, signal, time

        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        print("up", flush=True)
        while True:
            time.sleep(0.03)
            if not os.fork():
                time.sleep(0.3)
                os._exit(0)
    """)
    top = terminal(PROGRAM, "top", "--interval=200ms", "-p", parent.pid)
    for mode in ["sampled", "processes, exact"] * 2:
        top.expect(mode, "processes", without=["no process has"])
        top.press("e")
    top.press("q")
    assert top.wait() == 0


def test_sorting_by_calls_needs_exact(tracer):
    assert "needs --exact" in tracer.run("top", "-s", "calls", status=2).stderr


@pytest.mark.sanitize
def test_screen_and_its_keys(service, start, terminal):
    spinner = start(SPIN, "spin")
    top = terminal(PROGRAM, "top", "--interval=200ms", "-p", f"{service.pid},{spinner.pid}")
    screen = top.expect("2 processes, sampled at 99 Hz", "overhead", "lost 0", "圧縮する", "█")
    assert re.search(rf"█.* spin +{spinner.pid} script.py spin", screen)
    # The wide name takes two columns a character, and leaves the pids in line.
    wide, narrow = (next(x for x in screen.splitlines() if n in x) for n in (" 圧縮する", " spin "))
    assert wide.index("service.py") + 4 == narrow.index("script.py")

    top.type("/service")
    top.press("Enter")
    top.expect("圧縮する", "/service", without=["spin"])
    top.press("l")
    top.expect("圧縮する:4")
    top.press("l", "Escape", "t")
    top.expect("TID", "acceptor of service.py")
    top.press("p")
    top.expect("BUSIEST IN", "PID")
    top.press("Enter")
    top.expect(f"only process {spinner.pid}", "<module>", without=["圧縮する"])
    top.press("h")
    top.expect("Reset the figures")
    top.press("Escape")
    top.expect("FUNCTION")
    top.press("f", "Space")
    top.expect("PAUSED")
    spinner.kill()
    top.press("s")
    top.expect("2 processes", "spin")
    top.press("r")
    top.expect("1 process,", "圧縮する", without=["PAUSED", "spin"])

    for size in (1, 1), (20, 4), (300, 2), (80, 24):
        top.resize(*size)
        top.press("Enter", "Down", "Tab", "Enter", "Escape", "h", "x", "End")
    top.expect("FUNCTION", "q quit")
    top.press("q")
    assert top.wait() == 0


@pytest.mark.sanitize
def test_exact_key_spares_a_launched_command(terminal, python, script, tmp_path):
    source = SERVICE.replace("input()", "import sys; sys.exit(int(open('fifo').read()))")
    os.mkfifo(tmp_path / "fifo")
    top = terminal(PROGRAM, "top", "--interval=200ms", "--", python, script(source))
    top.expect("sampled")
    top.type("/handle")
    top.press("Enter")
    top.expect("handle  ", "script.py:9")
    top.press("Enter")
    top.expect("CALLER", "serve", "圧縮する", "press e")
    top.press("e")
    top.expect("exact", "CALLS/S", "P99", "nap", "LATENCY", without=["press e", "No call ended"])
    top.press("e")
    top.expect("sampled")
    top.press("q")
    wait_until(lambda: "FUNCTION" not in top.screen())
    (tmp_path / "fifo").write_text("7")
    assert top.wait() == 7


@pytest.mark.parametrize("name, status", [("SIGINT", 0), ("SIGTERM", 0), ("SIGSEGV", 139)])
def test_restores_the_terminal(service, terminal, name, status):
    top = terminal(PROGRAM, "top", "-p", service.pid)
    top.expect("FUNCTION")
    os.kill(top.pid, signal.Signals[name])
    assert top.wait() == status
