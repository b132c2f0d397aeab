"""A process that is not a target has no breakpoint in its interpreter, whatever the targets do."""

import os
import signal
from pathlib import Path

import pytest
from harness import NEW_PID_NAMESPACE, job, wait_until
from harness.calls import counts
from harness.leftovers import changed_bytes, changed_files, descriptors_of, objects_of

LINKS = [
    pytest.param((), marks=pytest.mark.kernel, id="best"),
    pytest.param(("--link", "perf"), id="perf"),
]

# Each calls work() once, with a pause just before, and as soon as it can.
SITUATIONS = {
    "fork": "os.wait() if os.fork() else (pause(), work())",
    "crowd": f"""
        def start(source):
            return os.posix_spawn(sys.executable, ["python", "-Sc", source], os.environ)

        for pid in [start(source) for source in ("", "", {job.source("pause(); work()")!r})]:
            os.waitpid(pid, 0)
    """,
    "main thread": """
        import ctypes, threading

        def survive():
            pause()
            work()
            os._exit(0)

        def hand_over():
            while "Z" not in open("/proc/self/stat").read().split():
                os.sched_yield()
            pause()
            threading.Thread(target=survive).start()

        pause()
        threading.Thread(target=hand_over).start()
        ctypes.CDLL(None).pthread_exit(None)
    """,
}


def is_probed(pid, python):
    return os.path.realpath(python) in changed_files(pid)


@pytest.fixture
def bystander(spawn, python):
    process = spawn(python, "-Sc", job.source("pause()"))
    assert process.readline() == "paused"
    return process


def watch_until_paused(target, bystander, python):
    def paused():
        answer = "paused" in target.stdout
        assert not is_probed(bystander.pid, python)
        return answer

    target.wait_for(paused, "the pause")


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("situation", ["fork", "crowd"])
def test_beside_a_launched_command(tracer, bystander, python, situation, link):
    tracing = tracer.start("--json", *link, "--", python, "-Sc", job.source(SITUATIONS[situation]))
    watch_until_paused(tracing, bystander, python)
    assert counts(tracing.wait(), "work") == {"work": 1, "work > leaf": 3}


def test_beside_every_kind_of_probe(tracer, bystander, python):
    options = "-e", "all", "--builtins", "--native", "python3:PyList_New", "-o", "/dev/null"
    tracing = tracer.start(*options, "--", python, "-Sc", job.source(SITUATIONS["fork"]))
    watch_until_paused(tracing, bystander, python)
    tracing.wait()


@pytest.mark.parametrize("situation", ["fork", "crowd"])
def test_outside_the_cgroup(cgroup, tracer, spawn, bystander, python, situation):
    tracing = tracer.start("--json", "--cgroup", cgroup)
    enter = f'echo $$ > {cgroup}/cgroup.procs; exec "$@"'
    target = spawn("sh", "-c", enter, "sh", python, "-Sc", job.source(SITUATIONS[situation]))
    watch_until_paused(target, bystander, python)
    target.wait()
    job.assert_traced(tracing.stop())


def test_outside_the_namespace_of_all(tracer, spawn, bystander, python):
    tracing = tracer.start("--json", "-a", prefix=NEW_PID_NAMESPACE)
    (pid,) = children_of(tracing.pid)
    enter = "nsenter", "--pid", "--target", pid
    target = spawn(*enter, python, "-Sc", job.source(SITUATIONS["fork"]))
    watch_until_paused(target, bystander, python)
    target.wait()
    os.kill(pid, signal.SIGINT)
    job.assert_traced(tracing.wait())


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def threads_of(pid):
    return [int(name) for name in os.listdir(f"/proc/{pid}/task") if int(name) != pid]


@pytest.mark.parametrize("link", LINKS)
def test_beside_a_process_whose_threads_exit_in_turn(tracer, spawn, bystander, python, link):
    target = spawn(python, "-Sc", job.source(SITUATIONS["main thread"]))
    assert target.readline() == "paused"
    tracing = tracer.start("--json", *link, "-p", target.pid)
    for _ in range(2):
        before = objects_of(tracing.pid)
        target.send()
        assert target.readline() == "paused"
        wait_until(lambda old=before: old - objects_of(tracing.pid), "the probes to move")
        (thread,) = threads_of(target.pid)
        assert is_probed(thread, python) and not is_probed(bystander.pid, python)
    target.wait()
    assert counts(tracing.wait(), "work") == {"work": 1, "work > leaf": 3}


@pytest.mark.parametrize("link", LINKS)
def test_a_child_that_is_not_followed(tracer, spawn, python, link):
    """It is born with its parent's breakpoints. Those of perf uprobes go as it meets them."""
    rest = "pause(); os.wait() if os.fork() else (pause(), work())"
    target = spawn(python, "-Sc", job.source(rest))
    assert target.readline() == "paused"
    tracing = tracer.start("--json", "--no-follow", *link, "-p", target.pid)
    target.send()
    assert target.readline() == "paused"
    (child,) = children_of(target.pid)
    multi = "uprobe_multi" in descriptors_of(tracing.pid)
    limit = 1 if multi else changed_bytes(target.pid, python)
    wait_until(lambda: changed_bytes(child, python) < limit, "the child's breakpoints to go")
    assert is_probed(target.pid, python)
    target.wait()
    assert not counts(tracing.wait(), "work")
