/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What nearly every hit comes to: the top frame makes a call that it has made before, or ends.
 *
 * After a trap the processor predicts little, so each call, lookup and read costs some tens of
 * nanoseconds. These do what the slow path would with the fewest. For programs that may sleep.
 */
#pragma once

#include "calls/focus.h"

/* Each returns false, having changed nothing, if the case is any other. */
bool fast_path__enter(struct shadow *shadow, __u64 address);
bool fast_path__leave(struct shadow *shadow, __u64 frame, __u32 role, bool unlinked);

/* `frame` is 0 if the site has it in no register. */
static __always_inline bool fast_path__take(struct shadow *shadow, struct site_meaning meaning,
					    __u64 frame)
{
	if (config.foreign || shadow__is_sparse() || focus__is_outside(shadow) ||
	    !shadow->call_stack.depth || shadow__is_stale(shadow))
		return false;
	if (meaning.role == ROLE_ENTER)
		return fast_path__enter(shadow, frame);
	return fast_path__leave(shadow, frame, meaning.role, meaning.unlinked);
}
