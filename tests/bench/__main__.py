"""python3 -m bench [PART...]: runs in tests/sandbox. Fails if a target is missed."""

import os
import platform
import re
import signal
import sys
import tempfile
from pathlib import Path

from harness import sandbox

from . import (
    agent,
    dumps,
    flight,
    forks,
    memory,
    net_times,
    overheads,
    patch,
    resources,
    table,
    values,
    verdicts,
    watching,
)

PARTS = {
    part.__name__: part
    for part in (
        table.table,
        table.exact,
        net_times.net_shares,
        net_times.net_shares_patched,
        net_times.net_cost,
        patch.patch,
        patch.patch_limits,
        overheads.floors,
        overheads.sampling,
        overheads.events,
        memory.mem,
        values.values,
        watching.watch,
        watching.watch_too_much,
        overheads.bystander,
        forks.forks,
        overheads.two_processes,
        overheads.budget,
        dumps.dump,
        resources.start_and_stop,
        resources.recording,
        flight.flight_cost,
        flight.flight_memory,
        resources.symbols,
        resources.top,
        resources.churn,
        resources.soak,
        agent.agent,
        agent.agent_overhead,
        agent.agent_soak,
    )
}

# A background job inherits an ignored SIGINT, and the peers are stopped with it.
signal.signal(signal.SIGINT, signal.default_int_handler)
chosen = sys.argv[1:] or PARTS
if not sandbox.inside() or not set(chosen) <= set(PARTS):
    sys.exit(f"usage: make bench [PARTS='{' '.join(PARTS)}']")
processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
print(f"Linux {platform.release()}, {os.cpu_count()} CPUs, {processor}")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for name in chosen:
        print(f"\n# {name}", flush=True)
        PARTS[name]()
print(f"\n{len(verdicts.missed)} missed")
sys.exit(bool(verdicts.missed))
