"""What is particular to musl. `make test-musl` runs these, and many others, on its builds."""

import pytest
from harness import job
from harness.dumps import dump_until

pytestmark = pytest.mark.musl

# Three threads wait for the GIL, which the main one keeps, and one for a condition variable of C's.
WAITERS = """
    import ctypes, os, sys, threading
    sys.setswitchinterval(100)  # so the waiters sleep, and dump finds them all at once
    libc, keeping_the_gil = ctypes.CDLL(None), ctypes.PyDLL(None)
    condition, mutex = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64)
    pipe, started = os.pipe(), threading.Semaphore(0)
    os.read(0, 1)

    def at_condition():
        libc.pthread_mutex_lock(mutex)
        started.release()
        libc.pthread_cond_wait(condition, mutex)

    def at_gil():
        os.read(pipe[0], 1)

    def hold():
        keeping_the_gil.write(pipe[1], b"xxx", 3)
        keeping_the_gil.write(1, b"holding\\n", 8)
        keeping_the_gil.read(0, ctypes.create_string_buffer(1), 1)
        libc.sched_yield()  # lets go of it

    threads = [threading.Thread(target=f) for f in (at_condition, at_gil, at_gil, at_gil)]
    threads[0].start()
    started.acquire()
    libc.pthread_mutex_lock(mutex)
    libc.pthread_mutex_unlock(mutex)
    for thread in threads[1:]:
        thread.start()
    hold()
    libc.pthread_cond_signal(condition)
    for thread in threads:
        thread.join()
"""


def wait_for_waiters(tracer, target):
    """Returns the ids of the threads that wait for the GIL."""

    def behind_holder(result):
        waits = {thread["tid"]: thread["waits_for"] or {} for thread in result.of("thread")}
        return {
            tid
            for tid, wait in waits.items()
            if (wait.get("kind"), wait.get("holder_tid")) == ("gil", target.pid)
        }

    assert target.readline() == "holding"
    return behind_holder(dump_until(tracer, target, lambda found: len(behind_holder(found)) == 3))


def test_waiters_for_the_gil_are_told_from_those_for_another_condition(
    tracer, spawn, python, script
):
    target = spawn(python, script(WAITERS))
    tracing = tracer.start("--json", "--no-calls", "-e", "gil", "-p", target.pid)
    target.send()
    waiters = wait_for_waiters(tracer, target)
    target.send()
    result = tracing.wait()
    waits = result.of("gil_wait", holder_tid=target.pid)
    assert {w["tid"] for w in waits if w["holder_stack"][-1]["function"] == "hold"} & waiters
    assert {wait["tid"] for wait in result.of("gil_wait")} >= waiters
    waiting = result.of("sched_out", reason="gil")
    assert {event["tid"] for event in waiting} >= waiters
    assert [e for e in result.of("sched_out", reason="lock") if e["tid"] not in waiters]


def test_a_program_for_glibc_starts_one_for_musl(tracer, find_python, python, script):
    parent = script(job.source("work(); os.execv(sys.argv[1], sys.argv[1:])"), "parent.py")
    command = find_python("3.12"), parent, python, script(job.source())
    job.assert_traced(tracer.run("--json", "--", *command), times=2)


def test_a_process_that_was_attached_to_starts_threads_and_children(tracer, spawn, python, script):
    rest = """
        import subprocess, threading
        pause()
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        if os.fork() == 0:
            work()
            os._exit(0)
        os.wait()
        subprocess.check_call([sys.executable, "plain.py"])
        os.execv(sys.executable, [sys.executable, "plain.py"])
    """
    script(job.source(), "plain.py")
    job.assert_traced(job.attach(tracer, spawn(python, script(job.source(rest)))), times=4)


def test_new_processes_are_found_in_a_cgroup(cgroup, tracer, spawn, python, script):
    tracing = tracer.start("--json", "--cgroup", cgroup)
    enter = f'echo $$ > {cgroup}/cgroup.procs && exec "$@"'
    spawn("sh", "-c", enter, "sh", python, script(job.source())).wait()
    job.assert_traced(tracing.stop())
