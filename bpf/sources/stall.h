/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a thread with an event loop is running, between two of its polls. */
#pragma once

#include "core/stack.h"

/* The outermost frame of the running thread: of all, or of its coroutines. 0 if there is none. */
__u64 turn__outermost(struct thread *thread, bool coroutine);

static __always_inline void turn__sample(struct thread *thread, enum occasion occasion,
					 enum stack_level level)
{
	struct turn_record record = { record__head(RECORD_TURN_SEEN, &thread->who),
				      .start_ns = thread->turn_start_ns };
	__u64 root;

	if (!thread->turn_start_ns || (occasion == AT_SWITCH_IN && !thread->turn_off_cpu))
		return;
	record.head.detail = occasion;
	thread->turn_seen = true;
	thread->turn_off_cpu = occasion == AT_SWITCH_OUT;
	if (occasion == AT_SWITCH_IN) {
		emit__event(thread, &record.head, sizeof(record));
		return;
	}
	/* A greenlet has a chain of its own. */
	root = turn__outermost(thread, false);
	record.task = turn__outermost(thread, true) ?: root == thread->loop_root ? 0 : root;
	stack__emit_with(thread, level, &record.head, sizeof(record));
}
