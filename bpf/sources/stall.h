/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a thread with an event loop is running, between two of its polls. */
#pragma once

#include "core/stack.h"
#include "core/thread.h"
#include "records/sched.h"
#include "records/stall.h"
#include "sources/tick.h"

struct turn {
	__u64 loop_root; /* the outermost frame when it last polled */
	__u64 start_ns;	 /* 0 while it polls */
	bool seen, off_cpu;
};

TASK_STATE(turn);

/* The outermost frame of the running thread: of all, or of its coroutines. 0 if there is none. */
__u64 turn__outermost(struct thread *thread, bool coroutine);

/* At a tick, or as the thread leaves its CPU. */
static __always_inline void turn__sample(struct thread *thread, enum occasion occasion,
					 enum stack_level level)
{
	struct turn_record record = { record__head(RECORD_TURN_SEEN, &thread->who) };
	struct turn *turn = turn__of(thread, current, false);
	__u64 root;

	if (!turn || !turn->start_ns)
		return;
	record.head.detail = occasion;
	record.start_ns = turn->start_ns;
	record.weight_ns = tick_ns;
	turn->seen = true;
	turn->off_cpu = occasion == AT_SWITCH_OUT;
	/* A greenlet has a chain of its own. */
	root = turn__outermost(thread, false);
	record.task = turn__outermost(thread, true) ?: root == turn->loop_root ? 0 : root;
	stack__emit_with(thread, level, &record.head, sizeof(record));
}
