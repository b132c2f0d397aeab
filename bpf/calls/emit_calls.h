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
int emit__calls_up_to(struct shadow *shadow, __u32 depth);

/* Emits the same frames as those of a child that the thread has forked. Returns how many. */
int emit__inherited_calls(struct shadow *shadow, const struct who *child);

static __always_inline int emit__call_record(struct shadow *shadow,
					     const struct shadow_frame *frame, struct record head,
					     __u8 flags, __u64 held_ns)
{
	struct call_record record = { head, shadow->call_stack.id, frame->key.function, flags,
				      held_ns };

	if (held_ns)
		return emit__try(&shadow->thread, &record.head, sizeof(record));
	return emit__try(&shadow->thread, &record.head, offsetof(struct call_record, held_ns));
}

/* For the frame that was just pushed at `depth`. */
static __always_inline void emit__call(struct shadow *shadow, const struct shadow_frame *frame,
				       __u32 depth)
{
	struct record head = { frame->start_ns, shadow->thread.who, RECORD_CALL, .detail = depth };

	if (frame->flags & FRAME_INHERITED && depth < shadow->thread.image.inherited) {
		shadow->call_stack.emitted = depth + 1;
		return;
	}
	if (config.filtered && (!frame->wanted || config.min_duration_ns))
		return;
	if (shadow->call_stack.emitted < depth)
		emit__calls_up_to(shadow, depth + 1);
	else if (!emit__call_record(shadow, frame, head, frame->flags, 0))
		shadow->call_stack.emitted = depth + 1;
}

static __always_inline int emit__return_record(struct shadow *shadow,
					       const struct shadow_frame *frame, struct record head,
					       enum frame_end how)
{
	struct resumed_record record = { { head, shadow->call_stack.id, frame->key.function, how },
					 shadow->times };

	if (frame->flags & FRAME_RESUMED)
		return emit__try(&shadow->thread, &record.call.head, sizeof(record));
	return emit__try(&shadow->thread, &record.call.head, offsetof(struct call_record, held_ns));
}

/* Whether a frame that ends now, and was not emitted yet, is not to be. */
static __always_inline bool emit__leaves_out(const struct shadow_frame *frame, __u64 now)
{
	return config.filtered &&
	       (!frame->wanted || (now - frame->start_ns < config.min_duration_ns &&
				   !(frame->flags & FRAME_CONTEXT)));
}

/* For the frame at `depth`, which is about to be popped. */
static __always_inline void emit__return(struct shadow *shadow, const struct shadow_frame *frame,
					 __u32 depth, enum frame_end how, __u64 now)
{
	struct record head = { now, shadow->thread.who, RECORD_RETURN, .detail = depth };

	if (shadow->call_stack.emitted <= depth) {
		if (emit__leaves_out(frame, now))
			return;
		if (emit__calls_up_to(shadow, depth + 1)) {
			emit__lose(&shadow->thread, 2);
			return;
		}
	}
	shadow->call_stack.emitted = depth;
	if (emit__return_record(shadow, frame, head, how))
		emit__lose(&shadow->thread, 1);
}

/*
 * For any other event of the thread, before it is written: emits what is held back, so that the
 * event nests in the right call. Returns false if the filters drop the call that it happens in.
 */
static __always_inline bool emit__pending_calls(struct thread *thread)
{
	struct shadow *shadow = shadow__of(thread);
	struct call_stack *call_stack = &shadow->call_stack;

	if (!config.emits_calls || thread->busy || call_stack->emitted == call_stack->depth ||
	    shadow__is_stale(shadow))
		return true;
	if (config.filtered && call_stack__slot(shadow, call_stack->depth - 1)->dropped)
		return false;
	emit__calls_up_to(shadow, call_stack->depth);
	return true;
}
