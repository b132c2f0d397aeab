// SPDX-License-Identifier: MIT
/* Waits for the GIL. Of the threads that held it during a wait, the longest holder is blamed. */
#include "records/gil.h"
#include "decode/stacks.h"
#include "sources/source.h"

struct gil_wait {
	u32 image;
	u64 gil;
	stack_ref stack;
	u64 changed_ns; /* when the wait began, or the GIL last changed hands */
	u64 longest_ns;
	u32 holder_tid;
	stack_ref holder_stack;
};

static int decode_wanted(struct source_state *self, const struct record *record, size_t size)
{
	*(struct gil_wait *)source__thread(self, record->who.tid) =
		(struct gil_wait){ record->who.image, ((const struct gil_record *)record)->gil,
				   stacks__take(self->stream, record), .changed_ns = record->ts };
	return 0;
}

/* A thread that has just taken the GIL may wake another too, but is never the longest holder. */
static int decode_released(struct source_state *self, const struct record *record, size_t size)
{
	stack_ref stack = stacks__take(self->stream, record);

	hashmap__for_each(&self->threads, entry) {
		struct gil_wait *wait = entry->pointer;
		u64 held_ns = record->ts - MIN(wait->changed_ns, record->ts);

		if (wait->image != record->who.image || entry->key == record->who.tid ||
		    wait->gil != ((const struct gil_record *)record)->gil)
			continue;
		wait->changed_ns = record->ts;
		if (held_ns < wait->longest_ns)
			continue;
		wait->longest_ns = held_ns;
		wait->holder_tid = record->who.tid;
		wait->holder_stack = stack;
	}
	return 0;
}

static int decode_taken(struct source_state *self, const struct record *record, size_t size)
{
	cleanup(free) struct gil_wait *wait = hashmap__remove(&self->threads, record->who.tid);
	struct event event = event_for(EVENT_GIL_WAIT, record);

	/* Its beginning was lost, and has been counted. */
	if (!wait)
		return 0;
	event.stack = wait->stack;
	event.gil = (struct gil_event){ ((const struct gil_record *)record)->duration_ns,
					wait->holder_tid, wait->holder_stack };
	return stream__push(self->stream, &event);
}

static void keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry) {
		const struct gil_wait *wait = entry->pointer;

		catalog__keep_stack(self->stream->catalog, wait->stack);
		catalog__keep_stack(self->stream->catalog, wait->holder_stack);
	}
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!(self->opts->extra_events & EXTRA_GIL))
		return false;
	programs->config.gil = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__pick(programs, on_gil_futex);
	programs__pick(programs, on_gil_futex_return);
	return true;
}

const struct source gil_source = {
	.choose = choose,
	.decode = { [RECORD_GIL_WANTED] = decode_wanted,
		    [RECORD_GIL_RELEASED] = decode_released,
		    [RECORD_GIL_TAKEN] = decode_taken },
	.lost = source__forget_lost,
	.keep = keep,
	.thread = { sizeof(struct gil_wait) },
};
