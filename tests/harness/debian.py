"""Unpacks packages of any Debian release into a directory, with no change to the system."""

import contextlib
import re
import subprocess
import tempfile
from pathlib import Path

APT = ("apt-get", "-qq", "-oAPT::Sandbox::User=root")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _mirror():
    """The mirror that this machine takes Debian's main archive from."""
    command = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = subprocess.check_output(command, text=True).split()
    return next((uri for uri in mirrors if uri.endswith("/debian/")), mirrors[0])


@contextlib.contextmanager
def archive(suite, architecture=None, kind="deb"):
    """apt's options for the release called `suite`, as on a machine with nothing installed."""
    with tempfile.TemporaryDirectory() as directory:
        state = Path(directory)
        (state / "lists/partial").mkdir(parents=True)
        source = f"{kind} [signed-by={KEYRING}] {_mirror()} {suite} main\n"
        (state / "sources.list").write_text(source)
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": state / "lists",
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": state,
            "Acquire::Languages": "none",
        }
        if architecture:
            settings["APT::Architecture"] = settings["APT::Architectures"] = architecture
        options = [f"-o{key}={value}" for key, value in settings.items()]
        subprocess.run([*APT, *options, "update"], check=True)
        yield options


def unpack(destination, suite, *packages):
    """Unpacks packages of the release called `suite`."""
    with archive(suite) as options:
        download(destination, *packages, options=options)


def with_dependencies(*packages, options):
    command = [*APT, *options, "install", "--simulate", "--no-install-recommends", *packages]
    return re.findall(r"^Inst (\S+)", subprocess.check_output(command, text=True), re.MULTILINE)


def download(destination, *packages, options=(), each=None):
    """Unpacks packages of this machine's release, unless apt's options say otherwise.

    `each` is called with the file of each.
    """
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([*APT, *options, "download", *packages], cwd=directory, check=True)
        for package in Path(directory).glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, destination], check=True)
            if each:
                each(package)
