"""ps, and with it finding the interpreter of a process."""

import shutil
import subprocess

import pytest
from harness import EVERY, on

WAIT = (
    "import sys, platform; print(platform.python_version()); sys.stdout.flush(); sys.stdin.read()"
)


def describe(tracer, target):
    (process,) = tracer.run("ps", "--json", "-p", target.pid).of("process")
    return process


@on(*EVERY)
def test_version_build_and_method(tracer, spawn, python):
    target = spawn(python, "-c", WAIT)
    version = target.readline()
    process = describe(tracer, target)
    assert process["pid"] == target.pid
    assert process["version"].startswith(version)
    assert process["executable"] == str(python.path.resolve())
    assert ("free-threaded" in process["build"]) == python.name.endswith("t")
    assert ("debug" in process["build"]) == python.name.endswith("dbg")
    assert process["method"] in ("usdt", "eval-loop", "opcodes")


@on("3.13", "3.14", "3.15")
def test_the_jit_is_a_reason(tracer, spawn, python):
    # Without the variable in sight, only the interpreter's own state can tell.
    hide = (
        "import ctypes; getenv = ctypes.CDLL(None).getenv; getenv.restype = ctypes.c_void_p;"
        "ctypes.memset(getenv(b'PYTHON_JIT'), ord('0'), 1);"
    )
    target = spawn(python, "-c", hide + WAIT, env={"PYTHON_JIT": 1})
    target.readline()
    process = describe(tracer, target)
    assert "method" not in process
    assert "JIT" in process["reason"]


@on("3.14t")
def test_asking_for_a_jit_that_is_not_built_in(tracer, spawn, python):
    target = spawn(python, "-c", WAIT, env={"PYTHON_JIT": 1})
    target.readline()
    assert describe(tracer, target)["method"] == "opcodes"


def test_a_supervisor_stands_for_its_workers(tracer, spawn, python):
    shell = spawn("sh", "-c", 'exec 3<&0; "$0" -c "$1" <&3 & "$0" -c "$1" <&3 & wait', python, WAIT)
    shell.wait_for(lambda: shell.stdout.count("\n") == 2)
    workers = tracer.run("ps", "--json", "-p", shell.pid).of("process")
    assert [worker["method"] for worker in workers] == ["opcodes"] * 2

    rows = [line.split() for line in tracer.run("ps").stdout.splitlines()]
    for worker in workers:
        assert [str(worker["pid"]), worker["version"], "static", "opcodes"] in [r[:4] for r in rows]

    (alone,) = tracer.run("ps", "--json", "--no-follow", "-p", shell.pid).of("process")
    assert alone["reason"] == "it does not run CPython"


def test_a_renamed_and_deleted_interpreter(tracer, spawn, python, tmp_path):
    copy = shutil.copy(python, tmp_path / "server")
    target = spawn(copy, "-c", WAIT)
    version = target.readline()
    copy.unlink()
    assert describe(tracer, target)["version"] == version


HOST = r"""
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);

    /* Mapped again, lower down, where nothing runs it. */
    mmap((void *)0x10000000, 4 << 20, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(argv[1], 0), 0);
    ((void (*)(void))dlsym(library, "Py_Initialize"))();
    return ((int (*)(const char *))dlsym(library, "PyRun_SimpleString"))(argv[2]);
}
"""


@pytest.mark.sanitize
@on("3.13")
def test_a_host_that_loads_libpython_under_another_name(tracer, spawn, python, compile_c, tmp_path):
    library = shutil.copy(python.prefix / "lib/libpython3.13.so", tmp_path / "libplugin.so")
    env = {"PYTHONHOME": python.prefix, "LD_LIBRARY_PATH": python.prefix / "lib"}
    target = spawn(compile_c(HOST), library, WAIT, env=env)
    version = target.readline()
    process = describe(tracer, target)
    assert (process["version"], process["build"]) == (version, "shared")
    (thread,) = tracer.run("dump", "--json", "-p", target.pid).of("thread")
    assert thread["stack"][0]["function"] == "__main__.<module>"


def test_an_unknown_version_is_named(tracer, spawn, python, tmp_path):
    image = python.path.read_bytes()
    code = "import sys; print(sys.hexversion)"
    known = int(subprocess.check_output([python, "-c", code]))
    future = known & 0xFF00FFFF | 99 << 16
    copy = tmp_path / "python3.99"
    copy.write_bytes(image.replace(known.to_bytes(8, "little"), future.to_bytes(8, "little")))
    copy.chmod(0o755)
    target = spawn(copy, "-c", WAIT)
    target.readline()
    assert "3.99" in describe(tracer, target)["reason"]


def test_without_permission(tracer, spawn, python):
    target = spawn(python, "-c", WAIT, user=65534, cwd="/")
    target.readline()
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    (process,) = tracer.run("ps", "--json", "-p", target.pid, prefix=powerless).of("process")
    assert "permission" in process["reason"].lower()
    assert "no permission to examine" in tracer.run("ps", prefix=powerless).stderr
