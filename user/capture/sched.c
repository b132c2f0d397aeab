// SPDX-License-Identifier: MIT
#include "capture/sched.h"

#include "capture/stacks.h"

int sched__decode(struct stream *stream, const struct record *record, size_t size)
{
	const struct sched_record *sched = (const void *)record;
	struct event event = event_for(
		record->kind == RECORD_SCHED_IN ? EVENT_SCHED_IN : EVENT_SCHED_OUT, record);

	event.stack = stacks__take(stream, record);
	event.sched = (struct sched_event){
		.cpu = record->detail,
		.reason = sched->preempted ? WAIT_PREEMPTED : WAIT_OTHER,
		.waker_tid = sched->waker_tid,
		.duration_ns = sched->duration_ns,
		.runnable_ns = sched->runnable_ns,
	};
	return stream__push(stream, &event);
}
