"""--builtins and --native: functions that are not written in Python, in the same tree."""

import collections
import json

import pytest
from harness import EVERY, on
from harness.calls import assert_complete, calls, counts, named, path
from harness.paths import ROOT
from harness.sandbox import make_private

LIBRARY = """
#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>
#define FUNCTION __attribute__((noipa))

static jmp_buf back;
static volatile int sink;

FUNCTION void lib_leaf(void) { sink++; }
FUNCTION void lib_nap(void) { usleep(50000); sink++; }
FUNCTION void lib_deep(int n) { if (n) lib_deep(n - 1); sink++; }
FUNCTION void lib_back(void (*callback)(void)) { callback(); lib_leaf(); sink++; }
FUNCTION void lib_jump(void) { longjmp(back, 1); }
FUNCTION void lib_catch(void) { if (!setjmp(back)) lib_jump(); sink++; }

static void *run(void *callback) { lib_back(callback); return 0; }

void in_a_thread(void *callback) {
    pthread_t thread;
    pthread_create(&thread, 0, run, callback);
    pthread_join(thread, 0);
}
"""

PRELUDE = """
import ctypes, os
lib = ctypes.CDLL("./libdemo.so")
@ctypes.CFUNCTYPE(None)
def callback(): lib.lib_leaf()
"""


@pytest.fixture
def run(tracer, python, script):
    def trace(source, *options):
        result = tracer.run("--json", "--no-sched", *options, "--", python, script(source))
        assert_complete(result)
        return result

    return trace


@pytest.fixture
def native(run, compile_c):
    compile_c(LIBRARY, "-shared", "-fPIC", "-pthread", name="libdemo.so")
    return lambda source, *options: run(PRELUDE + source, "--native", "libdemo:lib_*", *options)


@on("libs")
def test_builtins_have_their_python_names(run):
    result = run(
        """
        import os, time, numpy
        class Stack(list): pass
        def main():
            print(end="")
            os.wait() if os.fork() else os._exit(0)
            time.sleep(0.05)
            numpy.arange(6).reshape(2, 3)
            push = Stack().append
            push(1)
            dict.fromkeys("ab")
            sorted([1], key=lambda item: abs(item))
            try:
                sum(1)
            except TypeError:
                pass
        main()
        """,
        *("--builtins", "-F", "main"),
    )
    parent = named(result, "main")[0].pid
    seen = [name for name in counts(result, "main", pid=parent) if "print >" not in name]
    assert seen == [
        "main",
        *(
            f"main > {name}"
            for name in ("builtins.print", "posix.fork", "posix.wait", "time.sleep")
        ),
        *(f"main > {name}" for name in ("numpy.arange", "ndarray.reshape", "list.append")),
        "main > dict.fromkeys",
        "main > builtins.sorted",
        "main > builtins.sorted > main.<locals>.<lambda>",
        "main > builtins.sorted > main.<locals>.<lambda> > builtins.abs",
        "main > builtins.sum",
    ]
    (sleep,) = named(result, "time.sleep")
    assert sleep.kind == "builtin" and sleep.duration_ns >= 50e6
    assert (sleep.how, named(result, "builtins.sum")[0].how) == ("return", "exception")
    assert path(*named(result, "posix._exit")) == ["main", "posix._exit"]


COUNTING = """
import collections, json, sys
sys.path.insert(0, {oracle!r})
import library
seen = collections.Counter()
def observe(frame, event, function):
    if event == "c_call":
        seen[function.__name__] += 1
def region():
    library.main()
    for _ in range(99):
        sorted(*[[]], **dict(key=id)), divmod(*(1, 2)), dir(*[1]), "".join(*[[]])
library.main()
if sys.argv[1:]:
    sys.setprofile(observe)
region()
sys.setprofile(None)
json.dump(seen, open("seen.json", "w"))
"""

# From 3.11 the specialised opcodes do the work of these themselves.
INLINED = {"len", "isinstance", "append"}


@on(*(name for name in EVERY if name != "debian-dbg"), short=("2.7", "3.9", "debian", "3.14"))
def test_no_builtin_that_setprofile_sees_is_missed(tracer, spawn, python, script, tmp_path):
    program = script(COUNTING.format(oracle=str(ROOT / "tests/oracle")))
    env = {"PYTHONHASHSEED": 0, "PYTHONDONTWRITEBYTECODE": 1}
    result = tracer.run(
        "report", "--json", "--builtins", "-F", "region", "--", python, program, env=env
    )
    traced = collections.Counter()
    for row in result.of("row", file=""):
        traced[row["function"].rpartition(".")[2]] += row["calls"]
    spawn(python, program, "profile", env=env).wait()
    expected = collections.Counter(json.loads((tmp_path / "seen.json").read_text()))
    missed = expected - traced
    assert len(expected) > 30
    for name in {"setprofile", *(INLINED if python.version >= (3, 11) else ())}:
        del missed[name]
    assert not missed
    # What C code calls is traced too, and setprofile does not see that.
    assert all(traced[name] == expected[name] for name in ("sorted", "setdefault", "issubclass"))


@on("debian-dbg")
def test_a_debug_build_says_that_it_shows_no_builtins(run):
    assert "the builtins of Python 3.11.2d cannot be traced" in run("", "--builtins").stderr


@on("2.7", "3.7", "bullseye", "3.10", "debian", "3.13", "3.15", short=("3.7", "debian", "3.15"))
def test_every_builtin_is_seen_to_end(run):
    source = (
        f"import sys\nsys.path.insert(0, '{ROOT}/tests/oracle')\nimport library\nlibrary.main()"
    )
    result = run(source, "--builtins", "-F", "library.main")
    assert {call.how for call in calls(result) if call.kind == "builtin"} <= {"return", "exception"}


def test_a_definition_that_is_reused_gets_its_new_name(run, compile_c):
    source = """
        #include <Python.h>
        static PyObject *nothing(PyObject *self, PyObject *unused) { Py_RETURN_NONE; }
        PyObject *make(const char *name) {
            static char room[32];
            static PyMethodDef definition = { room, nothing, METH_NOARGS };
            strcpy(room, name);
            return PyCFunction_New(&definition, NULL);
        }
    """
    compile_c(source, "-shared", "-fPIC", "-I/usr/include/python3.11", name="libmake.so")
    result = run(
        """
        import ctypes
        make = ctypes.PyDLL("./libmake.so").make
        make.restype = ctypes.py_object
        def main():
            for name in b"first", b"second":
                make(name)()
        main()
        """,
        *("--builtins", "-F", "main"),
    )
    assert list(counts(result, "main")) == ["main", "main > first", "main > second"]


@on("libs")
def test_a_greenlet_switch_is_a_call_that_lasts(run):
    result = run(
        """
        from greenlet import getcurrent, greenlet
        def worker():
            getcurrent().parent.switch()
        def main():
            other = greenlet(worker)
            other.switch()
            other.switch()
        main()
        """,
        "--builtins",
    )
    switches = named(result, "greenlet.switch")
    assert [(call.parent.function, call.how) for call in switches] == [
        ("main", "return"),
        ("worker", "return"),
        ("main", "return"),
    ]


def test_sqlite_nests_under_its_python_caller(run):
    make_private("/usr/lib/x86_64-linux-gnu/libsqlite3.so.0")
    source = """
        def query():
            import sqlite3
            sqlite3.connect(":memory:").execute("select 1").fetchall()
        query()
    """
    steps = named(run(source, "--native", "libsqlite3:sqlite3_step"), "sqlite3_step")
    assert [(call.kind, call.parent.function) for call in steps] == 2 * [("native", "query")]


@pytest.mark.sanitize
@on("2.7", "3.9", "debian", "3.14t")
def test_native_calls_nest_with_python_calls(native):
    result = native("def main(): lib.lib_back(callback); lib.lib_deep(2); lib.lib_nap()\nmain()")
    seen = {name: n for name, n in counts(result, "main").items() if "ctypes" not in name}
    assert seen == {
        "main": 1,
        "main > lib_back": 1,
        "main > lib_back > callback": 1,
        "main > lib_back > callback > lib_leaf": 1,
        "main > lib_back > lib_leaf": 1,
        "main > lib_deep": 1,
        "main > lib_deep > lib_deep": 1,
        "main > lib_deep > lib_deep > lib_deep": 1,
        "main > lib_nap": 1,
    }
    assert named(result, "lib_nap")[0].duration_ns >= 50e6
    assert {call.how for call in calls(result) if call.kind == "native"} == {"return"}


def test_a_call_that_is_jumped_out_of_has_no_invented_end(native):
    result = native("lib.lib_catch(); lib.lib_leaf()")
    assert [(c.function, c.depth, c.how) for c in calls(result) if c.kind == "native"] == [
        ("lib_catch", 1, "return"),
        ("lib_jump", 2, "unknown"),
        ("lib_leaf", 1, "return"),
    ]


def test_a_thread_that_python_did_not_start(native):
    result = native("lib.in_a_thread(callback)")
    assert [path(call) for call in named(result, "lib_leaf")] == [
        ["lib_back", "callback", "lib_leaf"],
        ["lib_back", "lib_leaf"],
    ]
    assert named(result, "lib_back")[0].how == "return"


def test_a_forked_child(native):
    result = native("os.wait() if os.fork() else lib.lib_deep(9)")
    assert len(named(result, "lib_deep")) == 10


def test_cpp_names_are_demangled(run, compile_c, script):
    source = """
        namespace geo { [[gnu::noipa]] int area(int x) { return x * x; } }
        extern "C" int go() { return geo::area(3) + 1; }
    """
    compile_c(script(source, "geo.cc"), "-shared", "-fPIC", name="libgeo.so")
    result = run("import ctypes; ctypes.CDLL('./libgeo.so').go()", "--native", "libgeo:geo::*")
    assert len(named(result, "geo::area")) == 1


def test_a_pattern_that_matches_nothing_is_reported(native):
    assert "--native libdemo:nothing matched no" in native("", "--native", "libdemo:nothing").stderr
