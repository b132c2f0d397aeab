"""Interpreters under other names, in other programs, and where their path does not lead."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import NEW_PID_NAMESPACE, job, on
from harness.calls import counts, named

PAUSED_JOB = job.source("pause(); work()")

EMBEDDING = """
    #include <Python.h>

    int main(int argc, char **argv)
    {
        Py_Initialize();
        return PyRun_SimpleString(argv[1]) || Py_FinalizeEx();
    }
"""

LOADING_LATER = r"""
    #include <dlfcn.h>
    #include <unistd.h>

    int main(int argc, char **argv)
    {
        char byte;
        void *python;

        if (write(1, "paused\n", 7) != 7 || read(0, &byte, 1) < 0)
            return 1;
        python = dlopen("libpython3.11.so.1.0", RTLD_NOW | RTLD_GLOBAL);
        ((void (*)(void))dlsym(python, "Py_Initialize"))();
        return ((int (*)(const char *))dlsym(python, "PyRun_SimpleString"))(argv[1]);
    }
"""


@pytest.fixture
def copy(python, tmp_path):
    """A copy of Debian's interpreter, under a name that does not give it away."""
    return Path(shutil.copy(python, tmp_path / "server"))


@pytest.mark.usefixtures("python")
def test_a_host_linked_to_libpython(tracer, spawn, compile_c):
    host = compile_c(EMBEDDING, "-I/usr/include/python3.11", "-lpython3.11")
    job.assert_traced(tracer.run("--json", "--", host, job.source()))
    job.assert_traced(job.attach(tracer, spawn(host, PAUSED_JOB)))


@pytest.mark.usefixtures("python")
def test_a_host_that_loads_libpython_later(tracer, compile_c):
    job.assert_traced(tracer.run("--json", "--", compile_c(LOADING_LATER), job.source()))


@on("libs")
def test_a_pyinstaller_bundle(tracer, spawn, python, script):
    bundler = [python, "-m", "PyInstaller", "--onefile", script(job.source(), "bundle.py")]
    spawn(*bundler, env={"PYINSTALLER_CONFIG_DIR": "config"}).wait(timeout=200)
    job.assert_traced(tracer.run("--json", "--", "dist/bundle"))


def test_a_rewritten_title(tracer, spawn, copy):
    rest = "open('/proc/self/comm', 'w').write('a) b (c'); pause(); work()"
    target = spawn("worker: idle", "-c", job.source(rest), executable=copy)
    job.assert_traced(job.attach(tracer, target))


@pytest.mark.parametrize("replacement", [None, "3.13"])
def test_an_interpreter_that_was_deleted_or_replaced(tracer, spawn, copy, find_python, replacement):
    target = spawn(copy, "-c", PAUSED_JOB)
    target.expect("paused")
    copy.unlink()
    if replacement:
        shutil.copy(find_python(replacement), copy)
    job.assert_traced(job.attach(tracer, target))


@pytest.mark.usefixtures("python")
def test_a_libpython_that_was_replaced(tracer, spawn, compile_c, tmp_path):
    library = Path(shutil.copy("/usr/lib/x86_64-linux-gnu/libpython3.11.so.1.0", tmp_path))
    host = compile_c(EMBEDDING, "-I/usr/include/python3.11", "-lpython3.11")
    target = spawn(host, PAUSED_JOB, env={"LD_LIBRARY_PATH": tmp_path})
    target.expect("paused")
    library.unlink()
    library.write_text("an upgrade")
    job.assert_traced(job.attach(tracer, target))


def test_an_interpreter_that_is_mapped_twice(tracer, spawn, python):
    rest = """
        import mmap

        file = open(sys.executable, "rb")
        again = mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC)
        pause()
        work()
    """
    job.assert_traced(job.attach(tracer, spawn(python, "-c", job.source(rest))))


@on("3.13")
def test_a_stripped_copy_of_an_lto_build(tracer, python, tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "stripped", python], check=True)
    command = ["./stripped", "-c", job.source()]
    job.assert_traced(tracer.run("--json", "--", *command, env={"PYTHONHOME": python.prefix}))


def container(python, root, filesystem):
    """A command prefix: new namespaces and a root in which /app/python exists only there."""
    setup = f"""
        set -e
        mount -t tmpfs root {root}
        cd {root}
        mkdir usr proc app image changes
        ln -s usr/lib usr/lib64 usr/bin .
        mount --rbind /usr usr
        mount -t proc proc proc
        cp {python} image/python
        {filesystem}
        exec chroot . "$@"
    """
    root.mkdir()
    return *NEW_PID_NAMESPACE, "sh", "-c", setup, "sh"


FILESYSTEMS = {
    "bind": "mount --bind image app",
    "overlay": "mount -t overlay -o lowerdir=image:changes overlay app",
}


@pytest.mark.parametrize("filesystem", ["bind", pytest.param("overlay", marks=pytest.mark.kernel)])
def test_a_container_seen_from_the_host(tracer, spawn, python, tmp_path, filesystem):
    prefix = container(python, tmp_path / "root", FILESYSTEMS[filesystem])
    target = spawn(*prefix, "/app/python", "-Sc", PAUSED_JOB)
    target.expect("paused")
    pid = int(Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())
    result = job.attach(tracer, target)
    job.assert_traced(result)
    assert [(call.pid, call.tid) for call in named(result, "work")] == [(pid, pid)]


def test_a_container_that_starts_under_the_tracer(tracer, python, tmp_path):
    prefix = container(python, tmp_path / "root", FILESYSTEMS["overlay"])
    job.assert_traced(tracer.run("--json", "--", *prefix, "/app/python", "-c", job.source()))


def test_a_user_namespace(tracer, spawn, python):
    target = spawn("unshare", "--user", "--map-root-user", "--mount", python, "-c", PAUSED_JOB)
    job.assert_traced(job.attach(tracer, target))


def test_the_tracer_inside_a_container(tracer, python, tmp_path):
    rest = "work(); open('pid', 'w').write(str(os.getpid()))"
    result = tracer.run("--json", "--", python, "-c", job.source(rest), prefix=NEW_PID_NAMESPACE)
    assert counts(result, "work", pid=int((tmp_path / "pid").read_text())) == counts(result, "work")
    job.assert_traced(result)
