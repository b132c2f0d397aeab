"""Compares what the tracer saw of some programs with what sys.setprofile sees of them."""

import json
import os

from .paths import ROOT

RUNNER = ROOT / "tests/oracle/runner.py"
ENV = {"PYTHONHASHSEED": 0, "PYTHONDONTWRITEBYTECODE": 1}


def _step(event, depth, file, line, name):
    """Without the class of a method or the number of a namesake, which a code object lacks."""
    return event, depth, os.path.basename(file), line, name.rpartition(".")[2].partition("#")[0]


def profiled(spawn, python, programs, output):
    """For each program, the steps that sys.setprofile reports."""
    spawn(python, RUNNER, "--profile", output, *programs, env=ENV).wait()
    return [[_step(*event) for event in events] for events in json.loads(output.read_text())]


def traced(tracer, python, programs):
    """For each program, the steps that the tracer reports."""
    command = [python, RUNNER, *programs]
    result = tracer.run("--json", "--no-sched", *python.options, "--", *command, env=ENV)
    # Debian unstable's builds bring a loader that is new to the tracer, so their start is a gap.
    assert not result.of("lost") and len(result.of("gap")) <= python.name.startswith("sid")
    regions, base = [], None
    for record in result.of("call", "return"):
        kind, is_region = record["type"], record["function"] == "region"
        if is_region and kind == "call":
            regions.append([])
            base = record["depth"]
        if base is not None:
            where = record["file"], record["line"], record["function"]
            regions[-1].append(_step(kind, record["depth"] - base, *where))
        if is_region and kind == "return":
            base = None
    return regions


def _show(step):
    event, depth, file, line, name = step
    return f"{'  ' * depth}{event} {name} ({file}:{line})"


def difference(expected, seen):
    """The surroundings of the first step that differs, or None."""
    if expected == seen:
        return None
    at = len(os.path.commonprefix([expected, seen]))
    lines = [f"step {at} of {len(expected)}"]
    lines += [f"  both        {_show(step)}" for step in expected[max(at - 3, 0) : at]]
    lines += [f"  setprofile  {_show(step)}" for step in expected[at : at + 4]]
    lines += [f"  pybpftrace  {_show(step)}" for step in seen[at : at + 4]]
    return "\n".join(lines)
