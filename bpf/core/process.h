/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which processes are followed, and what they are called in the tracer's PID namespace. */
#pragma once

#include "core/maps.h"

/* Takes the address of a struct pid. Returns 0 for a task that the tracer cannot see. */
__u32 pid__number(__u64 address);

static __always_inline __u32 task__tid(struct task_struct *task)
{
	return pid__number((__u64)BPF_CORE_READ(task, thread_pid));
}

static __always_inline __u32 task__pid(struct task_struct *task)
{
	return task__tid(BPF_CORE_READ(task, group_leader));
}

/* Starts to follow the process, with a new image. Returns its number, or 0. */
__u32 process__begin_image(__u32 pid);

/* Is the running task one that -a or --cgroup asks for? */
bool process__in_scope(__u32 pid);

/* Names the running thread, and returns its process if that is followed. */
static __always_inline struct process *process__current(struct who *who)
{
	struct task_struct *task = current;
	__u32 pid = task__pid(task);
	struct process *process = bpf_map_lookup_elem(&processes, &pid);

	if (!process && config.scope != SCOPE_TREE && process__in_scope(pid) &&
	    process__begin_image(pid))
		process = bpf_map_lookup_elem(&processes, &pid);
	if (process)
		*who = (struct who){ pid, task__tid(task), process->image };
	return process;
}

static __always_inline int notification__send(struct notification *notification)
{
	notification->ts = bpf_ktime_get_ns();
	if (!bpf_ringbuf_output(&notifications, notification, sizeof(*notification), 0))
		return 0;
	count(COUNT_NOTIFICATION_LOST);
	return -ENOSPC;
}
