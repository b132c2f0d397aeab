"""What a tracer could leave behind, in a target or in the kernel."""

import contextlib
import json
import operator
import os
import re
import subprocess
from pathlib import Path


def changed_code(pid):
    """The kernel plants a breakpoint in a private copy of the page, so memory and file differ."""
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, mode, offset, *_, name = line.split(maxsplit=5)
            if "x" in mode and name.startswith("/"):
                start, end = (int(number, 16) for number in span.split("-"))
                with open(name, "rb") as file:
                    original = os.pread(file.fileno(), end - start, int(offset, 16))
                mapped = os.pread(memory.fileno(), len(original), start)
                if mapped != original:
                    yield name, original, mapped


def changed_files(pid):
    return [name for name, _, _ in changed_code(pid)]


def changed_bytes(pid, file):
    return sum(
        sum(map(operator.ne, original, mapped))
        for name, original, mapped in changed_code(pid)
        if name == os.path.realpath(file)
    )


def descriptors_of(pid):
    """What /proc says about each, as one text."""
    text = ""
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(OSError):
            text += path.read_text()
    return text


def objects_of(pid):
    """The BPF programs, maps and links that a process holds, as {("map", id), ...}."""
    found = re.findall(r"^(prog|map|link)_id:\s+(\d+)", descriptors_of(pid), re.M)
    return {(kind, int(number)) for kind, number in found}


def still_loaded(objects):
    def exists(kind, number):
        shown = ["bpftool", "--json", kind, "show", "id", str(number)]
        return "error" not in json.loads(subprocess.run(shown, capture_output=True).stdout)

    return next((found for found in sorted(objects) if exists(*found)), None)
