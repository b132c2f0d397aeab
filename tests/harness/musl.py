"""Builds CPython for musl from Debian's source package."""

import os
import platform
import subprocess
import tempfile
from pathlib import Path

from . import debian

TARGET = f"{platform.machine()}-linux-musl"
LOADER = Path(f"/lib/ld-musl-{platform.machine()}.so.1")

# musl-gcc gives the host's multiarch name, and the build would take glibc's headers from there.
COMPILER = f"""#!/bin/sh
case $1 in *-print-multiarch) exec echo {TARGET} ;; esac
exec musl-gcc "$@"
"""
LIBFFI_OPTIONS = """
    --disable-shared --with-pic --disable-docs --disable-exec-static-tramp
    --disable-multi-os-directory
""".split()
PYTHON_OPTIONS = """
    --disable-test-modules --without-ensurepip --without-static-libpython --with-pkg-config=no
    OPT=-DNDEBUG CFLAGS=-O2
""".split()


def _install(package, work, apt_options, *settings):
    source = work / package
    source.mkdir()

    def run(*command):
        result = subprocess.run(command, cwd=source, capture_output=True, text=True)
        if result.returncode:
            raise OSError(f"{command[0]} failed for {package}: {result.stderr[-1000:]}")

    run(*debian.APT, *apt_options, "source", "--download-only", package)
    run("tar", "-xf", *source.glob("*.orig.tar.[gx]z"), "--strip-components=1")
    run("./configure", f"--build={TARGET}", f"CC={work}/cc", *settings)
    run("make", f"-j{os.cpu_count()}")
    run("make", "install")


def build(destination, suite, version, *options):
    """Stripped, and with no module that needs another library, but for ctypes."""
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        (work / "cc").write_text(COMPILER)
        (work / "cc").chmod(0o755)
        with debian.archive("bookworm", kind="deb-src") as apt_options:
            _install("libffi", work, apt_options, f"--prefix={work}", *LIBFFI_OPTIONS)
        paths = (
            f"--prefix={destination}",
            f"CPPFLAGS=-I{work}/include",
            # musl-gcc, unlike Alpine's compiler, does not ask for the index of the unwind tables.
            f"LDFLAGS=-s -L{work}/lib -Wl,--eh-frame-hdr,-rpath,{destination}/lib",
        )
        with debian.archive(suite, kind="deb-src") as apt_options:
            _install(f"python{version}", work, apt_options, *paths, *PYTHON_OPTIONS, *options)
    (destination / "bin/python").symlink_to(f"python{version}")
