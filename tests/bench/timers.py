"""Perf timers, switched on and off between two pieces of work: faster than the machine drifts."""

import contextlib
import fcntl
import os
import struct
from pathlib import Path

from .floor import PROG_LOAD, RETURN_0, bpf, libc
from .verdicts import alternate

SYS_PERF_EVENT_OPEN, SYS_PIDFD_GETFD = 298, 438
ENABLE, DISABLE, SET_BPF = 0x2400, 0x2401, 0x40042408
TYPE_PERF_EVENT, SOFTWARE, CPU_CLOCK, EXCLUDE_IDLE = 7, 1, 0, 1 << 7
PAIRS = 400


@contextlib.contextmanager
def closing(timers, other):
    yield timers
    for fd in *timers, other:
        os.close(fd)


def timers_of(tracer):
    process = os.pidfd_open(tracer.pid)
    timers = []
    for path in Path(f"/proc/{tracer.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if "perf_event" in os.readlink(path):
                timers.append(libc.syscall(SYS_PIDFD_GETFD, process, int(path.name), 0))
    assert timers
    return closing(timers, process)


def empty_timers(hz):
    """The floor of sampling."""
    program = bpf(PROG_LOAD, "IIQQ", TYPE_PERF_EVENT, len(RETURN_0) // 8, RETURN_0, b"GPL")
    attr = struct.pack("IIQQ16xQ16x", SOFTWARE, 64, CPU_CLOCK, 10**9 // hz, EXCLUDE_IDLE)
    cpus = range(os.cpu_count())
    timers = [libc.syscall(SYS_PERF_EVENT_OPEN, attr, -1, cpu, -1, 0) for cpu in cpus]
    for timer in timers:
        fcntl.ioctl(timer, SET_BPF, program)
    return closing(timers, program)


def cost_of(timers, subject):
    """Percentages: each piece with the timers, over those on both sides of it without."""

    def run(switch):
        for timer in timers:
            fcntl.ioctl(timer, switch, 0)
        return subject.run()

    return [100 * (ratio - 1) for ratio in alternate(run, ENABLE, DISABLE, PAIRS)]
