/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keeps the shadow stack in step with the interpreter's frame chain, which is the truth.
 *
 * Going up the chain from a probe's frame, the first frame that the shadow stack knows is nearly
 * always its top. Frames passed on the way were never entered: shims, or generators that pass a
 * throw() on. If it is the one below the top, the top has ended. If there is none, the chain
 * belongs to another call stack, as after a greenlet switch, or to one that is not known, as after
 * attaching, a fork or a gap; then its frames are pushed as context.
 */
#pragma once

#include "calls/call_stack.h"
#include "calls/shadow.h"

struct sighting {
	__u64 frame;   /* the innermost one that is on the chain, or 0 */
	__u64 gone;    /* one that has just been taken off it, or 0 */
	__u32 how;     /* the top has ended, if it has */
	bool entering; /* `frame` is new, and the caller will push it */
};

/* True if the chain leads into the thread's call stack, which is then in step. */
bool reconcile__within_call_stack(struct shadow *shadow, const struct sighting *seen);

/* Takes up the call stack that the chain belongs to. Returns 0 if the chain is empty, else 1. */
int reconcile__across_call_stacks(struct shadow *shadow, const struct sighting *seen);

/*
 * Fails with -ESTALE if the call stack has to be rebuilt from the chain at shadow->wanted, with
 * -EFAULT if a page is needed, and with -E2BIG when too deep.
 */
static __always_inline int reconcile(struct shadow *shadow, const struct sighting *seen)
{
	int has_frames;

	if (reconcile__within_call_stack(shadow, seen))
		return 0;
	if (shadow->too_deep && !shadow__is_stale(shadow))
		return -E2BIG;
	has_frames = reconcile__across_call_stacks(shadow, seen);
	if (has_frames < 0)
		return has_frames;
	if (has_frames)
		return reconcile__within_call_stack(shadow, seen) ? 0 : -ESTALE;
	if (shadow__is_stale(shadow) || (seen->entering && call_stack__top(shadow, 0)))
		return -ESTALE;

	/* Nothing is left on the chain, so the frame that has ended was a root. */
	if (call_stack__top(shadow, 0) && !call_stack__top(shadow, 1))
		shadow__pop(shadow, seen->how);
	return 0;
}

/*
 * Where focus.h has frames passed by, the way to the outermost one can be long, and an exception
 * would have it gone for each frame that it takes. So a climb may end at a frame that is known to
 * be on that way: the stubs' last, or the caller of the last that had an exception.
 */
int reconcile__note_landmark(struct shadow *shadow, __u64 raising);

/* Follows -ESTALE, once the names on the chain have been learnt. */
int reconcile__rebuild(struct shadow *shadow);
