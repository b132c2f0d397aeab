#!/usr/bin/env python3
"""Writes the tables of struct layouts and opcodes from each CPython's own headers.

usage: generate.py PYTHON... > user/python/plan/layouts.inc
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).parent
NR_OPCODES = 256
COLUMNS = 100

Members = dict[str, str]


@dataclass(order=True)
class Python:
    """An installed interpreter, as ask.py describes it."""

    version: list[int]
    free_threaded: bool
    include: str
    defines: list[str]
    opcode_units: list[int]

    def since(self, minor: int) -> bool:
        return self.version >= [3, minor]

    @property
    def series(self) -> str:
        return f"{self.version[0]}_{self.version[1]}"


@dataclass
class Build:
    """One configuration of a release, and what probe.c printed for it."""

    python: Python
    trace_refs: bool
    members: Members
    published: Members

    @property
    def name(self) -> str:
        threading = "t" if self.python.free_threaded else ""
        return self.python.series + threading + ("_trace_refs" if self.trace_refs else "")


def ask(executable: str) -> Python:
    return Python(**json.loads(subprocess.check_output([executable, HERE / "ask.py"])))


def free_threaded_twin(python: Python) -> Python:
    """One set of headers serves both builds. This one has no JIT."""
    measured = [define for define in python.defines if not define.startswith("-D_Py_")]
    return replace(python, free_threaded=True, defines=[*measured, "-DPy_GIL_DISABLED=1"])


def with_twins(pythons: list[Python]) -> list[Python]:
    """Adds the free-threaded builds that are not installed."""
    installed = {python.series for python in pythons if python.free_threaded}
    lacking = (python for python in pythons if python.since(13) and python.series not in installed)
    return [*pythons, *map(free_threaded_twin, lacking)]


def probe(python: Python, trace_refs: bool) -> Build:
    flags = ["-w", f"-I{python.include}", f"-I{python.include}/internal"]
    flags += python.defines + (["-DPy_TRACE_REFS"] if trace_refs else [])
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "probe"
        compiler = os.environ.get("CC", "cc").split()
        subprocess.check_call(
            [*compiler, "-std=gnu11", "-O1", *flags, HERE / "probe.c", "-o", program]
        )
        lines = subprocess.check_output([program], text=True).splitlines()
    found: dict[str, Members] = {"set": {}, "published": {}}
    for kind, member, value in map(str.split, lines):
        found[kind][member] = value
    return Build(python, trace_refs, found["set"], found["published"])


def opcodes(python: Python) -> dict[int, str]:
    header = Path(python.include) / ("opcode_ids.h" if python.since(13) else "opcode.h")
    defines = re.findall(r"^#define +([A-Z][A-Z_0-9]*) +(\d+)$", header.read_text(), re.MULTILINE)
    not_opcodes = re.compile(r"HAVE_ARGUMENT|(MIN|MAX)_\w+_OPCODE|NB_\w+|ENABLE_SPECIALIZATION")
    names: dict[int, str] = {}
    for name, number in defines:
        if int(number) < NR_OPCODES and not not_opcodes.fullmatch(name):
            if names.setdefault(int(number), name) != name:
                sys.exit(f"{header}: {name} and {names[int(number)]} are both {number}")
    return names


def changes(old: Members, new: Members) -> Members:
    return {
        member: new.get(member, "ABSENT")
        for member in sorted(old.keys() | new.keys())
        if old.get(member) != new.get(member)
    }


def array(declaration: str, items: Iterable[str]) -> Iterator[str]:
    yield f"static const {declaration} = {{"
    line = ""
    for item in items:
        if 8 + len(line) + len(item) + 1 > COLUMNS:
            yield "\t" + line.rstrip()
            line = ""
        line += item + ", "
    yield "\t" + line.rstrip()
    yield "};\n"


def settings(name: str, members: Members) -> Iterator[str]:
    items = [f"SET({member}, {value})" for member, value in members.items()]
    return array(f"struct setting {name}[]", [*items, "END"])


def define_build(build: Build, earlier: list[Build]) -> Iterator[str]:
    """A build is written as its difference from the earlier one that is most like it."""
    python = build.python
    base = min(earlier, key=lambda b: len(changes(b.members, build.members)), default=None)
    yield f"/* From the headers of {'.'.join(map(str, python.version))}. */"
    yield from settings(
        f"changes_{build.name}", changes(base.members if base else {}, build.members)
    )

    fields = [f".major = {python.version[0]}", f".minor = {python.version[1]}"]
    fields += [".free_threaded = true"] * python.free_threaded
    fields += [".trace_refs = true"] * build.trace_refs
    fields += [f".base = &build_{base.name}"] if base else []
    fields += [f".changes = changes_{build.name}"]
    first_of_series = all(other.python.series != python.series for other in earlier)
    if build.published:
        fields += [f".published = published_{python.series}"]
        if first_of_series:
            yield from settings(f"published_{python.series}", build.published)
    if python.since(11):
        fields += [f".opcodes = opcodes_{python.series}", f".units = units_{python.series}"]
        if first_of_series:
            names = (f'[{number}] = "{name}"' for number, name in sorted(opcodes(python).items()))
            yield from array(f"char *const opcodes_{python.series}[NR_OPCODES]", names)
            yield from array(f"u8 units_{python.series}[NR_OPCODES]", map(str, python.opcode_units))
    yield from array(f"struct build build_{build.name}", fields)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    builds: list[Build] = []
    pythons = with_twins([ask(executable) for executable in sys.argv[1:]])
    for python in sorted(pythons, key=lambda p: (p.version[:2], p.free_threaded)):
        builds.append(probe(python, trace_refs=False))
        if not python.since(13):
            builds.append(probe(python, trace_refs=True))

    print("/* SPDX-License-Identifier: MIT */")
    print("/* Written by tools/layouts/generate.py; do not edit. See docs/interpreters.md. */\n")
    for index, build in enumerate(builds):
        print(*define_build(build, builds[:index]), sep="\n")
    listing = array("struct build *const builds[]", (f"&build_{build.name}" for build in builds))
    print("\n".join(listing).rstrip())


if __name__ == "__main__":
    main()
