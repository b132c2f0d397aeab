"""Every BPF program loads, and stays well within what the verifier allows."""

import re

import pytest
from harness import job
from harness.leftovers import descriptors_of

# A fifth of the kernel's limit. The start of a capture waits for the verifier.
BUDGET = 200_000

# Between them these load every program, each with the most code that it can have.
MODES = [
    "trace -e all,stall --native-stacks --builtins -F work -N x -D 9 -t 1us",
    "report --builtins",
    "trace --sample -e all,stall --native-stacks --idle",
    "watch -F work --args",
    "mem",
]


def verified(pid):
    """The instructions that the verifier went through, for each program of a process."""
    return [int(n) for n in re.findall(r"verified_insns:\s+(\d+)", descriptors_of(pid))]


@pytest.mark.kernel
@pytest.mark.parametrize("mode", MODES)
def test_each_program_is_within_the_budget(tracer, spawn, python, script, mode):
    target = spawn(python, script(job.source("pause(); work()")))
    target.expect("paused")
    tracing = tracer.start(*mode.split(), "-p", target.pid)
    counts = verified(tracing.pid)
    print(sorted(counts))
    assert len(counts) > 5 and max(counts) <= BUDGET
    target.wait()
    assert "work" in tracing.wait().stdout or "sample" in mode or mode == "mem"
