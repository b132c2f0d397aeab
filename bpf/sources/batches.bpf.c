// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Takes in a thread's calls ahead of whatever else it does. A tracepoint runs its programs in the
 * order in which they were attached, which is that of their files' names.
 */
#include "calls/batch.h"
#include "calls/resume.h"
#include "core/thread.h"

#define MAX_DESKS_AT_ONCE 1024

static __always_inline int drain(enum drain how)
{
	struct thread *thread = thread__if_known();

	if (thread && thread->epoch != epoch)
		thread__refresh(thread);
	resume__if_missed(thread);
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

struct clearing {
	__u32 index, wholly;
	int result;
};

static long clear_next(__u32 step, struct clearing *job)
{
	job->result = batch__clear_desk(job->index, job->wholly);
	job->index += job->result != -EAGAIN;
	return job->result != 0;
}

/*
 * User space runs this one. It cannot be preempted, so it stops after a desk that was any work, or
 * at one that is busy. Returns the index to go on at, or -1.
 */
SEC("raw_tp")
int BPF_PROG(clear_desks, __u32 first, bool wholly)
{
	struct clearing job = { first, wholly };

	repeat(wholly ? DESKS_A_CPU : MAX_DESKS_AT_ONCE, clear_next, &job, index);
	return job.result == -ENOENT ? -1 : (int)job.index;
}
