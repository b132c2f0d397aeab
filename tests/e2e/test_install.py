"""`make install` into a staging directory. `make test-install` tries the rest of shipping."""

import re

from harness import PROGRAM, ROOT


def test_install_and_uninstall(spawn, tracer, tmp_path):
    def make(target):
        # The program under test is taken as it is; all else is made here.
        places = f"BUILD={tmp_path}/build", f"DESTDIR={tmp_path}/a root", "prefix=/opt"
        program = f"PROGRAM={PROGRAM}", f"--old-file={PROGRAM}"
        spawn("make", "-C", ROOT, target, *places, *program, env={"MAKEFLAGS": ""}).wait()
        return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}

    prefix = tmp_path / "a root/opt"
    listed = tracer.run("help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = set(re.findall(r"^  (\w+) ", listed, re.MULTILINE)) - {"help", "completion"}
    assert "export" in commands
    assert make("install") >= {
        "bin/pybpftrace",
        "share/bash-completion/completions/pybpftrace",
        "share/zsh/site-functions/_pybpftrace",
        "share/man/man1/pybpftrace.1",
        *(f"share/man/man1/pybpftrace-{command}.1" for command in commands),
    }
    assert spawn(prefix / "bin/pybpftrace", "--version").wait().stdout.startswith("pybpftrace ")
    assert make("uninstall") == set()
