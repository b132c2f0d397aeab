// SPDX-License-Identifier: MIT
#include "sources/gil.h"

#include "base/alloc.h"
#include "decode/stacks.h"
#include "event_record.h"

struct gil_wait {
	u32 image;
	u64 gil;
	stack_ref stack;
	u64 changed_ns; /* when the wait began, or the GIL last changed hands */
	u64 longest_ns;
	u32 holder_tid;
	stack_ref holder_stack;
};

void gil_waits__forget_thread(struct stream *stream, u32 tid)
{
	free(hashmap__remove(&stream->gil_waits, tid));
}

int gil_waits__decode_wanted(struct stream *stream, const struct record *record, size_t size)
{
	struct gil_wait wait = { record->who.image, ((const struct gil_record *)record)->gil,
				 stacks__take(stream, record), .changed_ns = record->ts };

	gil_waits__forget_thread(stream, record->who.tid);
	hashmap__slot(&stream->gil_waits, record->who.tid)->pointer = xmemdup(&wait, sizeof(wait));
	return 0;
}

/* A thread that has just taken the GIL may wake another too, but is never the longest holder. */
int gil_waits__decode_released(struct stream *stream, const struct record *record, size_t size)
{
	stack_ref stack = stacks__take(stream, record);

	hashmap__for_each(&stream->gil_waits, entry) {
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

int gil_waits__decode_taken(struct stream *stream, const struct record *record, size_t size)
{
	cleanup(free) struct gil_wait *wait = hashmap__remove(&stream->gil_waits, record->who.tid);
	struct event event = event_for(EVENT_GIL_WAIT, record);

	/* Its beginning was lost, and has been counted. */
	if (!wait)
		return 0;
	event.stack = wait->stack;
	event.gil = (struct gil_event){ ((const struct gil_record *)record)->duration_ns,
					wait->holder_tid, wait->holder_stack };
	return stream__push(stream, &event);
}
