"""What the machine around the tracer can do to it: other clocks, new CPUs and lockdown."""

import subprocess
import time
from pathlib import Path

import pytest
from harness import guest


@pytest.mark.parametrize("offset", [3600, -5])
def test_a_tracer_in_a_time_namespace(tracer, python, script, offset):
    program = script("import time\ndef work(): time.sleep(0.05)\nwork()")
    unshare = ("unshare", "--time", "--fork", f"--monotonic={offset}")
    before = time.monotonic_ns()
    result = tracer.run("--json", "-F", "work", "--", python, program, prefix=unshare)
    after = time.monotonic_ns()
    (call,), (end,) = result.of("call", function="work"), result.of("return", function="work")
    assert before < call["ts_ns"] < end["ts_ns"] < after
    assert 50e6 <= end["duration_ns"] <= result.summary["duration_ns"] < after - before
    assert not result.summary["gaps"]


def test_runs_that_the_kernel_skipped_are_said(tracer, python, compile_c):
    """Only a new kernel that preempts skips any, so a library stands in for its count."""
    library = compile_c(
        """
        #include <linux/bpf.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int bpf_obj_get_info_by_fd(int fd, struct bpf_prog_info *info, __u32 *size) {
            union bpf_attr attr = { .info = { fd, *size, (unsigned long)info } };
            int err = syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr));
            if (*size == sizeof(*info))
                info->recursion_misses = info->type == BPF_PROG_TYPE_TRACING ? 7 : 0;
            return err;
        }
        """,
        *("-shared", "-fPIC"),
    )
    preload = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    result = tracer.run(
        "--json", "--no-calls", "-e", "syscall", "--", python, "-c", "", env=preload
    )
    assert [note["count"] for note in result.summary["notes"] if "skipped" in note["cause"]] == [14]


# For each line that it reads, it runs a function of that name on CPU 1 until the next line comes.
WORKER = """
    import os, select
    print("up", flush=True)
    while True:
        name = input()
        os.sched_setaffinity(0, [1])
        exec(f"def {name}():\\n while not select.select([0], [], [], 0)[0]: pass\\n{name}()")
"""


@pytest.mark.guest
def test_a_cpu_that_comes_online_is_followed(tracer, spawn, python, script):
    target = spawn(python, script(WORKER))
    target.expect("up")
    tracing = tracer.start("--json", "--sample", "--no-sched", "-p", target.pid)

    def rings_of_mappings():
        return Path(f"/proc/{tracing.pid}/maps").read_text().count("[perf_event]")

    assert rings_of_mappings() == 1
    for name in "first_stay", "second_stay":
        with guest.setting("/sys/devices/system/cpu/cpu1/online", 1):
            target.send(name)
            tracing.wait_for(lambda name=name: name in tracing.stdout and rings_of_mappings() == 2)
    assert any("came or went" in note["cause"] for note in tracing.stop().summary["notes"])


@pytest.mark.guest(last=True)
def test_lockdown_is_named(tracer, python):
    guest.require()
    lock = "mount -t securityfs none /sys/kernel/security; echo confidentiality >$0"
    subprocess.run(["sh", "-c", lock, "/sys/kernel/security/lockdown"], check=True)
    (check,) = tracer.run("doctor", "--json", status=1).of("check", name="kernel-reads")
    assert not check["ok"] and "lockdown" in check["reason"]
    assert "lockdown" in tracer.run("--", python, "-c", "", status=125).stderr
