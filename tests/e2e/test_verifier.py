"""Every BPF program loads, and stays well within what the verifier allows."""

import re

import pytest
from harness import job
from harness.leftovers import descriptors_of
from harness.process import parse_records

# A fifth of the kernel's limit. The start of a capture waits for the verifier.
BUDGET = 200_000
# On top of that, for the code that only a capture of values loads.
VALUES_BUDGET = 50_000

# Busy in work(), and growing, until its stdin is closed.
TARGET = """
    import select
    def work(size):
        sum(range(100000))
        return b"x" * size
    pause()
    held = [work(1 << 24)]
    while not select.select([0], [], [], 0.01)[0]:
        work(1)
        os.write(1, b"worked\\n")
"""

# Between them these load every program, each with the most code that it can have. Each has the
# type of record in which its programs must show work().
MODES = {
    "trace -e all,stall --native-stacks --builtins -F work -N x -D 9 -t 1us": "call",
    "trace -F work -A work@size.x -R work --if size>0 --patch": "call",
    "report --builtins": "row",
    "trace --patch -e gc -F work -t 1us": "call",
    "report --patch": "row",
    "report --patch -F work": "row",
    "trace --sample -e all,stall --native-stacks --idle": "sample",
    "watch -F work --args": "row",
    "mem --growth": "allocation",
}


def verified(pid):
    """The instructions that the verifier went through, for each program of a process."""
    return [int(n) for n in re.findall(r"verified_insns:\s+(\d+)", descriptors_of(pid))]


def shows_work(records, kind):
    records = [record for record in records if record["type"] == kind]
    frames = [frame for record in records for frame in (record, *record.get("stack", []))]
    return any(frame.get("function") == "work" for frame in frames)


@pytest.mark.kernel
@pytest.mark.parametrize("mode", MODES)
def test_each_program_is_within_the_budget(tracer, spawn, python, script, mode):
    target = spawn(python, script(job.source(TARGET)))
    target.expect("paused")
    tracing = tracer.start(*mode.split(), "--json", "-p", target.pid)
    counts = verified(tracing.pid)
    print(sorted(counts))
    reads_values = {"-A", "--args"} & set(mode.split())
    assert len(counts) > 5 and max(counts) <= BUDGET + (VALUES_BUDGET if reads_values else 0)
    target.send()
    target.expect("worked")
    if MODES[mode] == "sample":
        tracing.wait_for(
            lambda: shows_work(
                parse_records(tracing.stdout.encode().rpartition(b"\n")[0]), "sample"
            )
        )
    target.wait()
    assert shows_work(tracing.wait().records, MODES[mode])
