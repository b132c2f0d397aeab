"""What works is decided by trying the kernel, and each job needs only the features that it uses."""

from harness import job

# Preloaded, it has the kernel refuse all programs for uprobes.
WITHOUT_UPROBES = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <errno.h>
    #include <linux/bpf.h>
    #include <sys/syscall.h>

    long syscall(long number, long a, long b, long c, long d, long e, long f)
    {
        long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
        const union bpf_attr *attr = (void *)b;

        if (number != SYS_bpf || a != BPF_PROG_LOAD || attr->prog_type != BPF_PROG_TYPE_KPROBE)
            return real(number, a, b, c, d, e, f);
        errno = EINVAL;
        return -1;
    }
"""

# Runs a command that is killed if it calls bpf() or perf_event_open().
WITHOUT_BPF = """
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>

    int main(int argc, char **argv)
    {
        struct sock_filter code[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 2, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 1, 0),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        };

        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 5, code }) ||
               execv(argv[1], argv + 1);
    }
"""

BUSY = """
    import time
    def busy():
        start = time.process_time()
        while time.process_time() < start + 0.3: pass
    pause()
    busy()
"""


def test_the_version_of_the_kernel_does_not_matter(tracer, spawn, python, script):
    ancient = "setarch", "--uname-2.6"
    assert spawn(*ancient, "uname", "-r").wait().stdout.startswith("2.6.")
    job.assert_traced(tracer.run("--json", "--", python, script(job.source()), prefix=ancient))
    checks = tracer.run("doctor", "--json", prefix=ancient).of("check")
    assert checks == tracer.run("doctor", "--json").of("check")


def test_sampling_works_where_calls_cannot_be_probed(tracer, spawn, python, script, compile_c):
    library = compile_c(WITHOUT_UPROBES, "-shared", "-fPIC")
    lacking = {"env": {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}}
    program = script(job.source(BUSY))

    refused = tracer.run("--", python, program, status=125, **lacking)
    assert "no sleepable uprobes" in refused.stderr and "--sample" in refused.stderr
    assert "--sample" in tracer.run("doctor", status=1, **lacking).stderr

    launched = tracer.run("report", "--json", "--sample", "--", python, program, **lacking)
    target = spawn(python, program)
    assert target.readline() == "paused"
    tracing = tracer.start("report", "--json", "--sample", "-p", target.pid, **lacking)
    target.wait()
    for result in launched, tracing.wait():
        (row,) = result.of("row", function="busy")
        assert row["total_samples"] > 10


def test_ps_and_dump_need_no_bpf(tracer, spawn, python, script, compile_c):
    without = {"prefix": [compile_c(WITHOUT_BPF)]}
    target = spawn(python, script(job.source("pause()")))
    assert target.readline() == "paused"
    (process,) = tracer.run("ps", "--json", "-p", target.pid, **without).of("process")
    assert process["method"] == "opcodes"
    (thread,) = tracer.run("dump", "--json", "--locals", "-p", target.pid, **without).of("thread")
    assert thread["stack"][-1]["function"] == "pause"
    assert tracer.run("-p", target.pid, status=None, **without).status < 0
