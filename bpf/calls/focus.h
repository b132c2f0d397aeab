/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Under --patch with -F, the stubs pass by whatever no function of -F or -N has called. The shadow
 * stack then has the outermost frame, for the chain to lead to, and on it the outermost match with
 * all that this calls. The stubs may report more than that, but never less. They report every
 * generator, whose times count from its first stretch wherever that ran.
 *
 * Frames that were pushed before the stubs went in, or as context, would end unseen. They are shed
 * as soon as no match is on top of them.
 */
#pragma once

#include "calls/call_stack.h"
#include "core/peek.h"
#include "stub_area.h"

static __always_inline bool focus__matches(__u8 verdict)
{
	return config.focus && verdict & (MATCHES_ONLY | MATCHES_DROP);
}

static __always_inline bool focus__is_outside(const struct shadow *shadow)
{
	return config.focus && !shadow->call_stack.focus_bucket &&
	       shadow->thread.image.patch == PATCH_IN;
}

static __always_inline bool focus__passes_by(const struct shadow *shadow, __u8 verdict)
{
	return focus__is_outside(shadow) && shadow->call_stack.depth && !focus__matches(verdict);
}

static __always_inline bool focus__must_shed(const struct shadow *shadow)
{
	return focus__is_outside(shadow) && shadow->call_stack.depth > 1;
}

/* Before a push. */
static __always_inline void focus__enter(struct shadow *shadow, __u64 code, __u8 verdict)
{
	if (!focus__matches(verdict) || shadow->call_stack.focus_bucket)
		return;
	shadow->call_stack.landmark = 0;
	shadow->call_stack.focus_bucket = BUCKET_OF(code) + 1;
	shadow->call_stack.focus_depth = shadow->call_stack.depth;
}

/* 0 unless that is known to be on this call stack, and was passed by. */
static __always_inline __u64 focus__last_frame_of_stubs(struct shadow *shadow)
{
	const struct batch_cursor *cursor = &shadow->batch;

	if (!focus__is_outside(shadow) || !cursor->slot || cursor->root != shadow->call_stack.root)
		return 0;
	return peek_word(&shadow->thread, cursor->slot + SLOT_TOP);
}

/* Whether the frame at this depth is the outermost match. */
static __always_inline bool focus__is_at(const struct shadow *shadow, __u32 depth)
{
	return config.focus && depth == shadow->call_stack.focus_depth;
}
