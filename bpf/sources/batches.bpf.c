// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Takes in a thread's calls ahead of whatever else it does. A tracepoint runs its programs in the
 * order in which they were attached, which is that of their files' names.
 */
#include "calls/batch.h"
#include "core/thread.h"

static __always_inline int drain(enum drain how)
{
	struct thread *thread = thread__if_known();

	if (thread && thread->epoch != epoch)
		thread__refresh(thread);
	batch__drain(thread, how);
	return 0;
}

SEC("raw_tp/sched_switch")
int drain_at_switch(void *ctx)
{
	return drain(DRAIN_SPARINGLY);
}

/* By the time that a thread is seen to exit or exec, its memory is gone. */
SEC("raw_tp/sys_enter")
int drain_at_syscall(void *ctx)
{
	return drain(DRAIN_ALL);
}

SEC("raw_tp/signal_deliver")
int drain_at_signal(void *ctx)
{
	return drain(DRAIN_ALL);
}

/* User space runs this one. */
SEC("raw_tp")
int BPF_PROG(clear_desk, __u32 index)
{
	return batch__clear_desk(index);
}
