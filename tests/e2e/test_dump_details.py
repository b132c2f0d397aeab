"""dump --locals and --native-stacks."""

import pytest
from harness import on
from harness.dumps import dump_until, first_lines, names, on_modern


@pytest.mark.sanitize
@on_modern("3.8", "debian", "3.14t")
def test_locals_are_shown_one_level_deep(tracer, spawn, script, python):
    plain = [[], [1, "a"], (), (1,), (None, 2.5), {}, {"k": b"v", 2: True}, {7}]
    source = f"""
        import collections
        class Order:
            def __init__(self):
                self.id, self.rows = 7, [1]
        class Point:
            __slots__ = "x", "unset"
        def outer(free):
            def call(argument, shared):
                {", ".join(f"v{index}" for index in range(len(plain)))} = {plain!r}
                order, point, kind, gone = Order(), Point(), Order, 0
                point.x = 1
                long, nested, empty = list(range(100)), [[1], order], set()
                line = collections.deque(range(100))
                line.rotate(-25)
                del gone
                (lambda: (shared, free, print(flush=True), input()))()
            call("a", 5)
        outer(6)
    """
    target = spawn(python, script(source))
    target.readline()
    (thread,) = tracer.run("dump", "--json", "--locals", "-p", target.pid).of("thread")
    assert thread["stack"][0]["locals"] == {}
    assert thread["stack"][2]["locals"] == {
        **{f"v{index}": repr(value) for index, value in enumerate(plain)},
        "argument": "'a'",
        "shared": "5",
        "free": "6",
        "order": "<Order id=7, rows=<list>>",
        "point": "<Point x=1>",
        "kind": "<type>",
        "long": repr(list(range(12)))[:-1] + ", ... 88 more]",
        "nested": "[<list>, <Order>]",
        "empty": "set()",
        "line": f"collections.deque({repr(list(range(25, 37)))[:-1]}, ... 88 more])",
    }
    assert (
        "\n        point = <Point x=1>\n" in tracer.run("dump", "--locals", "-p", target.pid).stdout
    )


LIBRARY = """
    #include <string.h>
    #include <unistd.h>
    #define APART __attribute__((noinline))
    volatile int turns;
    APART void litter(int depth) { if (depth) litter(depth - 1); turns++; }
    APART void block(void) { volatile char a[512]; write(1, "\\n", 1); pause(); turns += *a; }
    APART void spin(void) { write(1, "\\n", 1); for (;;) turns++; }
    APART void query(int spins) { litter(20); spins ? spin() : block(); turns++; }
    void call_back(void (*function)(void)) { function(); turns++; }
"""
CALLER = """
    import ctypes, sys
    library = ctypes.CDLL(sys.argv[1])
    def fetch():
        library.query(int(sys.argv[2]))
    def callback():
        fetch()
    def main():
        library.call_back(ctypes.CFUNCTYPE(None)(callback))
    main()
"""


@pytest.mark.sanitize
@pytest.mark.parametrize("flag", ["-O0", "-O2"])
@pytest.mark.parametrize("stuck_in", ["block", "spin"])
@on_modern("debian", "3.14")
def test_a_call_stuck_inside_a_c_library(tracer, spawn, script, python, compile_c, stuck_in, flag):
    library = compile_c(LIBRARY, "-shared", "-fPIC", "-w", flag, name="libdb.so")
    target = spawn(python, script(CALLER), library, int(stuck_in == "spin"))
    target.readline()

    def is_stuck(result):
        (thread,) = result.of("thread")
        if stuck_in == "spin":
            return names(thread["stack"])[-1] == "spin"
        return (thread["waits_for"] or {}).get("kind") == "signal"

    (thread,) = dump_until(tracer, target, is_stuck, "--native-stacks").of("thread")
    user = [frame for frame in thread["stack"] if frame["kind"] != "kernel"]
    expected = ["<module>", "main", "call_back", "callback", "fetch", "query", stuck_in]
    assert names(user)[:7] == expected
    if stuck_in == "block":
        assert ["pause" in name for name in names(user)[7:]] == [True]
        assert any("sys_pause" in name for name in names(thread["stack"][len(user) :]))
    _, cause, place, _ = first_lines(tracer, target, "--native-stacks")
    assert f"is inside {stuck_in} ({library})" in cause
    assert place.startswith("    in fetch (")


@on("debian", "3.13")
def test_native_frames_of_a_bare_call_and_of_a_thread_without_python(tracer, spawn, python):
    source = """if True:
        import ctypes
        libc = ctypes.CDLL(None)
        libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.sleep, 9999)
        print(flush=True)
        libc.pause()
    """
    target = spawn(python, "-c", source)
    target.readline()

    def both_wait(result):
        return [(t["waits_for"] or {}).get("kind") for t in result.of("thread")] == [
            "signal",
            "sleep",
        ]

    main, other = dump_until(tracer, target, both_wait, "--native-stacks").of("thread")
    assert names(main["stack"])[0] == "<module>" and "pause" in names(main["stack"])[1]
    assert any("nanosleep" in f["function"] for f in other["stack"] if f["kind"] == "native")
