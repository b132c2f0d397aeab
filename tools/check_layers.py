"""check_layers.py FILE...: checks that every #include respects the layers and makes no circle,
that no folder is crowded, and that only the arch folders know an architecture."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# What can be read in one sitting. A source file and its header are one module.
MAX_MODULES = 25

# What each folder of user/ may include besides itself and base. "include" is the top-level one.
MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "arch": set(),
    "elf": {"arch"},
    "proc": set(),
    "model": set(),
    "python": {"arch", "elf", "proc", "include"},
    "native": {"arch", "elf", "model"},
    "kernel": {"arch", "proc", "include"},
    "store": {"model"},
    "view": {"model"},
    "export": {"model"},
    "tui": {"model", "view"},
    "http": set(),
    "agent": {"model", "export", "http"},
}
MAY_USE["attach"] = {"arch", "kernel", "proc", "python", "model", "include"}
MAY_USE["decode"] = {"arch", "kernel", "proc", "python", "native", "model", "include"}
MAY_USE["sources"] = {"attach", "decode", *MAY_USE["decode"]}
MAY_USE["capture"] = {"sources", *MAY_USE["sources"]}
MAY_USE["cmd"] = {*MAY_USE, "include"}

# A histogram's buckets and the evidence for net times mean the same wherever they are made or read.
# So do the area of --patch, and the paths and conditions of values.
FOR_ALL = {"latency.h", "evidence.h", "stub_area.h", "logic.h", "value_plan.h"}

# The folders of bpf/, each of which may include those before it.
BPF_LAYERS = ["arch", "core", "calls", "sources"]

# The only folders that may include a library's headers.
SOLE_USERS: dict[str, set[str]] = {
    r"libelf\.h|gelf\.h": {"elf"},
    r"capstone.*|asm/.*": {"arch"},
    r"elfutils/.*|(libiberty/)?demangle\.h|libiberty.*": {"native"},
    r"bpf/.*|.*\.skel\.h": {"kernel"},
    r"zstd.*": {"store"},
    r"zlib\.h": {"view", "export", "native"},
    r"(ncursesw/)?(n?curses|term|panel)\.h": {"tui"},
    r"jansson\.h": {"attach"},
    r"curl/.*|microhttpd\.h": {"http"},
    r"getopt\.h": {"cmd"},
}

# The names, registers and instructions of each, which belong in its folder.
ARCHITECTURES = {
    "x86_64": r"(?<!isa__)x86|amd64|"
    r"(?<![a-z0-9])(r[a-d]x|r[sd]i|r[bsi]p|e[a-d]x|endbr64|int3)(?![a-z0-9])",
    "aarch64": r"(?<!isa__)aarch64|arm64",
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def is_in(folder: str, header: str) -> bool:
    return ".." not in header and (ROOT / folder / header).is_file()


def user_fault(layer: str, header: str, quoted: bool) -> str | None:
    for pattern, users in SOLE_USERS.items():
        if re.fullmatch(pattern, header):
            return None if layer in users else f"only {' and '.join(sorted(users))} may include it"
    if not quoted or header in FOR_ALL:
        return None
    if is_in("include", header):
        used = "include"
    elif is_in("user", header):
        used = header.split("/")[0]
    else:
        return 'write it as "layer/file.h"'
    if used in {layer, "base", *MAY_USE.get(layer, ())}:
        return None
    return f"{layer} may not use {used}"


def fault(path: Path, header: str, quoted: bool) -> str | None:
    top = path.parts[0]
    if path.match("user/python/plan/*") and header.startswith("python/live/"):
        return "plan may not use live"
    if top == "user":
        return user_fault(path.parts[1], header, quoted)
    if top == "include" and quoted and not is_in("include", header):
        return "include/ stands alone"
    if top == "bpf" and not header.startswith("bpf/"):
        if not any(is_in(place, header) for place in (str(path.parent), top, "include", "vmlinux")):
            return "BPF code uses only bpf/, include/, vmlinux/ and libbpf's headers"
        layer, used = path.parts[1], header.split("/")[0]
        if layer in BPF_LAYERS and used in BPF_LAYERS[BPF_LAYERS.index(layer) + 1 :]:
            return f"{layer} may not use {used}"
    return None


def includes(path: Path) -> Iterator[tuple[int, str, bool]]:
    for number, line in enumerate((ROOT / path).read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            yield number, match[2], match[1] == '"'


def faults(path: Path) -> Iterator[str]:
    for number, header, quoted in includes(path):
        if reason := fault(path, header, quoted):
            yield f"{path}:{number}: {header}: {reason}"
    for name, pattern in ARCHITECTURES.items():
        if path.parts[0] == "user" and path.parts[1:3] != ("arch", name):
            for number, line in enumerate((ROOT / path).read_text().splitlines(), 1):
                if match := re.search(pattern, line, re.I):
                    yield f"{path}:{number}: {match[0]}: only user/arch/{name} may know it"


def circles(top: str) -> Iterator[str]:
    modules: TopologicalSorter[str] = TopologicalSorter()
    for path in (ROOT / top).rglob("*.[ch]"):
        module = str(path.relative_to(ROOT / top)).split(".")[0]
        used = {header.split(".")[0] for _, header, quoted in includes(path) if quoted}
        modules.add(module, *used - {module})
    try:
        modules.prepare()
    except CycleError as error:
        yield f"{top}: a circle of modules: {' uses '.join(reversed(error.args[1]))}"


def crowds(top: str) -> Iterator[str]:
    modules = {(path.parent, path.name.split(".")[0]) for path in (ROOT / top).rglob("*.[ch]")}
    for folder, count in Counter(folder for folder, _ in modules).items():
        if count > MAX_MODULES:
            yield f"{folder.relative_to(ROOT)}: {count} modules, over the limit of {MAX_MODULES}"


if __name__ == "__main__":
    found = [text for name in sys.argv[1:] for text in faults(Path(name))]
    found += [text for top in ("bpf", "user") for text in (*circles(top), *crowds(top))]
    sys.exit("\n".join(found) or None)
