"""The floor: a BPF program that does nothing, on the sites that pybpftrace would probe."""

import contextlib
import ctypes
import json
import os
import re
import struct
import subprocess
from pathlib import Path

from harness import PROGRAM

SYS_BPF, PROG_LOAD, LINK_CREATE, RAW_TRACEPOINT_OPEN = 321, 5, 28, 17
TYPE_KPROBE, TYPE_RAW_TRACEPOINT, ATTACH_UPROBE_MULTI = 2, 17, 48
RETURN_0 = struct.pack("BxxxxxxxBxxxxxxx", 0xB7, 0x95)
READ_CLOCK = struct.pack("BxxxI", 0x85, 5)  # call bpf_ktime_get_ns
SLEEPABLE = 16


def instruction(opcode, to=0, source=0, offset=0, number=0):
    return struct.pack("BBhi", opcode, to | source << 4, offset, number)


KEEP_CONTEXT = instruction(0xBF, 6, 1)
# bpf_copy_from_user(r10 - 8, 8, regs->sp)
READ_WORD = (
    instruction(0xBF, 1, 10)
    + instruction(0x07, 1, number=-8)
    + instruction(0xB7, 2, number=8)
    + instruction(0x79, 3, 6, offset=152)
    + instruction(0x85, number=148)
)

libc = ctypes.CDLL(None, use_errno=True)


def bpf(command, layout, *fields):
    """A field of bytes stands for a pointer to them."""
    buffers = [ctypes.create_string_buffer(f) if isinstance(f, bytes) else f for f in fields]
    attr = struct.pack(layout, *(b if isinstance(b, int) else ctypes.addressof(b) for b in buffers))
    fd = libc.syscall(SYS_BPF, command, attr, len(attr))
    if fd < 0:
        raise OSError(ctypes.get_errno(), "the floor needs uprobe_multi links")
    return fd


def interpreter_of(subject):
    library = re.search(r"/\S*libpython\S*", Path(f"/proc/{subject.pid}/maps").read_text())
    return library[0] if library else str(subject.python)


def sites(subject, *options):
    plan = subprocess.check_output([PROGRAM, "doctor", "--json", *options, interpreter_of(subject)])
    return json.loads(plan)["sites"]


@contextlib.contextmanager
def floor(subject, *options, roles=None, clock=False, reads=0):
    chosen = [s for s in sites(subject, *options) if not roles or s["role"] in roles]
    offsets, semaphores = (
        struct.pack(f"{len(chosen)}Q", *(site.get(key, 0) for site in chosen))
        for key in ("offset", "semaphore")
    )
    code = KEEP_CONTEXT * bool(reads) + READ_WORD * reads + READ_CLOCK * clock + RETURN_0
    program = bpf(
        PROG_LOAD,
        "IIQQ20xI20xI",
        TYPE_KPROBE,
        len(code) // 8,
        code,
        b"GPL",
        SLEEPABLE * bool(reads),
        ATTACH_UPROBE_MULTI,
    )
    where = os.fsencode(interpreter_of(subject)), offsets, semaphores, 0, len(chosen), 0
    links = [
        bpf(LINK_CREATE, "IIIIQQQQIII", program, 0, ATTACH_UPROBE_MULTI, 0, *where, pid)
        for pid in subject.pids
    ]
    yield subject
    for fd in *links, program:
        os.close(fd)


@contextlib.contextmanager
def page_floor(subject):
    """The same on the tracepoints that `mem` runs at for each page."""
    program = bpf(PROG_LOAD, "IIQQ", TYPE_RAW_TRACEPOINT, len(RETURN_0) // 8, RETURN_0, b"GPL")
    names = b"page_fault_user", b"mm_page_alloc", b"mm_page_free"
    links = [bpf(RAW_TRACEPOINT_OPEN, "QI", name, program) for name in names]
    yield subject
    for fd in *links, program:
        os.close(fd)
