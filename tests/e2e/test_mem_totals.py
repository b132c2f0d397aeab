"""`mem`'s peak is the kernel's own, however pages come and go."""

import random
import re
import shlex
import textwrap
from pathlib import Path

import pytest
from harness.cgroup import memory_cgroup, peak_of

MIB = 1 << 20

# A child does its steps while its parent waits, and then keeps what it has until all is over.
PRELUDE = """
import ctypes, mmap, os, tempfile
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p
held, over = [], os.pipe()
def fill(buffer, step=1):
    buffer[::4096 * step] = bytes(len(range(0, len(buffer), 4096 * step)))
    return buffer
def block(size): held.append(bytearray(b"x") * size)
def objects(size): held.append([b"x" * (n % 2 + 400) for n in range(size // 448)])
def untouched(size): held.append(mmap.mmap(-1, size, mmap.MAP_PRIVATE))
def shared(size): held.append(fill(mmap.mmap(-1, size)))
def populated(size): held.append(mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_POPULATE))
def huge(size):
    untouched(size); held[-1].madvise(mmap.MADV_HUGEPAGE); fill(held[-1])
def locked(size):
    libc.mlockall(2); untouched(size); libc.munlockall()
def memfd(size):
    held.append(open(os.memfd_create("m"), "wb"))
    for _ in range(size >> 20): held[-1].write(bytes(1 << 20))
def segment(size, detach=False):
    number = libc.shmget(0, ctypes.c_size_t(size), 0o600)
    address = libc.shmat(number, None, 0)
    libc.shmctl(number, 0, None)
    ctypes.memset(address, 1, size)
    if detach: libc.shmdt(ctypes.c_void_p(address))
def detached(size): segment(size, detach=True)
def free(size):
    if held: del held[size % 7 % len(held)]
def rewrite(size):
    for buffer in held:
        if isinstance(buffer, (bytearray, mmap.mmap)): fill(buffer, 2)
def discard(size):
    for buffer in held:
        if isinstance(buffer, mmap.mmap): buffer.madvise(mmap.MADV_DONTNEED, 0, len(buffer) // 2)
def daemon(size):
    gone = os.pipe()
    if os.fork(): os._exit(0)
    os.close(gone[1]); os.read(gone[0], 1)
def child(steps, stays):
    done = os.pipe()
    pid = os.fork()
    if not pid:
        os.close(over[1])
        exec(steps)
        os.write(done[1], b"x")
        if stays: os.read(over[0], 1)
        os._exit(0)
    os.read(done[0], 1)
    if not stays: os.waitpid(pid, 0)
"""
GAINS = "block objects untouched shared populated huge locked memfd segment detached".split()
STEPS = [*GAINS, "free", "free", "free", "rewrite", "rewrite", "discard"]


def generate(seed):
    chance = random.Random(seed)

    def step(names):
        return f"{chance.choice(names)}({chance.randrange(16, 48) * MIB})"

    def children():
        steps = "; ".join(step(STEPS) for _ in range(3))
        return f"child({steps!r}, {chance.random() < 0.7})"

    lines = [children() if chance.random() < 0.25 else step([*STEPS, "daemon"]) for _ in range(12)]
    return "\n".join([f"block({64 * MIB})", *lines, f"block({64 * MIB})"])


def pages_migrated():
    return int(re.search(r"pgmigrate_success (\d+)", Path("/proc/vmstat").read_text())[1])


@pytest.fixture
def compare(tracer, spawn, python, script):
    def measure(source):
        program = shlex.join([str(python), str(script(PRELUDE + textwrap.dedent(source)))])
        with memory_cgroup() as group:
            command = f"echo 0 > {group}/cgroup.procs; exec {program}"
            result = tracer.run("mem", "--json", "--", "sh", "-c", command)
            assert not result.summary["lost"]
            return result.of("peak")[0]["bytes"], peak_of(group)

    def run(source, moves=False):
        """Unless it `moves` pages, a run needs a machine that does not: see docs/limits.md."""
        spawn(python, script(PRELUDE)).wait()  # gets the files cached at somebody else's expense
        while True:
            before = pages_migrated()
            peak, truth = measure(source)
            if moves or pages_migrated() == before or peak == pytest.approx(truth, rel=0.05):
                break
        print(f"{source}\npeak to truth: {peak / truth:.3f}")
        assert peak == pytest.approx(truth, rel=0.05)

    return run


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 30))]
)
def test_generated_programs(compare, seed):
    compare(generate(seed))


@pytest.mark.kernel
def test_each_way_once(compare):
    compare("\n".join(f"{name}({16 * MIB})" for name in [*GAINS, "daemon", "free", "rewrite"]))


@pytest.mark.long
@pytest.mark.parametrize(
    "source",
    [
        "shared(N); [child('rewrite(0)', True) for _ in range(4)]",
        "block(N); daemon(0); block(N)",
        "block(N); child('', True); fill(held[0])",
        "block(N); child('', True); free(0); block(N)",
        "detached(N); block(N)",
        "locked(2 * N)",
    ],
)
def test_pages_that_outlive_a_mapping_or_come_without_a_fault(compare, source):
    compare(f"N = {100 * MIB}; {source}")


def test_the_pages_of_files_are_not_counted(tracer, python, script):
    source = """
        import mmap, tempfile
        with tempfile.TemporaryFile(dir="/var/tmp") as file:
            for _ in range(20): file.write(bytes(1 << 20))
            file.truncate(40 << 20)
            mmap.mmap(file.fileno(), 0)[::4096] = bytes(40 << 8)
    """
    (peak,) = tracer.run("mem", "--json", "--", python, script(source)).of("peak")
    assert MIB < peak["bytes"] < 12 * MIB


@pytest.mark.long
@pytest.mark.timeout(300)
def test_pages_that_the_kernel_moves_stay_counted_until_they_go(compare):
    """khugepaged comes by every ten seconds, and copies small pages into huge ones."""
    compare("""
        import time
        def huge_kib():
            with open("/proc/self/smaps_rollup") as lines:
                return next(int(line.split()[1]) for line in lines if "AnonHuge" in line)
        untouched(64 << 20); held[0].madvise(mmap.MADV_NOHUGEPAGE); fill(held[0])
        untouched(64 << 20); held[1].madvise(mmap.MADV_NOHUGEPAGE); fill(held[1])
        for region in held: region.madvise(mmap.MADV_HUGEPAGE, 0, 16 << 20)
        while huge_kib() < 26 << 10: time.sleep(0.1)
        held[0].close(); time.sleep(1)
        block(100 << 20)
    """)


@pytest.mark.long
def test_pages_that_another_process_has_compacted(compare):
    """Freeing every other page of a region leaves holes for the rest to be moved to."""
    source = """
        untouched(200 << 20); fill(held[0])
        for page in range(0, 200 << 20, 8192): held[0].madvise(mmap.MADV_DONTNEED, page, 4096)
        os.system("echo 1 > /proc/sys/vm/compact_memory")
        block(200 << 20)
    """
    before = pages_migrated()
    compare(source, moves=True)
    if pages_migrated() < before + 5000:
        pytest.skip("this machine's memory was too compact for the pages to be moved")
