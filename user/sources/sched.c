// SPDX-License-Identifier: MIT
/* Threads leaving the CPU and coming back. */
#include "records/sched.h"
#include "decode/stacks.h"
#include "sources/source.h"

_Static_assert(SAME(OFF_OTHER, WAIT_OTHER) && SAME(OFF_PREEMPTED, WAIT_PREEMPTED) &&
		       SAME(OFF_SLEEP, WAIT_SLEEP) && SAME(OFF_DISK, WAIT_DISK) &&
		       SAME(OFF_SOCKET, WAIT_SOCKET) && SAME(OFF_LOCK, WAIT_LOCK) &&
		       SAME(OFF_GIL, WAIT_GIL) && SAME(OFF_FAULT, WAIT_FAULT) &&
		       SAME(OFF_CHILD, WAIT_CHILD),
	       "a record's reasons are an event's");

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	const struct sched_record *sched = (const void *)record;
	struct event event = event_for(
		record->kind == RECORD_SCHED_IN ? EVENT_SCHED_IN : EVENT_SCHED_OUT, record);

	event.stack = stacks__take(self->stream, record);
	event.sched = (struct sched_event){
		.cpu = record->detail,
		.reason = sched->reason,
		.waker_tid = sched->waker_tid,
		.duration_ns = sched->duration_ns,
		.runnable_ns = sched->runnable_ns,
	};
	return stream__push(self->stream, &event);
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (opts->no_sched || capture_opts__aggregates(opts))
		return false;
	programs->config.sched = programs->switches = true;
	programs->switch_stacks |= opts->native_stacks || opts->call_mode != CALLS_EXACT;
	programs__pick(programs, on_waking);
	programs__pick(programs, on_softirq_raise);
	programs__pick(programs, on_timer_expiry);
	return true;
}

const struct source sched_source = {
	.choose = choose,
	.decode = { [RECORD_SCHED_OUT] = decode, [RECORD_SCHED_IN] = decode },
};
