/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a thread is doing while it is not in the poll of an event loop. */
#pragma once

#include "core/stack.h"
#include "core/thread.h"
#include "records/sched.h"
#include "records/stall.h"

/* Fills in a record that has its head. Returns whether it is to be sent. */
bool turn__look(struct thread *thread, struct turn_record *record);

/* At a tick, or as the thread leaves its CPU. */
static __always_inline void turn__sample(struct thread *thread, enum occasion occasion,
					 enum stack_level level)
{
	struct turn_record record = { record__head(RECORD_TURN_SEEN, &thread->who) };

	record.head.detail = occasion;
	if (turn__look(thread, &record))
		stack__emit_with(thread, level, &record.head, sizeof(record));
}
