"""Unpacks packages of any Debian release into a directory, with no change to the system."""

import subprocess
import tempfile
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _mirror():
    """The mirror that this machine takes Debian's main archive from."""
    command = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = subprocess.check_output(command, text=True).split()
    return next((uri for uri in mirrors if uri.endswith("/debian/")), mirrors[0])


def unpack(suite, packages, destination):
    with tempfile.TemporaryDirectory() as directory:
        state = Path(directory)
        (state / "lists/partial").mkdir(parents=True)
        (state / "sources.list").write_text(f"deb [signed-by={KEYRING}] {_mirror()} {suite} main\n")
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": state / "lists",
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": state,
            "Acquire::Languages": "none",
            "APT::Sandbox::User": "root",
        }
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "download", *packages], cwd=state, check=True)
        for package in state.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, destination], check=True)
