/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What is sent about the calls of watched functions. User space puts the calls together. */
#pragma once

#include "calls/call_stack.h"
#include "core/gc.h"
#include "core/stack.h"
#include "records/sched.h"
#include "records/watch.h"

/* Sends the watched frames of the running thread. Sets *root, and returns whether there are any. */
bool watch__send_frames(struct shadow *shadow, __u64 *root);

static __always_inline void watch__sample(struct thread *thread, enum occasion occasion,
					  enum stack_level level)
{
	struct watch_seen_record record = { .weight_ns = tick_ns, .reason = thread->off_cpu };
	struct shadow *shadow = shadow__of(thread);
	bool found = false;

	if (occasion != AT_SWITCH_IN)
		found = watch__send_frames(shadow, &record.root);
	if (occasion == AT_SWITCH_IN ? !shadow->watched_off_cpu
				     : !found && !shadow->in_watched_call)
		return;
	if (occasion != AT_SWITCH_IN)
		shadow->in_watched_call = found;
	shadow->watched_off_cpu = found && occasion == AT_SWITCH_OUT;
	if (found && occasion == AT_TICK)
		record.collecting = gc__holds_up(thread, thread->tstate, OFF_OTHER);
	record.head = record__head(RECORD_WATCH_SEEN, &thread->who);
	record.head.detail = occasion;
	if (found)
		stack__emit_with(thread, level, &record.head, sizeof(record));
	else
		emit__event(thread, &record.head, sizeof(record));
}
