"""What a tracer could leave behind, in a target or in the kernel."""

import array
import contextlib
import itertools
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


def changed_segments(pid):
    """The files whose code differs. --patch leaves its first stubs in the padding behind that."""
    return sorted(
        {
            name
            for name, original, mapped in changed_code(pid)
            if not original.endswith(
                bytes(len(original) - len(os.path.commonprefix([original, mapped])))
            )
        }
    )


def areas_of(pid):
    """The addresses of the executable pages that belong to no file."""
    maps = Path(f"/proc/{pid}/maps").read_text()
    return [int(start, 16) for start in re.findall(r"^(\w+)-\w+ r-xp 0+ 00:00 0 $", maps, re.M)]


def code_pointers(pid):
    """The long rows of pointers to code in the interpreter's data: its dispatch table is one."""
    maps = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
    spans = [(*(int(n, 16) for n in span.split("-")), mode, rest) for span, mode, *rest in maps]
    code = {
        page
        for start, end, mode, _ in spans
        if "x" in mode
        for page in range(start >> 12, end >> 12)
    }
    found = []
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for start, end, mode, rest in spans:
            if mode in ("r--p", "rw-p") and "python" in rest[-1] and "site-" not in rest[-1]:
                words = array.array("Q", os.pread(memory.fileno(), end - start, start))
                rows = itertools.groupby(words, lambda word: word >> 12 in code)
                found += [row for fits, each in rows if fits and len(row := list(each)) >= 256]
    return found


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


def map_entries(pid):
    """In all the hash maps that a process holds."""

    def entries(number):
        show = ["bpftool", "--json", "map", "show", "id", number]
        if json.loads(subprocess.check_output(show))["type"] != "hash":
            return 0
        return len(json.loads(subprocess.check_output([*show[:3], "dump", *show[4:]])))

    return sum(entries(str(number)) for kind, number in objects_of(pid) if kind == "map")


def still_loaded(objects):
    def exists(kind, number):
        shown = ["bpftool", "--json", kind, "show", "id", str(number)]
        return "error" not in json.loads(subprocess.run(shown, capture_output=True).stdout)

    return next((found for found in sorted(objects) if exists(*found)), None)
