/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The steps of a push and a pop that the slow path and the fast path share. */
#pragma once

#include "calls/emit_calls.h"
#include "calls/focus.h"
#include "calls/paused.h"
#include "calls/tree.h"
#include "calls/watched.h"
#include "core/frame.h"

static __always_inline __u64 shadow__now(const struct shadow *shadow)
{
	return shadow->now ?: bpf_ktime_get_ns();
}

/* FRAME_RESUMED or 0 for the frame of a generator; negative if this is no call of it yet. */
static __always_inline int shadow__generator_flags(const struct shadow *shadow, int offset,
						   int first_offset)
{
	int progress = offset - first_offset;

	/* From 3.15 a generator expression runs a RESUME before its generator is made. */
	if (progress < -shadow->thread.image.layout.generator_prologue)
		return -1;
	return progress > 0 ? FRAME_RESUMED : 0;
}

/* The slot for a new frame, or NULL if the stack is too deep. */
static __always_inline struct shadow_frame *shadow__make_room(struct shadow *shadow)
{
	__u32 depth = shadow->call_stack.depth;

	if (depth >= MAX_DEPTH) {
		shadow->too_deep = true;
		count(COUNT_TOO_DEEP);
		return NULL;
	}
	if (depth - shadow->call_stack.spilled >= SHADOW_WINDOW)
		call_stack__spill(shadow);
	return call_stack__slot(shadow, depth);
}

/* Applies the filters to a frame that is being pushed. */
static __always_inline void shadow__apply_filters(struct shadow_frame *frame,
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

/* In a batch its frame is gone by now. But functions with values are kept out of those. */
static __always_inline bool shadow__can_read(const struct shadow *shadow)
{
	return config.values && !(config.batches && shadow->batch.taking);
}

/* `top` is the next slot, with its function in it. `node` is 0 if it has to be looked up. */
static __always_inline void shadow__begin(struct shadow *shadow, struct shadow_frame *top,
					  __u8 verdict, __u32 node)
{
	static const struct shadow_frame nobody;
	__u32 depth = shadow->call_stack.depth;
	const struct shadow_frame *parent = depth ? call_stack__slot(shadow, depth - 1) : &nobody;
	bool is_due;

	top->key.image = shadow->thread.who.image;
	top->node = node;
	if (config.aggregate)
		tree__enter(&shadow->thread, top, parent);
	else if (config.filtered)
		shadow__apply_filters(top, parent, verdict);
	else if (config.watch)
		top->wanted = watch__wants(verdict);
	if (config.values) {
		top->has_values = verdict & MATCHES_VALUES &&
				  (top->wanted || (config.emits_calls && !config.filtered));
		top->rejected = false;
	}
	is_due = shadow__can_read(shadow) && top->has_values && !(top->flags & FRAME_CONTEXT) &&
		 !(config.watch && top->flags & FRAME_RESUMED);

	/* Read as late as can be: after the name was sent, and with the least of our own time. */
	top->start_ns = is_due ? 0 : shadow__now(shadow);
	shadow->call_stack.depth = depth + 1;
	shadow->last_left = 0;
	if (is_due) {
		shadow->due = DUE_CALL;
		shadow->due_verdict = verdict;
	} else if (config.emits_calls) {
		emit__call(shadow, top, depth);
	} else if (config.watch) {
		watch__begin(shadow, top);
	}
}

static __always_inline void shadow__end(struct shadow *shadow, __u32 how, __u64 now)
{
	__u32 depth = shadow->call_stack.depth - 1;
	struct shadow_frame *top = call_stack__slot(shadow, depth);

	if (top->generator && (config.aggregate || config.emits_calls))
		paused__end_stretch(shadow, how, now);
	if (config.aggregate) {
		tree__leave(shadow, top, how, now);
	} else if (shadow__can_read(shadow) && config.reads_at_return && top->has_values &&
		   how == END_RETURN) {
		shadow->due = DUE_RETURN;
		shadow->due_ns = now;
	} else if (config.emits_calls) {
		emit__return(shadow, top, depth, how, now);
	} else if (top->wanted && how != END_YIELD) {
		watch__emit(shadow, top, RECORD_WATCH_END, how);
	}

	shadow->last_left = top->stack_pointer ? 0 : top->address;
	shadow->too_deep = false;
	if (focus__is_at(shadow, depth))
		shadow->call_stack.focus_bucket = 0;
	shadow->call_stack.depth = depth;
	if (shadow->call_stack.spilled && depth - shadow->call_stack.spilled < 2)
		call_stack__fill(shadow);
}
