"""What differs on arm64. `make test-arm64` runs these, and the tests in in_guest.txt."""

import signal
from pathlib import Path

import pytest
from e2e.test_watch import EXACT, HANDLER, watch  # noqa: F401

pytestmark = pytest.mark.long

SIGNED = """
    #define FUNCTION __attribute__((noinline, optimize("no-optimize-sibling-calls")))
    FUNCTION int leaf(volatile int *p) { return *p; }
    FUNCTION int middle(long p) { return leaf((int *)p) + 1; }
    FUNCTION int outer(long p) { return middle(p) + 1; }
    FUNCTION int wild(long p) { return ((int (*)(void))p)() + 1; }
"""


@pytest.mark.parametrize(
    ("call", "frames"),
    [("outer(0x1234)", ["outer", "middle", "leaf"]), ("wild(0x1234)", ["wild", "<unknown code>"])],
)
def test_signed_return_addresses_are_unwound(tracer, python, compile_c, call, frames):
    assert "paca" in Path("/proc/cpuinfo").read_text()
    flags = "-shared", "-fPIC", "-fomit-frame-pointer", "-mbranch-protection=pac-ret+leaf"
    source = f"import ctypes; ctypes.CDLL('{compile_c(SIGNED, *flags)}').{call}"
    result = tracer.run("crash", "--json", "--", python, "-c", source, status=128 + signal.SIGSEGV)
    (crash,) = result.of("crash")
    stack = [frame["function"] for frame in crash["stack"] if frame["kind"] != "kernel"]
    assert (stack, crash["address"]) == (["__main__.<module>", *frames], 0x1234)


def test_watch_uses_probes_and_says_so(watch):  # noqa: F811
    result = watch(HANDLER, "-F", "handle", "--args", "--max-overhead", "0")
    assert EXACT in result.stderr and "watchpoints cannot be used" in result.stderr
    (row,) = result.of("row")
    assert (row["function"], row["calls"]) == ("handle", 200)
    assert {"n": 7, "name": "caf7"} in [slow["args"] for slow in result.of("slow_call")]


def test_patch_is_refused_by_name(tracer, python):
    result = tracer.run("--patch", "--", python, "-c", "print('ran')", status=125)
    assert "--patch is not available on arm64" in result.stderr and not result.stdout


def test_a_file_for_x86_is_planned(tracer):
    """The guest has no debug build of its own, so it sees the host's."""
    (plan,) = tracer.run("doctor", "--json", "/usr/bin/python3.11-dbg").records
    assert (plan["architecture"], plan["method"]) == ("x86-64", "opcodes")
