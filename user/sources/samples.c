// SPDX-License-Identifier: MIT
#include "sources/samples.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "decode/stacks.h"

struct idler {
	u32 pid, tid;
	stack_ref stack;
	u64 since;
};

void samples__forget_thread(struct stream *stream, u32 tid)
{
	free(hashmap__remove(&stream->idlers, tid));
}

int samples__decode(struct stream *stream, const struct record *record, size_t size)
{
	struct event event = event_for(EVENT_SAMPLE, record);

	samples__forget_thread(stream, record->who.tid);
	event.stack = stacks__take(stream, record);
	event.sample.weight_ns = NS_PER_SEC / stream->opts->sample_hz;
	return stream__push(stream, &event);
}

void samples__begin_idle(struct stream *stream, u32 pid, u32 tid, stack_ref stack, u64 since)
{
	struct hashmap_entry *entry = hashmap__slot(&stream->idlers, tid);

	entry->pointer = entry->pointer ?: xnew(struct idler);
	*(struct idler *)entry->pointer = (struct idler){ pid, tid, stack, since };
}

int samples__decode_idle(struct stream *stream, const struct record *record, size_t size)
{
	samples__begin_idle(stream, record->who.pid, record->who.tid, stacks__take(stream, record),
			    record->ts);
	return 0;
}

static int push_idle(struct stream *stream, struct idler *idler, u64 now)
{
	struct event event = { EVENT_SAMPLE, idler->pid, idler->tid, idler->stack, .ts = now };

	if (now <= idler->since)
		return 0;
	event.sample = (struct sample_event){ now - idler->since, true };
	idler->since = now;
	return stream__push(stream, &event);
}

int samples__decode_idle_over(struct stream *stream, const struct record *record, size_t size)
{
	cleanup(free) struct idler *idler = hashmap__remove(&stream->idlers, record->who.tid);

	return idler ? push_idle(stream, idler, record->ts) : 0;
}

int samples__push_idlers(struct stream *stream, u64 now)
{
	hashmap__for_each(&stream->idlers, entry) {
		int err = push_idle(stream, entry->pointer, now);

		if (err)
			return err;
	}
	return 0;
}
