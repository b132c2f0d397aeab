/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Ends a thread's time off the CPU. The kernel may leave out a switch's programs without counting
 * that, so whatever next sees the thread run makes up for it.
 */
#pragma once

#include "calls/overhead.h"
#include "core/emit.h"
#include "records/sched.h"

static __always_inline void resume__after(struct thread *thread, __u64 left_ns, __u64 now)
{
	struct sched_record record = { { now, thread->who, RECORD_SCHED_IN } };

	record.head.detail = bpf_get_smp_processor_id();
	record.reason = thread->off_cpu;
	record.duration_ns = now - left_ns;
	record.runnable_ns = thread->woken_ns ? now - MIN(thread->woken_ns, now) : 0;
	if (thread->off_cpu == OFF_PREEMPTED)
		record.runnable_ns = record.duration_ns;
	record.waker_tid = thread->waker_tid;
	thread->off_cpu_ns += record.duration_ns;
	thread->left_cpu_ns = 0;
	if (thread->sched_shown)
		emit__event(thread, &record.head, sizeof(record));
	if (config.estimates)
		overhead__end_wait(shadow__of(thread), record.duration_ns);

	if (config.idle) {
		record.head.kind = RECORD_IDLE_OVER;
		emit__event(thread, &record.head, sizeof(record.head));
	}
}

int resume__late(void);

/* For the running thread, before anything else is done with it. */
static __always_inline void resume__if_missed(struct thread *thread)
{
	if (thread && thread->left_cpu_ns)
		resume__late();
}
