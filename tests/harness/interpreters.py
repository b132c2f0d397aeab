"""The interpreters that tests run on, by name, and where each is found."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from .musl import LOADER as MUSL_LOADER
from .paths import CACHE
from .sandbox import make_private

RELEASES = ("2.7", *(f"3.{minor}" for minor in range(6, 16)), "3.13t", "3.14t")
EVERY = ("debian", "debian-dbg", "bullseye", *RELEASES)
PYTHON3 = tuple(name for name in EVERY if name != "2.7")
PATCHABLE = ("debian", "debian-dbg", *(f"3.{minor}" for minor in range(11, 16)))
TAIL_CALLING = ("sid-3.14", "sid-3.15")

# After a name, it has the `tracer` fixture give --patch to each capture.
PATCH = "+patch"

# By name, the interpreters that swap.py has put in the place of others.
STAND_INS = {}

PYENV = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
# Whichever there are. Unlike the others, these usually keep the interpreter in libpython.
FROM_PYENV = tuple(sorted(f"pyenv-{path.name}" for path in PYENV.glob("[23].*")))

_FIXED_PATHS = {
    "debian": Path("/usr/bin/python3"),
    "debian-dbg": Path("/usr/bin/python3.11-dbg"),
    "bullseye": CACHE / "bullseye/usr/bin/python3.9",
    **{name: PYENV / name.removeprefix("pyenv-") / "bin/python" for name in FROM_PYENV},
}
# What else of an installation may be probed. Those from sid bring a loader and a C library.
_PROBED = ("lib/libpython*.so*", "usr/bin/python3.*", "usr/lib/*/ld-*", "usr/lib/*/libc.so.*")


class Python(os.PathLike):
    """An interpreter. It stands for its own path in a command line."""

    def __init__(self, name, path):
        self.name = name
        self.path = path
        self.prefix = path.parents[1]
        # Debian 11's build is here for its USDT probes, which the tracer would pass over as dearer.
        self.options = ("--source", "usdt") if name == "bullseye" else ()

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    @functools.cached_property
    def version(self):
        """(major, minor)"""
        code = "import sys; print('%d %d' % sys.version_info[:2])"
        return tuple(map(int, subprocess.check_output([self, "-Sc", code]).split()))

    def program(self, name):
        """Another program of the same environment, such as gunicorn."""
        return self.path.with_name(name)


def _candidates(name):
    if name in _FIXED_PATHS:
        yield _FIXED_PATHS[name]
        return
    yield CACHE / name / "bin/python"
    yield from PYENV.glob(f"{name}.*[0-9]/bin/python")
    on_path = shutil.which(f"python{name}")
    if on_path and "shims" not in Path(on_path).parts:
        yield Path(on_path)


@functools.cache
def find(name):
    """The interpreter of that name, made safe to probe. Skips the test if there is none."""
    name = name.removesuffix(PATCH)
    name = STAND_INS.get(name, name)
    path = next(filter(Path.exists, _candidates(name)), None)
    if not path:
        pytest.skip(f"no Python '{name}' here; see docs/testing.md")
    prefix = path.resolve().parents[1]
    make_private(path, MUSL_LOADER, *(file for pattern in _PROBED for file in prefix.glob(pattern)))
    return Python(name, path)


def patched(*names, long=False):
    """For @on: these interpreters under --patch."""
    return [pytest.param(name + PATCH, marks=pytest.mark.long if long else ()) for name in names]


def on(*names, kernel=False, short=None):
    """Runs a test once for each of these interpreters, as its `python` fixture.

    `kernel` gives that mark to the run on Debian's alone, since a guest is slow.
    With `short`, the runs on all that it does not name are marked `long`.
    """

    def marked(name):
        param = pytest.param(name) if isinstance(name, str) else name
        (name,), marks = param.values, list(param.marks)
        if kernel and name == "debian":
            marks.append(pytest.mark.kernel)
        if short is not None and name not in short:
            marks.append(pytest.mark.long)
        return pytest.param(name, marks=marks)

    return pytest.mark.parametrize("python", [marked(name) for name in names], indirect=True)
