"""python3 -m harness.arm64 NAME...: puts arm64's libraries, interpreters and kernels in the cache.

Packages are only unpacked, so the machine needs no second architecture, and keeps its own.
"""

import os
import shutil
import subprocess
import sys

from . import debian, install, kernel
from .paths import CACHE, ROOT

# In an arm64 guest this is the cache.
DIRECTORY = CACHE / "arm64"
SUITE = "bookworm"
RELEASES = ("3.9", "3.12", "3.13", "3.14")
GUEST_PACKAGES = """
    bash busybox-static coreutils dash findutils grep mawk mount procps sed util-linux
    gcc libc6-dev python3-pytest python3-pytest-timeout
""".split()


def listed(*groups):
    rows = map(str.split, (ROOT / "tools/packages.txt").read_text().splitlines())
    return [name for group, *names in rows if group in groups for name in names]


def tree(destination, *packages):
    """A root directory. Its links are made relative, so that they hold outside a guest too."""

    def keep_versions(package):
        """dpkg-shlibdeps takes the tree for one package, and reads what its libraries offer."""
        (destination / "DEBIAN").mkdir(exist_ok=True)
        for name in ("symbols", "shlibs"):
            with open(destination / "DEBIAN" / name, "a") as file:
                command = ["dpkg-deb", "--info", package, name]
                subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=False)

    with debian.archive(SUITE, "arm64") as options:
        everything = debian.with_dependencies(*packages, options=options)
        debian.download(destination, *everything, options=options, each=keep_versions)
    for link in destination.rglob("*"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(destination / target.relative_to("/"), link.parent))


def guest(destination, *packages):
    """What the guest sees in place of this machine's files. Compiling is slow there."""
    tree(destination, *packages)
    for name in ("bin", "lib", "sbin"):
        subprocess.run(["cp", "-al", name, "usr"], cwd=destination, check=True)
        shutil.rmtree(destination / name)
    modules = destination.glob("usr/lib/python3*")
    subprocess.run([sys.executable, "-m", "compileall", "-qq", *modules], check=False)


def linux(destination, suite, metapackage):
    with debian.archive(suite, "arm64") as options:
        kernel.prepare(destination, metapackage, options)


def conda(destination, *packages):
    install.conda(destination, "--platform=linux-aarch64", "--no-pyc", *packages)


RECIPES = {
    "root": (tree, "python3", *(name for name in listed("build", "static") if "-dev" in name)),
    "guest": (guest, *GUEST_PACKAGES, *listed("run")),
    "linux-6.1": (linux, SUITE, "linux-image-arm64"),
    "linux-6.12-16k": (linux, "trixie", "linux-image-arm64-16k"),
    **{name: (conda, *install.release(name)[1:]) for name in RELEASES},
}

if __name__ == "__main__":
    install.CACHE, install.RECIPES = DIRECTORY, RECIPES
    DIRECTORY.mkdir(parents=True, exist_ok=True)
    for argument in sys.argv[1:]:
        install.install(argument)
