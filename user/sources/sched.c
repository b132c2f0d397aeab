// SPDX-License-Identifier: MIT
/* Threads leaving the CPU and coming back. */
#include "records/sched.h"

#include "decode/initial_stacks.h"
#include "decode/stacks.h"
#include "sources/source.h"

_Static_assert(SAME(OFF_OTHER, WAIT_OTHER) && SAME(OFF_PREEMPTED, WAIT_PREEMPTED) &&
		       SAME(OFF_SLEEP, WAIT_SLEEP) && SAME(OFF_DISK, WAIT_DISK) &&
		       SAME(OFF_SOCKET, WAIT_SOCKET) && SAME(OFF_LOCK, WAIT_LOCK) &&
		       SAME(OFF_GIL, WAIT_GIL) && SAME(OFF_FAULT, WAIT_FAULT) &&
		       SAME(OFF_CHILD, WAIT_CHILD),
	       "a record's reasons are an event's");

/* Tells of the waits whose start the kernel missed. A thread's state is the reason for its wait. */
static int find_waits(struct source_state *self, struct known_image *image)
{
	scoped(vec__release) initial_stack_list stacks = {};
	int err;

	initial_stacks__read(self->stream, image, &stacks);
	err = initial_stacks__drop_moved(&stacks, self->programs->bpf->maps.threads, NULL);
	vec__for_each(&stacks, found) {
		struct event event = { EVENT_SCHED_OUT, found->pid, found->tid,
				       .ts = image->found_ns };

		event.stack = self->programs->switch_stacks ? found->stack : 0;
		event.sched.reason = initial_stack__reason(found, &self->programs->config);
		*(u32 *)source__thread(self, found->tid) = event.sched.reason;
		err = err ?: stream__push(self->stream, &event);
	}
	return err;
}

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
	if (sched->reason == OFF_UNSEEN) {
		cleanup(free) u32 *reason = hashmap__remove(&self->threads, event.tid);

		/* It runs no Python, or woke before it could be read. */
		if (!reason)
			return 0;
		event.sched.reason = *reason;
	}
	return stream__push(self->stream, &event);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (self->opts->no_sched || capture_opts__aggregates(self->opts))
		return false;
	programs->config.sched = programs->switches = true;
	programs->switch_stacks |=
		self->opts->native_stacks || self->opts->call_mode != CALLS_EXACT;
	programs->config.finds_sleepers = !self->opts->target.command;
	programs__pick(programs, on_waking);
	programs__pick(programs, on_softirq_raise);
	programs__pick(programs, on_timer_expiry);
	return true;
}

const struct source sched_source = {
	.choose = choose,
	.decode = { [RECORD_SCHED_OUT] = decode, [RECORD_SCHED_IN] = decode },
	.found = find_waits,
	.thread = { sizeof(u32) },
};
