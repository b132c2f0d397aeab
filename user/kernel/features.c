// SPDX-License-Identifier: MIT
#include "kernel/features.h"

#include <bpf/bpf.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/error.h"
#include "kernel/kernel_types.h"
#include "kernel/timers.h"
#include "kernel/uprobes.h"
#include "kernel/watchpoints.h"

static bool capable(unsigned int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct data[2] = {};

	syscall(SYS_capget, &header, data);
	return data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static int load_empty_program(enum bpf_prog_type type, u32 attach_type, u32 flags)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = attach_type,
		    .prog_flags = flags);

	return bpf_prog_load(type, NULL, "GPL", code, ARRAY_SIZE(code), &opts);
}

bool features__has_tracepoint(const char *name)
{
	cleanup(close) int program = load_empty_program(BPF_PROG_TYPE_RAW_TRACEPOINT, 0, 0);
	cleanup(close) int link = program < 0 ? program : bpf_raw_tracepoint_open(name, program);

	return link >= 0;
}

int features__btf(void)
{
	int err;

	if (!access(KERNEL_BTF_PATH, R_OK))
		return 0;
	err = fail_errno("the kernel offers no BTF in " KERNEL_BTF_PATH);
	error__remedy("use a kernel built with CONFIG_DEBUG_INFO_BTF, as Debian's are; "
		      "in a container, mount /sys");
	return err;
}

int features__bpf(void)
{
	cleanup(close) int program = load_empty_program(BPF_PROG_TYPE_RAW_TRACEPOINT, 0, 0);
	int err;

	if (program >= 0)
		return 0;
	err = fail_errno("cannot load a BPF program");
	if (err == -EMFILE)
		error__remedy("raise the limit on open files (ulimit -n)");
	else if (err != -EPERM && err != -EACCES)
		error__remedy("use a kernel built with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS");
	else if (capable(CAP_SYS_ADMIN) || (capable(CAP_BPF) && capable(CAP_PERFMON)))
		error__remedy(
			"privileges inside a user namespace are not enough, and seccomp or "
			"lockdown may forbid BPF: run on the host, or in a privileged container");
	else
		error__remedy("tracing needs privileges: run with sudo, or with the capabilities "
			      "CAP_BPF and CAP_PERFMON");
	return err;
}

/* Lockdown lets programs load, but not with this helper. */
int features__kernel_reads(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X,
		  .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_2, .imm = 8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_3 },
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	cleanup(close) int program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", code,
						   ARRAY_SIZE(code), NULL);
	int err;

	if (program >= 0)
		return 0;
	err = features__bpf();
	if (err)
		return err;
	error__set(
		"BPF programs may not read the kernel's memory, as under lockdown=confidentiality");
	error__remedy(
		"see /sys/kernel/security/lockdown, and boot with lockdown=integrity instead");
	return -EPERM;
}

int features__sleepable_uprobes(void)
{
	cleanup(close) int program = load_empty_program(BPF_PROG_TYPE_KPROBE, 0, BPF_F_SLEEPABLE);
	struct utsname system;

	if (program >= 0)
		return 0;
	if (program == -EPERM || program == -EMFILE)
		return features__bpf();
	uname(&system);
	error__set("Linux %s has no sleepable uprobes", system.release);
	error__remedy("they came with Linux 6.0; --sample needs none");
	return -ENOTSUP;
}

/*
 * A kernel with multi links says EBADF to a directory. One whose pid filter covers all threads,
 * which came later, says EINVAL to a negative pid before it looks at the path.
 */
int features__multi_links(void)
{
	cleanup(close) int program =
		load_empty_program(BPF_PROG_TYPE_KPROBE, ATTACH_UPROBE_MULTI, 0);
	u64 offset = 0;
	struct multi_link link = { .path = "/", .offsets = &offset, .count = 1 };

	if (program == -EPERM || program == -EMFILE)
		return features__bpf();
	if (program >= 0 && multi_link__create(program, &link) == -EBADF) {
		link.pid = -1;
		if (multi_link__create(program, &link) == -EINVAL)
			return 0;
	}
	error__set("this kernel has no uprobe_multi links that cover all threads of a process");
	error__remedy("they came with Linux 6.10; perf uprobes do the same, but detach slowly");
	return -ENOTSUP;
}

int features__perf_uprobes(void)
{
	int err;

	if (access("/sys/bus/event_source/devices/uprobe/type", R_OK)) {
		err = fail_errno("the kernel offers no uprobe events in /sys/bus/event_source");
		error__remedy("use a kernel built with CONFIG_UPROBE_EVENTS");
		return err;
	}
	if (capable(CAP_SYS_ADMIN))
		return 0;
	error__set("perf uprobes need CAP_SYS_ADMIN");
	error__remedy("run with sudo, or use --sample, which needs no uprobes");
	return -EPERM;
}

int features__sampling(void)
{
	cleanup(close) int timer = timer__open(sched_getcpu(), NS_PER_SEC);

	return MIN(timer, 0);
}

int features__watchpoints(void)
{
	static u32 word;
	cleanup(close) int event = watchpoint__open_own(&word);
	int err = MIN(event, 0);

	if (err == -EACCES || err == -EPERM)
		error__remedy("run with sudo, or with CAP_PERFMON");
	else if (err && err != -ENOTSUP)
		error__remedy(
			"some hypervisors offer no debug registers; `watch --exact` needs none");
	return err;
}

int features__other_users(void)
{
	if (capable(CAP_SYS_PTRACE) && capable(CAP_DAC_READ_SEARCH))
		return 0;
	error__set("the memory and the files of other users' processes cannot be read");
	error__remedy("run with sudo, or with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH");
	return -EPERM;
}

int features__replaced_files(void)
{
	if (capable(CAP_CHECKPOINT_RESTORE) || capable(CAP_SYS_ADMIN))
		return 0;
	error__set("the files in /proc/PID/map_files cannot be opened");
	error__remedy("run with sudo, or with CAP_CHECKPOINT_RESTORE");
	return -EPERM;
}

int features__priority(void)
{
	struct rlimit limit;

	if (capable(CAP_SYS_NICE) || (!getrlimit(RLIMIT_RTPRIO, &limit) && limit.rlim_cur))
		return 0;
	error__set("the tracer cannot run ahead of the processes that wait for it");
	error__remedy("run with sudo, or with CAP_SYS_NICE");
	return -EPERM;
}

/* Those who may not see the addresses get zeroes. */
int features__kernel_symbols(void)
{
	cleanup(fclose) FILE *symbols = fopen("/proc/kallsyms", "re");
	bool shown = false;
	char line[1024];

	if (!symbols)
		return fail_errno("cannot read /proc/kallsyms");
	while (!shown && fgets(line, sizeof(line), symbols))
		shown = strtoull(line, NULL, 16);
	if (shown)
		return 0;
	error__set("/proc/kallsyms hides the kernel's addresses");
	error__remedy("run with sudo or CAP_SYSLOG, and with kernel.kptr_restrict below 2");
	return -EPERM;
}
