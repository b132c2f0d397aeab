"""Every descendant is traced from its first call, and its parent notices nothing."""

import pytest
from harness import WORKLOADS, job, on
from harness.calls import assert_complete, counts, named, path

LEAVES = {"parent": 5, "fork": 5, "mp_fork": 5, "mp_spawn": 5, "exec": 5, "short": 0}


def check_family(tracer, python, other):
    result = tracer.run("--json", "--no-sched", "--", python, WORKLOADS / "family.py", other)
    for line in ("fork exit 0", "spawn exit 0", "exec exit 0"):
        assert line in result.stdout
    pids = set()
    for member, leaves in LEAVES.items():
        work = f"work_{member}"
        below = {f"{work} > five": 1, f"{work} > five > leaf": leaves} if leaves else {}
        assert counts(result, work) == {work: 1, **below}
        pids.update(call.pid for call in named(result, work))
    assert len(pids) == 6
    assert_complete(result)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "python, other", [("debian", "3.13"), ("3.14", "3.8")], indirect=["python"]
)
def test_a_family_of_six(tracer, python, find_python, other):
    check_family(tracer, python, find_python(other))


@pytest.mark.long
@pytest.mark.parametrize("other", ["debian", "3.7", "3.10", "3.13", "3.14t"] * 4)
def test_a_family_of_six_twenty_times(tracer, python, find_python, other):
    check_family(tracer, python, find_python(other))


@pytest.fixture
def trace(tracer, python, script):
    """trace(rest, *arguments) launches job.source(rest). `python plain.py` does work() once."""
    script(job.source(), "plain.py")
    return lambda rest, *arguments: tracer.run(
        "--json", "--", python, script(job.source(rest)), *arguments
    )


@on("debian", "2.7", "3.6", "3.10", "3.13", "3.14t", kernel=True)
def test_a_burst_of_forks(trace):
    result = trace("""
        for _ in range(30):
            if os.fork() == 0:
                work()
                os._exit(0)
        for _ in range(30):
            assert os.wait()[1] == 0
    """)
    job.assert_traced(result, times=30)
    assert len({call.pid for call in named(result, "work")}) == 30


def test_a_burst_of_programs(trace):
    result = trace("""
        command = [sys.executable, "-S", "plain.py"]
        for pid in [os.posix_spawn(command[0], command, os.environ) for _ in range(12)]:
            assert os.waitpid(pid, 0)[1] == 0
    """)
    job.assert_traced(result, times=12)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@on("debian", "3.14")
def test_multiprocessing(trace, method):
    rest = """
        import multiprocessing

        if __name__ == "__main__":
            context = multiprocessing.get_context(sys.argv[1])
            children = [context.Process(target=work) for _ in range(2)]
            for child in children:
                child.start()
            for child in children:
                child.join()
                assert child.exitcode == 0
    """
    job.assert_traced(trace(rest, method), times=2)


STARTS = {
    "vfork": "import subprocess; subprocess.check_call(command)",
    "shell": "assert os.system('sleep 0; ' + ' '.join(command)) == 0",
    "exec": "os.execv(command[0], command)",
    "fork": "os.wait() if os.fork() else (work(), os._exit(0))",
}


@pytest.mark.parametrize(
    "thread", ["start()", "Thread(target=start).start()"], ids=["main", "other"]
)
@pytest.mark.parametrize("start", STARTS)
def test_ways_to_start_a_child_from_any_thread(trace, find_python, start, thread):
    rest = f"""
        from threading import Thread

        command = [sys.argv[1], "plain.py"]

        def start():
            {STARTS[start]}

        {thread}
    """
    job.assert_traced(trace(rest, find_python("3.9")))


# ctypes calls each with the GIL, and tells the interpreter nothing of the fork.
C_FORKS = {
    "fork": "os.wait() if libc.fork() else work()",
    "daemon": "assert libc.daemon(1, 1) == 0; work()",
    "forkpty": "os.wait() if libc.forkpty(ctypes.byref(ctypes.c_int()), 0, 0, 0) else work()",
}


@pytest.mark.parametrize("way", C_FORKS)
@on("debian", "2.7", kernel=True)
def test_a_fork_by_the_c_library(trace, way):
    job.assert_traced(trace(f"import ctypes; libc = ctypes.PyDLL(None); {C_FORKS[way]}"))


@on("debian", "2.7", "3.8", "3.15")
def test_a_function_that_runs_between_fork_and_exec(trace):
    job.assert_traced(trace("import subprocess; subprocess.check_call('true', preexec_fn=work)"))


def test_a_bare_system_call_makes_a_gap_in_the_child_and_no_more(tracer, python, script):
    rest = "import ctypes; os.wait() if ctypes.PyDLL(None).syscall(57) else os.read(0, 1); work()"
    tracing = tracer.start("--json", "--", python, script(job.source(rest)))
    tracing.expect('"gap"')
    result = tracing.wait()
    (fork,), (gap,) = result.of("fork"), result.of("gap")
    assert gap["pid"] == fork["child_pid"] and "started before" in gap["cause"]
    for pid in fork["pid"], fork["child_pid"]:
        assert counts(result, "work", pid=pid) == {"work": 1, "work > leaf": 3}


def test_exec_leaves_no_frame_of_the_old_program(trace, find_python):
    result = trace("os.execv(sys.argv[1], [sys.argv[1], 'plain.py'])", find_python("2.7"))
    job.assert_traced(result)
    assert path(*named(result, "work")) == ["__main__.<module>", "work"]


def test_a_child_that_is_not_python(trace):
    result = trace("assert os.system('exec /bin/false') == 256; work()")
    job.assert_traced(result)
    assert ["/bin/false"] in [record["argv"] for record in result.of("exec")]
    assert len(result.of("exit", status=1)) == 1


def test_the_parent_sees_no_stop_and_no_extra_signal(trace):
    result = trace("""
        import signal

        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        for _ in range(5):
            if os.fork() == 0:
                os.execv(sys.executable, [sys.executable, "-S", "plain.py"])
            assert signal.sigwaitinfo(signal.valid_signals()).si_code == os.CLD_EXITED
            assert os.waitpid(-1, os.WUNTRACED | os.WCONTINUED)[1] == 0
        assert not signal.sigpending()
    """)
    job.assert_traced(result, times=5)


def test_a_daemon_that_outlives_its_parent(tracer, spawn, python, script):
    rest = """
        pause()
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                pause()
                work()
            os._exit(0)
        os.wait()
    """
    target = spawn(python, script(job.source(rest)))
    assert target.readline() == "paused"
    tracing = tracer.start("--json", "-p", target.pid)
    target.send()
    assert target.popen.wait() == 0
    target.send()
    job.assert_traced(tracing.wait())


def test_a_supervisor_stands_for_its_present_and_future_workers(tracer, spawn, python, script):
    script(job.source(), "new.py")
    script(job.source("pause(); work()"), "old.py")
    supervisor = spawn("sh", "-c", f"{python} old.py; {python} new.py; true")
    job.assert_traced(job.attach(tracer, supervisor), times=2)


def test_no_follow_leaves_children_out(tracer, spawn, python, script):
    target = spawn(python, script(job.source("pause()\nif os.fork():\n    os.wait()\nwork()")))
    result = job.attach(tracer, target, "--no-follow")
    assert [call.pid for call in named(result, "work")] == [target.pid]


def test_a_bystander_on_the_same_interpreter_is_not_shown(tracer, spawn, python, script):
    bystander = spawn(python, script(job.source("while True:\n    work()"), "bystander.py"))
    target = spawn(python, script(job.source("pause()\nif os.fork():\n    os.wait()\nwork()")))
    job.assert_traced(job.attach(tracer, target), times=2)
    assert bystander.running
