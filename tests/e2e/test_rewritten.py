"""Builds whose sections are not named as the linker left them, and a JIT that comes on late."""

import re
import shutil
import subprocess

import pytest
from harness import on
from harness.calls import counts

STEPS = """
import gc
def step(n): return n + 1
def refuse(): raise KeyError
for n in range(5000): step(n)
try: refuse()
except KeyError: gc.collect()
import colorsys
"""

# Ends when the interpreter's code in memory is that of its file again.
UNTIL_UNPROBED = """
import time
span, _, offset, *_, path = next(m for m in map(str.split, open("/proc/self/maps")) if "x" in m[1])
start, end = (int(address, 16) for address in span.split("-"))
def read(name, at):
    with open(name, "rb") as file:
        file.seek(at)
        return file.read(end - start)
while read("/proc/self/mem", start) != read(path, int(offset, 16)):
    time.sleep(0.01)
"""


def section_names(file):
    listing = subprocess.check_output(["readelf", "-SW", file], text=True)
    return re.findall(r"\] (\.\S+)", listing)


@pytest.fixture
def renamed(python, tmp_path):
    """A copy of the interpreter in which only USDT's sections have their names."""
    copy = tmp_path / "bin/python"
    copy.parent.mkdir()
    (tmp_path / "lib").symlink_to(python.prefix / "lib")
    shutil.copy(python, copy)
    before, _, after = copy.read_bytes().rpartition(b"\0.shstrtab\0")
    for name in section_names(copy):
        if not re.search("stapsdt|probes", name):
            ending = name.encode() + b"\0"
            after = after.replace(ending, ending.upper())
    copy.write_bytes(before + b"\0.shstrtab\0" + after)
    assert {".TEXT", ".RODATA", ".DATA", ".DYNSYM", ".EH_FRAME"} <= set(section_names(copy))
    return copy


def check_calls_and_events(tracer, python, program):
    result = tracer.run("--json", "-F", "step", "--", python, program)
    assert counts(result, "step") == {"step": 5000}
    result = tracer.run("--json", "--no-calls", "-e", "exception,import,gc", "--", python, program)
    raised = [e for e in result.of("exception") if e["stack"][-1]["function"] == "refuse"]
    assert [event["exception"] for event in raised] == ["KeyError"]
    assert len(result.of("import", module="colorsys")) == 1
    assert result.of("gc", generation=2)
    assert not result.of("note")


@on("bolt")
def test_a_build_put_through_bolt(tracer, python, script):
    assert {".bolt.org.text", ".bolt.org.rodata", ".text.cold"} <= set(section_names(python))
    check_calls_and_events(tracer, python, script(STEPS))


@on("debian", "3.14")
def test_names_of_sections_do_not_matter(tracer, renamed, script):
    check_calls_and_events(tracer, renamed, script(STEPS))


@on("3.14")
def test_the_jit_is_noticed_whatever_the_sections_are_called(tracer, renamed, script):
    command = "env", "PYTHON_JIT=1", renamed, script(STEPS)
    result = tracer.run("--json", "-F", "step", "--", *command)
    assert result.of("process")[-1]["method"] == "sampling"
    assert not result.of("call")


@on("3.13", "3.14", "3.15")
def test_a_jit_that_the_environment_does_not_show(tracer, python, script, compile_c):
    """As in a build that has it on by default, nothing tells until the interpreter is up."""
    source = """
        #include <stdlib.h>
        __attribute__((constructor)) static void ask(void) { setenv("PYTHON_JIT", "1", 1); }
    """
    library = compile_c(script(source, "ask.c"), "-shared", "-fPIC")
    command = "env", f"LD_PRELOAD={library}", python, script(UNTIL_UNPROBED)
    result = tracer.run("--json", "-F", "step", "--", *command)
    assert result.of("process")[-1]["method"] == "sampling"
    assert "JIT on" in result.stderr
