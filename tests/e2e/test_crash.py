"""Crash reports: the signal, the address and one stack of Python and native frames."""

import os
import signal
from pathlib import Path

import pytest
from harness import WORKLOADS, on
from harness.cgroup import memory_cgroup
from harness.dumps import on_modern

FAULTS = r"""
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <stdio.h>
#define FUNCTION __attribute__((noinline, optimize("no-optimize-sibling-calls")))
static sigjmp_buf recovery;
static void recover(int number) { siglongjmp(recovery, 1); }
FUNCTION int segv(void) { return *(volatile int *)0x1234; }
FUNCTION int bus(void) {
    return *(volatile char *)mmap(0, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
}
FUNCTION int ill(void) { asm volatile("ud2"); return 0; }
FUNCTION int fpe(void) { volatile int one = 1, zero = 0; return one / zero; }
FUNCTION int abrt(void) { abort(); }
FUNCTION int wild(void) { int (*volatile nowhere)(void) = 0; return nowhere(); }
FUNCTION int overflow(void) { volatile char pad[64]; pad[0] = 0; return overflow() + pad[0]; }
FUNCTION int call_back(int (*callback)(void)) { return callback(); }
FUNCTION int survive(void) {
    signal(SIGSEGV, recover);
    if (!sigsetjmp(recovery, 1))
        segv();
    signal(SIGSEGV, SIG_DFL);
    return 0;
}
"""

PRELUDE = "import ctypes, os, sys\nlib = ctypes.CDLL('./libfaults.so')\n"


@pytest.fixture
def program(compile_c, script):
    compile_c(FAULTS, "-O2", "-shared", "-fPIC", name="libfaults.so")
    return lambda text: script(PRELUDE + text)


@pytest.fixture
def crash_py(compile_c, tmp_path):
    compile_c(WORKLOADS / "crashlib.c", "-O2", "-shared", "-fPIC", name="libcrash.so")
    copy = tmp_path / "crash.py"
    copy.write_text((WORKLOADS / "crash.py").read_text())
    return copy


def names(record):
    return [frame["function"] for frame in record["stack"] if frame["kind"] != "kernel"]


def crash_of(tracer, *command, by=signal.SIGSEGV, options=()):
    result = tracer.run("crash", "--json", *options, "--", *command, status=128 + by)
    (crash,) = result.of("crash")
    assert crash["signal"] == by
    return crash


TRUTH = [
    "__main__.<module>",
    "main",
    "handle",
    "decode",
    "lib_entry",
    "parse_record",
    "read_header",
]


@on("2.7", "3.9", "debian", "3.12", "3.14", "3.14t")
def test_one_stack_of_python_and_native_frames(tracer, python, crash_py):
    crash = crash_of(tracer, python, crash_py)
    assert names(crash) == TRUTH
    assert [frame["kind"] for frame in crash["stack"]] == 4 * ["python"] + 3 * ["native"]
    assert crash["address"] == 0


@pytest.mark.kernel
@pytest.mark.sanitize
def test_running_process_whose_interpreter_crashes(tracer, python, spawn, script):
    text = "import ctypes\ndef peek(): ctypes.string_at(8, 8)\nprint(flush=True); input(); peek()"
    target = spawn(python, script(text))
    target.readline()
    running = tracer.start("crash", "--json", "-p", target.pid)
    target.send()
    (crash,) = running.wait().of("crash")
    assert names(crash)[:3] == ["__main__.<module>", "peek", "ctypes.string_at"]
    assert crash["stack"][-1]["kind"] == "native"
    assert crash["address"] == 8


@pytest.mark.parametrize("function", ["bus", "ill", "fpe", "abrt"])
def test_every_fatal_signal(tracer, python, program, function):
    by = signal.Signals["SIG" + function.upper()]
    crash = crash_of(tracer, python, program(f"lib.{function}()"), by=by)
    assert names(crash)[:2] == ["__main__.<module>", function]


@on("2.7", "debian", "3.14")
def test_alternating_frames_in_a_thread(tracer, python, program):
    text = """
import threading
def inner(): return lib.segv()
def middle(): return inner()
def outer(): lib.call_back(ctypes.CFUNCTYPE(ctypes.c_int)(middle))
threading.Thread(target=outer).start()
"""
    crash = crash_of(tracer, python, program(text))
    assert names(crash)[-5:] == ["outer", "call_back", "middle", "inner", "segv"]
    assert crash["stack"][0]["kind"] == "python"
    assert crash["tid"] != crash["pid"]


def test_faulthandler_does_not_move_the_crash(tracer, python, program):
    crash = crash_of(tracer, python, "-X", "faulthandler", program("lib.segv()"))
    assert (names(crash), crash["address"]) == (["__main__.<module>", "segv"], 0x1234)


def test_survived_signal_is_no_crash(tracer, python, program):
    result = tracer.run("crash", "--", python, program("lib.survive()"))
    assert not result.stdout
    assert "no Python process crashed" in result.stderr

    crash = crash_of(tracer, python, program("lib.survive(); os.kill(os.getpid(), 11)"))
    assert "segv" not in names(crash)
    assert crash["address"] == 0


def test_call_through_a_null_pointer(tracer, python, program):
    crash = crash_of(tracer, python, program("lib.wild()"))
    assert names(crash) == ["__main__.<module>", "wild", "<unknown code>"]


@pytest.mark.parametrize("flags", [(), ("-X", "faulthandler")])
def test_stack_overflow_in_c(tracer, python, program, flags):
    stack = names(crash_of(tracer, python, *flags, program("def deep(): lib.overflow()\ndeep()")))
    assert stack[:3] == ["__main__.<module>", "deep", "<stack cut>"]
    assert set(stack[3:]) == {"overflow"}


def crash_once_library_is_held(tracer, target):
    """The names in the stack of a target that waits for a line, and then crashes at once."""

    def holds_library():
        descriptors = Path(f"/proc/{running.pid}/fd").iterdir()
        return any("libfaults.so" in os.path.realpath(fd) for fd in descriptors)

    target.readline()
    running = tracer.start("crash", "--json", "-p", target.pid)
    running.wait_for(holds_library)
    target.send()
    (crash,) = running.wait().of("crash")
    return names(crash)


def test_library_deleted_before_a_forked_child_crashes(tracer, python, program, spawn):
    text = "print(flush=True); input(); os.unlink('libfaults.so'); os.fork() or lib.segv()"
    target = spawn(python, program(text))
    assert crash_once_library_is_held(tracer, target) == ["__main__.<module>", "segv"]


def test_library_in_another_mount_namespace(tracer, python, program, spawn):
    inside = "mkdir box && mount -t tmpfs box box && cp libfaults.so box && cd box"
    command = ["unshare", "--mount", "sh", "-c", f'{inside} && exec "$@"', "sh", python]
    target = spawn(*command, program("print(flush=True); input(); lib.segv()"))
    assert crash_once_library_is_held(tracer, target) == ["__main__.<module>", "segv"]


def test_exact_modes_add_the_last_calls(tracer, python, crash_py):
    crash = crash_of(tracer, python, crash_py, options=["--exact"])
    assert [call["function"] for call in crash["last_calls"]][-6:] == 3 * ["handle", "decode"]

    recorded = tracer.run("record", "--", python, crash_py, status=128 + signal.SIGSEGV)
    assert "SIGSEGV at address 0x0" in recorded.stderr
    assert "Last calls" in recorded.stderr
    (crash_py.parent / "libcrash.so").unlink()
    (replayed,) = tracer.run("replay", "--json").of("crash")
    assert names(replayed) == TRUTH


@pytest.fixture
def small_cgroup():
    """The file that a process writes itself to, to get 64 MiB and no swap."""
    with memory_cgroup() as group:
        first_version = (group / "memory.limit_in_bytes").exists()
        (group / ("memory.limit_in_bytes" if first_version else "memory.max")).write_text("64M")
        swap = group / ("memory.swappiness" if first_version else "memory.swap.max")
        if swap.exists():
            swap.write_text("0")
        yield group / "cgroup.procs"


def test_oom_kill(tracer, python, script, small_cgroup):
    text = f"open('{small_cgroup}', 'w').write('0')\ndef hoard(): b'x' * (256 << 20)\nhoard()"
    crash = crash_of(tracer, python, script(text), by=signal.SIGKILL)
    assert crash["out_of_memory"]
    assert names(crash)[:2] == ["__main__.<module>", "hoard"]

    killed = script("import os; os.kill(os.getpid(), 9)")
    assert not tracer.run("crash", "--", python, killed, status=128 + signal.SIGKILL).stdout


def test_all_threads_of_a_process_killed_for_memory(tracer, python, script, small_cgroup):
    text = f"""
        import threading
        def wait(): threading.Event().wait()
        threading.Thread(target=wait).start()
        open('{small_cgroup}', 'w').write('0')
        b'x' * (256 << 20)
    """
    options = "--json", "--all-threads", "--", python, script(text)
    result = tracer.run("crash", *options, status=128 + signal.SIGKILL)
    assert [crash["out_of_memory"] for crash in result.of("crash")] == [True]
    assert len({line["tid"] for line in result.of("crash", "thread") if line["stack"]}) == 2


CROWD = """
import threading, time
def wait(): never.wait()
def spin():
    while True: pass
never = threading.Event()
for function in [wait] * 200 + [spin]:
    threading.Thread(target=function, name=function.__name__).start()
print(flush=True); input()
threading.Thread(target=lambda: lib.segv()).start()
threading.Event().wait()
"""


def crash_in_a_crowd(tracer, target, *options):
    target.readline()
    running = tracer.start("crash", "--all-threads", *options, "-p", target.pid)
    target.send()
    return running.wait()


@pytest.mark.sanitize
@on_modern("debian", "3.14t")
def test_all_threads(tracer, python, spawn, program):
    target = spawn(python, program(CROWD))
    result = crash_in_a_crowd(tracer, target, "--json")
    (crash,), threads = result.of("crash"), result.of("thread")
    assert len({crash["tid"], *(thread["tid"] for thread in threads)}) == 203 == len(threads) + 1
    own = [f["function"] for t in threads for f in t["stack"] if f["file"] == target.argv[-1]]
    assert sorted(own) == ["__main__.<module>", "spin", *["wait"] * 200]
    assert all(t["stack"][-1]["kind"] == "native" for t in threads)


@pytest.mark.kernel
def test_all_threads_with_one_stack_are_shown_once(tracer, python, spawn, program):
    target = spawn(python, program(CROWD.replace("200", "9")))
    text = crash_in_a_crowd(tracer, target).stdout
    assert "crash: SIGSEGV" in text.splitlines()[0]
    assert text.count("\n  wait (") == text.count(" and 6 more:\n") == 1


def test_all_threads_says_nothing_of_a_process_that_only_exits(tracer, python, program):
    text = "import threading\nthreading.Thread(target=lib.pause).start()\nos._exit(11)"
    assert not tracer.run("crash", "--all-threads", "--", python, program(text), status=11).stdout
