/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Emits calls and returns.
 *
 * User space knows the outer `emitted` frames of a call stack. The others were filtered out, may
 * yet prove too short for -t, or found the ring full. A frame is emitted late, with its true start,
 * as soon as anything inside it has to be; so the tree is whole whatever was left out.
 */
#pragma once

#include "calls/call_stack.h"
#include "core/emit.h"

/* Emits the frames below this depth that are not yet known. */
int emit__calls_up_to(struct thread *thread, __u32 depth);

/* Emits the same frames as those of a child that the thread has forked. Returns how many. */
int emit__inherited_calls(struct thread *thread, const struct who *child);

static __always_inline int emit__call_record(struct thread *thread,
					     const struct shadow_frame *frame, struct record head,
					     __u8 flags, __u64 held_ns)
{
	struct call_record record = { head, thread->call_stack.id, frame->key.function, flags,
				      held_ns };

	if (held_ns)
		return emit__try(thread, &record.head, sizeof(record));
	return emit__try(thread, &record.head, offsetof(struct call_record, held_ns));
}

/* For the frame that was just pushed at `depth`. */
static __always_inline void emit__call(struct thread *thread, const struct shadow_frame *frame,
				       __u32 depth)
{
	struct record head = { frame->start_ns, thread->who, RECORD_CALL, .detail = depth };

	if (frame->flags & FRAME_INHERITED && depth < thread->image.inherited) {
		thread->call_stack.emitted = depth + 1;
		return;
	}
	if (config.filtered && (!frame->wanted || config.min_duration_ns))
		return;
	if (thread->call_stack.emitted < depth)
		emit__calls_up_to(thread, depth + 1);
	else if (!emit__call_record(thread, frame, head, frame->flags, 0))
		thread->call_stack.emitted = depth + 1;
}

/* For the frame at `depth`, which is about to be popped. */
static __always_inline void emit__return(struct thread *thread, const struct shadow_frame *frame,
					 __u32 depth, enum frame_end how, __u64 now)
{
	struct record head = { now, thread->who, RECORD_RETURN, .detail = depth };

	if (thread->call_stack.emitted <= depth) {
		if (config.filtered &&
		    (!frame->wanted || (now - frame->start_ns < config.min_duration_ns &&
					!(frame->flags & FRAME_CONTEXT))))
			return;
		if (emit__calls_up_to(thread, depth + 1)) {
			emit__lose(thread, 2);
			return;
		}
	}
	thread->call_stack.emitted = depth;
	if (emit__call_record(thread, frame, head, how, 0))
		emit__lose(thread, 1);
}

/*
 * For any other event of the thread, before it is written: emits what is held back, so that the
 * event nests in the right call. Returns false if the filters drop the call that it happens in.
 */
static __always_inline bool emit__pending_calls(struct thread *thread)
{
	struct call_stack *call_stack = &thread->call_stack;

	if (!config.emits_calls || thread->busy || call_stack->emitted == call_stack->depth ||
	    call_stack->gaps != thread->image.gaps)
		return true;
	if (config.filtered && call_stack__slot(thread, call_stack->depth - 1)->dropped)
		return false;
	emit__calls_up_to(thread, call_stack->depth);
	return true;
}
