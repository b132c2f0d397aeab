"""Takes from a Debian kernel package what tests/guest boots: vmlinuz and a few modules."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import debian

MODULES = ("virtio_pci", "virtio_console", "9pnet_virtio", "9p", "overlay")


def prepare(destination, metapackage, options=()):
    depends = subprocess.check_output(["apt-cache", *options, "depends", metapackage], text=True)
    release = re.search(r"Depends: linux-image-(\S+)", depends)[1]
    (destination / "modules").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as root:
        debian.download(root, f"linux-image-{release}", options=options)
        shutil.copy(f"{root}/boot/vmlinuz-{release}", destination / "vmlinuz")
        if not Path(root, "lib").exists():
            Path(root, "lib").symlink_to("usr/lib")
        subprocess.run(["/sbin/depmod", "-b", root, release], check=True)
        modprobe = ["/sbin/modprobe", "-d", root, "-S", release, "--show-depends", "-a", *MODULES]
        needed = re.findall(r"insmod (\S+)", subprocess.check_output(modprobe, text=True))
        # The names sort in the order of loading.
        for index, module in enumerate(dict.fromkeys(needed)):
            shutil.copy(module, destination / f"modules/{index:02}-{Path(module).name}")
    if compressed := list(destination.glob("modules/*.xz")):
        subprocess.run(["unxz", *compressed], check=True)
