"""--native-stacks: native and kernel frames among the Python frames of any event."""

import re
import subprocess

import pytest
from harness import on

LIBRARY = r"""
#include <time.h>
#define FUNCTION __attribute__((noinline, optimize("no-optimize-sibling-calls")))
static FUNCTION void hidden_spin(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
        for (volatile int i = 0; i < 100000; i++);
}
FUNCTION void spin(void) { hidden_spin(); }
FUNCTION void nap(void) { nanosleep(&(struct timespec){ .tv_nsec = 50000000 }, 0); }
FUNCTION void call_back(void (*callback)(void)) { callback(); }
FUNCTION void mangled(void) asm("_ZN6engine6Solver3runEv");
FUNCTION void mangled(void) { spin(); }
"""

PROGRAM = """
import ctypes, sys
lib = ctypes.CDLL('./libwork.so')
def leaf(): getattr(lib, sys.argv[1])()
def steps(): yield leaf()
def middle(): list(steps())
def outer(): lib.call_back(ctypes.CFUNCTYPE(None)(middle))
outer()
"""

CALLERS = ["__main__.<module>", "outer", "call_back", "middle", "steps", "leaf"]


@pytest.fixture
def library(compile_c):
    return compile_c(LIBRARY, "-O2", "-g", "-shared", "-fPIC", name="libwork.so")


@pytest.fixture
def stacks(tracer, python, script, library):
    """The stacks of the events of a run in which `function` is under way, as lists of names."""

    def run(function, *options, of="sample", under=None):
        command = [python, script(PROGRAM), function]
        result = tracer.run("--json", "--native-stacks", *options, "--", *command)
        found = [[frame["function"] for frame in event["stack"]] for event in result.of(of)]
        found = [stack for stack in found if (under or function) in stack]
        assert found
        return found

    return run


def callees_of_spin(stacks):
    found = stacks("spin", "--sample=500")
    return {name for stack in found for name in stack[stack.index("spin") + 1 :][:1]}


@on("2.7", "3.6", "3.10", "debian", "3.11", "3.12", "3.13t", "3.15")
def test_samples_keep_both_kinds_of_frame_in_order(stacks):
    for stack in stacks("spin", "--sample=500", under="hidden_spin"):
        assert stack[:8] == [*CALLERS, "spin", "hidden_spin"]


@pytest.mark.kernel
@pytest.mark.sanitize
def test_a_wait_has_kernel_frames(stacks):
    # An emulated guest reads its kernel's symbols for seconds, while stacks keep coming.
    for stack in stacks("nap", "--sample", "--idle", "--buffer-size=128M", under="do_nanosleep"):
        assert stack[:7] == [*CALLERS, "nap"]
        assert stack[-1] == "__schedule"


def test_names_are_demangled(stacks):
    for stack in stacks("_ZN6engine6Solver3runEv", "--sample=500", under="spin"):
        assert stack[6:8] == ["engine::Solver::run", "spin"]


def test_function_without_a_symbol(stacks, library):
    table = subprocess.check_output(["nm", library], text=True)
    address = re.search(r"0*(\w+) t hidden_spin", table)[1]
    subprocess.check_call(["strip", library])
    assert callees_of_spin(stacks) == {f"libwork.so+0x{address}"}


@pytest.mark.parametrize("flag", ["--build-id", "--build-id=none"])
def test_separate_debug_file_counts_only_if_it_matches(stacks, compile_c, tmp_path, flag):
    def split(text):
        built = compile_c(text, "-O2", "-shared", "-fPIC", f"-Wl,{flag}", name="libwork.so")
        subprocess.check_call(["objcopy", "--only-keep-debug", built, debug])
        subprocess.check_call(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", built])

    debug = tmp_path / "libwork.debug"
    split(LIBRARY.replace("hidden_spin", "former_spin"))
    outdated = debug.read_bytes()
    split(LIBRARY)
    assert callees_of_spin(stacks) == {"hidden_spin"}
    debug.write_bytes(outdated)
    assert {name.partition("+")[0] for name in callees_of_spin(stacks)} == {"libwork.so"}
