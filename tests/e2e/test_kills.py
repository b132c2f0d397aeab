"""Whenever the tracer dies, the target runs on, and nothing stays in it or in the kernel."""

import random
import signal
import time
from pathlib import Path

import pytest
from harness import job, wait_until
from harness.leftovers import changed_files, objects_of, still_loaded

# Calls, threads, forks and execs until its input ends. Each result is checked, each round counted.
CHURN = """
    import select, subprocess, threading

    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    def one_round():
        results = []
        thread = threading.Thread(target=lambda: results.append(fib(12)))
        thread.start()
        thread.join()
        if not os.fork():
            os._exit(fib(10))
        results.append(os.waitstatus_to_exitcode(os.wait()[1]))
        results.append(subprocess.call([sys.executable, "-ISc", "raise SystemExit(7)"]))
        assert results == [144, 55, 7], results

    print(os.getpid(), flush=True)
    while not select.select([0], [], [], 0)[0]:
        one_round()
    one_round()
    os.read(0, 1)
    pause()
    sys.exit(3)
"""

MODES = [
    ["trace", "-o", "/dev/null"],
    ["trace", "-o", "/dev/null", "--link", "perf"],
    ["record", "-e", "all", "--builtins"],
    ["report"],
    ["report", "--sample=999", "--idle", "--native-stacks"],
    ["watch", "-F", "one_round", "-o", "/dev/null"],
    ["mem"],
    ["report", "--max-overhead", "10"],
]


def kill(tracing):
    """Returns once all that the tracer had loaded is gone."""
    tracing.send_signal(signal.SIGSTOP)
    objects = objects_of(tracing.pid)
    tracing.stop(signal.SIGKILL, status=-signal.SIGKILL)
    wait_until(lambda: not still_loaded(objects), "the BPF objects to go")
    return objects


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(8, 200))]
)
def test_a_kill_at_a_random_moment(tracer, spawn, python, script, seed):
    target = spawn(python, script(job.source(CHURN)))
    target.readline()
    tracing = tracer.spawn(*MODES[seed % len(MODES)], "-p", target.pid)
    # Half of the kills fall into the first tenth of a second or two, when it loads and attaches.
    time.sleep(0.7 * random.Random(seed).random() ** 2)
    kill(tracing)
    target.send()
    assert target.readline() == "paused"
    assert not changed_files(target.pid)
    assert target.wait(status=3).stderr == ""


@pytest.mark.parametrize(
    "start", ["os.fork() or os._exit(5)", "os.posix_spawn('/bin/sh', ['sh', '-c', 'exit 5'], {})"]
)
def test_a_kill_while_a_new_process_is_held(tracer, spawn, python, script, start):
    source = f"pause(); {start}; print(os.wait()[1] >> 8, flush=True); pause()"
    target = spawn(python, script(job.source(source)))
    assert target.readline() == "paused"
    tracing = tracer.start("-p", target.pid)
    tracing.send_signal(signal.SIGSTOP)
    wait_until(lambda: all(state == "T" for state, _ in threads_of(tracing.pid)))
    before = kernel_ticks(target.pid)
    target.send()
    # A held process spins in the kernel.
    wait_until(lambda: kernel_ticks(target.pid) > before + 5 or "5" in target.stdout, "the hold")
    assert kill(tracing)
    assert (target.readline(), target.readline()) == ("5", "paused")
    assert not changed_files(target.pid)
    target.wait()


def threads_of(pid):
    """The state of each, and its time in the kernel."""
    for path in Path(f"/proc/{pid}/task").glob("*/stat"):
        fields = path.read_text().rpartition(")")[2].split()
        yield fields[0], int(fields[12])


def kernel_ticks(pid):
    family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return sum(ticks for member in family for _, ticks in threads_of(member))


def test_a_launched_command_outlives_the_tracer(tracer, python, script):
    tracing = tracer.start("-o", "/dev/null", "--", python, script(job.source(CHURN)))
    pid = int(tracing.readline())
    objects = objects_of(tracing.pid)
    tracing.send_signal(signal.SIGKILL)
    wait_until(lambda: not still_loaded(objects), "the BPF objects to go")
    tracing.send()
    wait_until(lambda: tracing.stdout.endswith("paused\n"), "the command")
    assert not changed_files(pid) and "Traceback" not in tracing.stderr
