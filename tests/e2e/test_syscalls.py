"""System calls, and why a thread waits."""

import errno
import re

import pytest
from harness import on
from harness.paths import WORKLOADS

MODES = pytest.mark.parametrize("mode", ["--no-calls", "--sample", "--max-overhead=0"])


def names(record, key="stack"):
    return [frame["function"] for frame in record.get(key, [])]


def under(result, function, *types, **fields):
    return [record for record in result.of(*types, **fields) if function in names(record)]


@pytest.fixture
def run(tracer, python, script):
    def trace(source, *options):
        return tracer.run("--json", "--no-calls", *options, "--", python, script(source))

    return trace


@MODES
@pytest.mark.sanitize
def test_slow_io_has_its_file_and_its_function(tracer, python, mode):
    result = tracer.run("--json", mode, "-e", "syscall", "--", python, WORKLOADS / "slowio.py", 0.3)
    checkpoint = under(result, "save_checkpoint", "syscall", name="fsync")[0]
    assert checkpoint["path"].endswith("/ckpt.bin") and checkpoint["result"] == 0
    assert names(checkpoint) == ["__main__.<module>", "save_checkpoint", "write_sync"]
    assert under(result, "save_marker", "syscall", name="fsync")[0]["path"].endswith("/marker")
    syncs = [call for call in under(result, "commit_db", "syscall") if "sync" in call["name"]]
    assert any(call["path"].endswith("/x.db") for call in syncs)

    read = under(result, "read_pipe", "syscall", name="read")[0]
    assert re.fullmatch(r"pipe:\[\d+\]", read["path"]) and read["result"] == 1
    (write, *_) = result.of("syscall", name="write", path=read["path"])
    woken = result.of("sched_in", tid=read["tid"], reason="socket")[0]
    assert woken["waker_tid"] == write["tid"] != read["tid"]
    assert woken["runnable_ns"] <= woken["duration_ns"] <= read["duration_ns"]


@pytest.mark.kernel
def test_paths_and_results(run, tmp_path):
    result = run(
        r"""
        import os, select
        def main():
            os.makedirs(b"a/\xff")
            file = os.open(b"a/\xff/f", os.O_CREAT | os.O_WRONLY)
            os.write(file, b"12345")
            os.unlink(b"a/\xff/f")
            os.close(file)
            os.path.exists("missing")
            os.write(os.open("/dev/null", os.O_WRONLY), b"1")
            select.epoll().close()
        main()
        """,
        *("-e", "syscall"),
    )
    seen = [(c["name"], c.get("path"), c["result"]) for c in under(result, "main", "syscall")]
    assert ("write", f"{tmp_path}/a/\\xff/f", 5) in seen
    assert ("unlink", "a/\\xff/f", 0) in seen
    assert ("close", f"{tmp_path}/a/\\xff/f (deleted)", 0) in seen
    assert ("newfstatat", "missing", -2) in seen
    assert ("write", "/dev/null", 1) in seen
    assert ("close", "anon_inode:[eventpoll]", 0) in seen


@pytest.mark.parametrize(
    ("family", "address", "peer"),
    [
        ("AF_INET", "('127.0.0.1', 0)", "127.0.0.1:{port}"),
        ("AF_UNIX", "'door'", "unix:door"),
    ],
)
def test_the_peer_of_a_socket(run, family, address, peer):
    result = run(
        f"""
        import socket, sys
        server, client = socket.socket(socket.{family}), socket.socket(socket.{family})
        server.bind({address})
        server.listen()
        sys.stderr.write("port %s\\n" % server.getsockname()[1])
        client.connect(server.getsockname())
        client.send(b"abc")
        """,
        *("-e", "syscall"),
    )
    peer = peer.format(port=re.search(r"port (\w+)", result.stderr)[1])
    assert result.of("syscall", name="connect", path=peer, result=0)
    assert result.of("syscall", name="sendto", path=peer, result=3)


def test_short_ones_are_dropped_in_the_kernel(run):
    source = "import os, time\nfor _ in range(50000): os.getppid()\ntime.sleep(0.2)"
    result = run(source, "-e", "syscall", "-t", "150ms", "--no-sched")
    assert result.of("syscall", name="clock_nanosleep")[0]["duration_ns"] >= 200e6
    assert result.summary["events"] < 100


def test_the_text_tree_nests_them(tracer, python, script):
    source = "import os\ndef save():\n    os.mkdir('d')\nsave()"
    text = tracer.run("--no-sched", "-e", "syscall", "--", python, script(source)).stdout
    assert re.search(r"\|   save\(\) {\n.*\|     /\* syscall:mkdir\(d\) = 0 \*/\n.*\|   }", text)


def test_the_table_is_the_same_live_and_from_a_recording(tracer, python, script):
    program = script("import os\ndef ask():\n    os.access('x', 0)\nfor _ in range(7): ask()")
    tracer.run("record", "-e", "syscall", "--", python, program)
    for target in (), ("--", python, program):
        (row,) = tracer.run("report", "--json", "--by", "syscall", *target).of("row", path="x")
        assert (row["name"], row["function"], row["count"], row["errors"]) == (
            "access",
            "ask",
            7,
            7,
        )


@on("2.7", "3.9", "debian", "3.14")
def test_the_reason_for_each_wait(tracer, python, script):
    source = """
        import mmap, os, threading, time
        def sleep(): time.sleep(0.05)
        def socket(): os.read(pipe[0], 1)
        def lock(): held.acquire()
        def child(): os.wait()
        def disk(): os.fsync(file)
        def fault(): mapped[::4096]

        def when_asleep(act, *arguments):
            def wait():
                while open("/proc/%d/stat" % pid).read().split()[2] != "S": time.sleep(0.01)
                act(*arguments)
            threading.Timer(0.05, wait).start()

        pid, pipe, held = os.getpid(), os.pipe(), threading.Lock()
        sleep()
        when_asleep(os.write, pipe[1], b"x"); socket()
        held.acquire(); when_asleep(held.release); lock()
        if not os.fork():
            os.read(pipe[0], 1); os._exit(0)
        when_asleep(os.write, pipe[1], b"x"); child()
        file = os.open("data", os.O_CREAT | os.O_RDWR)
        os.write(file, b"x" * (8 << 20)); disk()
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
            mapped = mmap.mmap(file, 0); fault()
    """
    result = tracer.run("report", "--json", "--by", "wait", "--", python, script(source))
    for reason in "sleep", "socket", "lock", "child", "disk", "fault":
        if reason != "fault" or python.name != "2.7":
            assert result.of("row", reason=reason, function=reason), reason


@pytest.mark.parametrize("work", ["sum(range(100000))", "os.urandom(1 << 16)", "chat()"])
def test_the_task_that_a_timer_hits_is_no_waker(run, work):
    result = run(
        f"""
        import os, select, socket, time
        def nap():
            time.sleep(0.002)
            select.select([pipe[0]], [], [], 0.002)
        def chat():
            door.sendto(b"x", door.getsockname())
            door.recv(1)
        pipe, door = os.pipe(), socket.socket(type=socket.SOCK_DGRAM)
        door.bind(("127.0.0.1", 0))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        child = os.fork()
        while not child: {work}
        for _ in range(40): nap()
        os.kill(child, 9)
        """
    )
    waits = [wait for wait in result.of("sched_in") if wait["reason"] in ("sleep", "socket")]
    assert len(waits) > 20 and {wait["waker_tid"] for wait in waits} == {0}


@pytest.mark.parametrize(
    "ends",
    [
        "os.pipe()",
        "[end.detach() for end in socket.socketpair()]",
        pytest.param("loopback()", marks=pytest.mark.kernel),
    ],
)
def test_the_writer_is_the_waker(run, ends):
    result = run(
        f"""
        import os, socket, time
        def loopback():
            server = socket.create_server(("127.0.0.1", 0))
            client = socket.create_connection(server.getsockname())
            return server.accept()[0].detach(), client.detach()
        reader, writer = {ends}
        if not os.fork():
            for _ in range(20):
                while open(f"/proc/{{os.getppid()}}/stat").read().split()[2] != "S": pass
                os.write(writer, b"x")
                time.sleep(0.002)
            os._exit(0)
        for _ in range(20): os.read(reader, 1)
        os.wait()
        """
    )
    (fork,) = result.of("fork")
    wakers = [wait["waker_tid"] for wait in result.of("sched_in", reason="socket")]
    # A packet that a timer overtakes has no waker.
    assert set(wakers) - {0} == {fork["child_pid"]}
    assert wakers.count(0) <= (len(wakers) // 2 if ends == "loopback()" else 0)


INTERRUPTED = """
    import os, select, signal, time
    def interrupt(*signals):
        if os.fork(): return
        for number, state in signals:
            while open(f"/proc/{os.getppid()}/stat").read().split()[2] != state: time.sleep(0.01)
            os.kill(os.getppid(), number) if number else os.write(pipe[1], b"x")
        os._exit(0)
    def read(): os.read(pipe[0], 1)
    def poll(): poller.poll(200000)
    pipe, poller = os.pipe(), select.poll()
    poller.register(pipe[0])
    signal.signal(signal.SIGUSR1, lambda *_: None)
    signal.signal(signal.SIGUSR2, lambda *_: None)
    signal.siginterrupt(signal.SIGUSR2, False)
"""
STOP = "(signal.SIGSTOP, 'S'), (signal.SIGCONT, 'T')"


@pytest.mark.parametrize(
    ("call", "signals", "first"),
    [
        ("read", "(signal.SIGUSR1, 'S')", -errno.EINTR),
        ("read", "(signal.SIGUSR2, 'S')", -errno.ERESTART),
        ("poll", "(signal.SIGUSR2, 'S')", -errno.EINTR),
        ("read", STOP, -errno.ERESTART),
        pytest.param("poll", STOP, -errno.ERESTART, marks=pytest.mark.kernel),
    ],
)
def test_an_interrupted_call_fails_or_is_restarted(run, call, signals, first):
    result = run(INTERRUPTED + f"    interrupt({signals}, (0, 'S')); {call}()", "-e", "syscall")
    calls = under(result, call, "syscall", name=call)
    assert [(c["result"], c.get("restarted", False)) for c in calls] == [
        (first, first == -errno.ERESTART),
        (1, False),
    ]
    assert not result.of("syscall", name="restart_syscall")


def test_a_restarted_wait_keeps_its_reason(run):
    result = run(INTERRUPTED + f"    interrupt({STOP}, (0, 'S')); poll()")
    reasons = [wait["reason"] for wait in under(result, "poll", "sched_out")]
    assert [reason for reason in reasons if reason != "preempted"] == ["socket", "other", "socket"]
