"""The namespaces that tests run in. The script tests/sandbox says why."""

import os
import subprocess

import pytest

from .paths import ROOT

SCRIPT = ROOT / "tests/sandbox"

# A prefix for a command that must not see the test runner, which is a Python process too.
NEW_PID_NAMESPACE = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc")


def inside():
    return "PYBPFTRACE_SANDBOX" in os.environ


def make_private(*files):
    """Replaces files by copies, so that a probe on one traps no process outside the sandbox."""
    if not inside():
        pytest.skip("tracing needs root")
    subprocess.run([SCRIPT, "--private", *files], check=True)
