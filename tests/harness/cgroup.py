"""A memory cgroup of a test's own, in either version."""

import contextlib
import os
import re
from pathlib import Path

import pytest

from .process import wait_until


@contextlib.contextmanager
def memory_cgroup():
    """Gives its directory. In the first version it lies inside the caller's, with its limits."""
    root = Path("/sys/fs/cgroup")
    first_version = re.search(r":memory:/(.*)", Path("/proc/self/cgroup").read_text())
    parent = root / "memory" / first_version[1] if first_version else root
    group = parent / f"pybpftrace-{os.urandom(4).hex()}"
    try:
        if not first_version:
            (root / "cgroup.subtree_control").write_text("+memory")
        group.mkdir()
    except OSError as error:
        pytest.skip(f"cannot make a cgroup: {error}")
    try:
        yield group
    finally:
        wait_until(lambda: not (group / "cgroup.procs").read_text(), "an empty cgroup")
        group.rmdir()


def peak_of(group):
    (file,) = (*group.glob("memory.peak"), *group.glob("memory.max_usage_in_bytes"))
    return int(file.read_text())
