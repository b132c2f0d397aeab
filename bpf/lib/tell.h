/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Tells user space about calls and returns.
 *
 * User space knows the outer `emitted` frames of a call stack. The others were filtered out, may
 * yet prove too short for -t, or found the ring full. A frame is told late, with its true start, as
 * soon as anything inside it has to be; so the tree is whole whatever was left out.
 */
#pragma once

#include "lib/call_stack.h"
#include "lib/emit.h"

/* Tells the frames below this depth that are not yet known. */
int tell__up_to(struct thread *thread, __u32 depth);

/* Tells the same frames as those of a child that the thread has forked. Returns how many. */
int tell__inheritance(struct thread *thread, const struct who *child);

/* Applies the filters to a frame that is being pushed. */
static __always_inline void tell__judge(struct shadow_frame *frame,
					const struct shadow_frame *parent, __u8 verdict)
{
	bool matches = verdict & MATCHES_ONLY;
	bool inside = !config.has_only || matches || parent->level;
	__u16 level = matches ? 0 : parent->level;

	/* Counted from 1, since 0 means outside; hidden frames do not add to it. */
	frame->level = inside ? (level ?: 1) + !(verdict & MATCHES_HIDE) : 0;
	frame->dropped = verdict & MATCHES_DROP || parent->dropped;
	frame->wanted = inside && !frame->dropped &&
			(!config.max_depth || frame->level <= config.max_depth + 1);
}

static __always_inline int tell__one(struct thread *thread, const struct shadow_frame *frame,
				     struct record head, __u8 flags, __u64 held_ns)
{
	struct call_record record = { head, thread->call_stack.id, frame->key.function, flags,
				      held_ns };

	if (held_ns)
		return emit__try(thread, &record.head, sizeof(record));
	return emit__try(thread, &record.head, offsetof(struct call_record, held_ns));
}

/* For the frame that was just pushed at `depth`. */
static __always_inline void tell__call(struct thread *thread, const struct shadow_frame *frame,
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
		tell__up_to(thread, depth + 1);
	else if (!tell__one(thread, frame, head, frame->flags, 0))
		thread->call_stack.emitted = depth + 1;
}

/* For the frame at `depth`, which is about to be popped. */
static __always_inline void tell__return(struct thread *thread, const struct shadow_frame *frame,
					 __u32 depth, enum frame_end how, __u64 now)
{
	struct record head = { now, thread->who, RECORD_RETURN, .detail = depth };

	if (thread->call_stack.emitted <= depth) {
		if (config.filtered &&
		    (!frame->wanted || (now - frame->start_ns < config.min_duration_ns &&
					!(frame->flags & FRAME_CONTEXT))))
			return;
		if (tell__up_to(thread, depth + 1)) {
			emit__lose(thread, 2);
			return;
		}
	}
	thread->call_stack.emitted = depth;
	if (tell__one(thread, frame, head, how, 0))
		emit__lose(thread, 1);
}

/*
 * For any other event of the thread, before it is written: tells what is held back, so that the
 * event nests in the right call. Returns false if the filters drop the call that it happens in.
 */
static __always_inline bool tell__before_event(struct thread *thread)
{
	struct call_stack *call_stack = &thread->call_stack;

	if (!config.emits_calls || thread->busy || call_stack->emitted == call_stack->depth ||
	    call_stack->gaps != thread->image.gaps)
		return true;
	if (config.filtered && call_stack__slot(thread, call_stack->depth - 1)->dropped)
		return false;
	tell__up_to(thread, call_stack->depth);
	return true;
}
