/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where a thread waits. A walk of the stack costs several context switches, so a sparing capture
 * allows a thread one for each tick's time, and a few in a burst. Its other waits are sampled:
 * whenever they add up to a tick, the stack is taken as the system call returns, while it is still
 * that of the wait. So a wait is seen in proportion to its length, whatever came before it.
 */
#pragma once

#include "core/stack.h"
#include "core/thread.h"
#include "records/sched.h"

#define BURST_OF_WALKS 32

struct idle_debt {
	__u64 paid_until_ns;		/* each walk at a switch moves this on by a tick */
	__u64 off_cpu_ns;		/* the thread's, as its last wait began */
	__u64 slept_ns, interrupted_ns; /* in waits that had no walk */
	bool unwalked;			/* the last wait, which is yet to be added to those */
	__u8 reason, due_reason;	/* for that one; for the one that completed a tick */
};

TASK_STATE(idle_debt);

/* Its length does not depend on where it happens, so the next one's stack can stand for it. */
static __always_inline bool idle__is_interruption(__u8 reason)
{
	return reason == OFF_PREEMPTED || reason == OFF_FAULT;
}

static __always_inline void idle__add_last_wait(const struct thread *thread, struct idle_debt *debt)
{
	__u64 wait_ns = debt->unwalked ? thread->off_cpu_ns - debt->off_cpu_ns : 0;

	debt->unwalked = false;
	if (idle__is_interruption(debt->reason)) {
		debt->interrupted_ns += wait_ns;
		return;
	}
	/* What was left over can be a whole tick by now, as their length varies. */
	if (wait_ns > debt->slept_ns || (wait_ns && debt->slept_ns < tick_ns))
		debt->due_reason = debt->reason;
	debt->slept_ns += wait_ns;
}

/* Whole ticks only: the rest is the next sample's. */
static __always_inline void idle__pay(struct thread *thread, struct sched_record *record,
				      __u64 *owed_ns, enum stack_level level)
{
	record->head.kind = RECORD_IDLE_OWED;
	record->duration_ns = *owed_ns - *owed_ns % tick_ns;
	*owed_ns -= record->duration_ns;
	if (record->duration_ns)
		stack__emit_with(thread, level, &record->head, sizeof(*record));
}

static __always_inline bool idle__affords_walk(struct thread *thread, struct sched_record *record)
{
	struct idle_debt *debt = idle_debt__of(thread, current, false);
	__u64 now = record->head.ts;

	if (!debt)
		return true;
	idle__add_last_wait(thread, debt);
	debt->off_cpu_ns = thread->off_cpu_ns;
	debt->reason = thread->off_cpu;
	debt->unwalked = debt->paid_until_ns > now + BURST_OF_WALKS * tick_ns;
	if (!debt->unwalked)
		debt->paid_until_ns =
			(debt->paid_until_ns > now ? debt->paid_until_ns : now) + tick_ns;
	if (idle__is_interruption(debt->reason))
		idle__pay(thread, record, &debt->interrupted_ns, STACK_IN_SWITCH);
	return !debt->unwalked;
}

/* The running thread leaves its CPU. `record` is that of the switch, and is written over. */
static __always_inline void idle__begin(void *ctx, struct thread *thread,
					struct sched_record *record)
{
	bool walks = !config.sparing || idle__affords_walk(thread, record);

	record->head.kind = RECORD_IDLE;
	record->head.detail = thread->off_cpu;
	record->head.stack = STACK_NONE;
	if (!walks) {
		emit__event(thread, &record->head, sizeof(record->head));
		return;
	}
	native_stack__send_kernel(ctx, thread, STACK_IN_SWITCH);
	stack__emit_with(thread, STACK_IN_SWITCH, &record->head, sizeof(record->head));
}
