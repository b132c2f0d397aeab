"""Settings of the whole machine, which only a guest of tests/guest may change."""

import contextlib
import os
from pathlib import Path


def require():
    assert os.environ.get("PYBPFTRACE_GUEST"), "this changes the machine; use `make test-kernels`"


@contextlib.contextmanager
def setting(path, value):
    require()
    before = Path(path).read_text()
    Path(path).write_text(str(value))
    try:
        yield
    finally:
        Path(path).write_text(before)
