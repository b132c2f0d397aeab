// SPDX-License-Identifier: MIT
#include "sources/calls.h"

#include "decode/images.h"
#include "kernel/maps.h"
#include "sources/initial_stacks.h"

_Static_assert(SAME(FRAME_RESUMED, CALL_RESUME) && SAME(FRAME_CONTEXT, CALL_CONTEXT) &&
		       SAME(FRAME_INHERITED, CALL_INHERITED),
	       "a record's flags are an event's");
_Static_assert(SAME(END_RETURN, HOW_RETURN) && SAME(END_YIELD, HOW_YIELD) &&
		       SAME(END_EXCEPTION, HOW_EXCEPTION) && SAME(END_UNKNOWN, HOW_UNKNOWN),
	       "a record's ends are an event's");

int calls__decode_call(struct stream *stream, const struct record *record, size_t size)
{
	const struct call_record *call = (const void *)record;
	struct event event = event_for(EVENT_CALL, record);

	event.call.stack_id = call->call_stack;
	event.call.depth = record->detail;
	event.call.function = image__function_ref(stream, images__find(stream, record->who.image),
						  call->function);
	event.call.flags = call->flags;
	if (size >= sizeof(*call))
		event.call.duration_ns = call->held_ns;
	if (stream->initial_stacks.len && initial_stacks__repeats(stream, &event))
		return 0;
	return stream__push(stream, &event);
}

int calls__decode_return(struct stream *stream, const struct record *record, size_t size)
{
	const struct call_record *call = (const void *)record;
	struct event event = event_for(EVENT_RETURN, record);

	event.call.stack_id = call->call_stack;
	event.call.depth = record->detail;
	event.call.how = call->flags;
	return stream__push(stream, &event);
}

struct unemitted {
	struct stream *stream;
	u64 now;
	int err;
};

static bool push_unemitted(void *context, const void *key, const void *value)
{
	const struct thread *thread = value;
	const struct call_stack *call_stack = &thread->call_stack;
	struct unemitted *job = context;
	int spilled = bpf_map__fd(job->stream->programs->bpf->maps.spilled);

	if (call_stack->gaps != thread->image.gaps)
		return false;
	for (u32 depth = call_stack->emitted; !job->err && depth < call_stack->depth; depth++) {
		struct spill_key where = { thread->who.image, call_stack->id, depth };
		struct shadow_frame frame = thread->window[depth % SHADOW_WINDOW];
		struct call_record record;

		if (depth < call_stack->spilled && bpf_map_lookup_elem(spilled, &where, &frame))
			break;
		record = (struct call_record){
			{ job->now, thread->who, RECORD_CALL, .detail = depth },
			call_stack->id,
			frame.key.function,
			frame.flags,
			job->now - MIN(frame.start_ns, job->now),
		};
		job->err = calls__decode_call(job->stream, &record.head, sizeof(record));
	}
	return false;
}

int calls__push_unemitted(struct stream *stream, u64 now)
{
	struct unemitted job = { stream, now, 0 };

	return bpf_map__visit(stream->programs->bpf->maps.threads, push_unemitted, &job) ?: job.err;
}
