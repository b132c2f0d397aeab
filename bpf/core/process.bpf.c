// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/process.h"

#define MAX_CGROUP_LEVEL 64

/* How deeply the tracer's namespace is nested. Only a task inside it can tell. */
static __u32 tracer_level;
static __u32 last_image;

static __always_inline __u32 number_at(struct pid *pid, __u32 level)
{
	struct upid *upid = (void *)pid + bpf_core_field_offset(struct pid, numbers) +
			    (__u64)level * bpf_core_type_size(struct upid);

	return BPF_CORE_READ(upid, ns, ns.inum) == config.pid_namespace ? BPF_CORE_READ(upid, nr)
									: 0;
}

/* bpf_get_ns_current_pid_tgid() would fail for a task in a namespace below the tracer's. */
__noinline __u32 pid__number(__u64 address)
{
	struct pid *pid = (struct pid *)address;
	__u32 innermost = BPF_CORE_READ(pid, level);
	__u32 known = tracer_level;

	if (known)
		return known <= innermost ? number_at(pid, known) : 0;
	for (__u32 level = 0; level <= MAX_PID_NS_LEVEL && level <= innermost; level++) {
		__u32 number = number_at(pid, level);

		if (number && level)
			tracer_level = level;
		if (number)
			return number;
	}
	return 0;
}

__noinline __u32 process__begin_image(__u32 pid)
{
	struct process process = { .image = next_number(&last_image) };

	if (!bpf_map_update_elem(&processes, &pid, &process, BPF_ANY))
		return process.image;
	count(COUNT_PROCESSES_FULL);
	return 0;
}

__noinline bool process__in_scope(__u32 pid)
{
	if (!pid || pid == config.tracer_pid || current->flags & (PF_KTHREAD | PF_EXITING))
		return false;
	if (config.scope == SCOPE_ALL)
		return true;

	/* A sleepable program may not use a cgroup array, which would be quicker. */
	for (int level = 0; level < MAX_CGROUP_LEVEL; level++) {
		__u64 ancestor = bpf_get_current_ancestor_cgroup_id(level);

		if (!ancestor || ancestor == config.cgroup)
			return ancestor;
	}
	return false;
}
