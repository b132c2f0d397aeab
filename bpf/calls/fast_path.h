/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What nearly every hit comes to: the top frame makes a call that it has made before, or ends.
 *
 * After a trap the processor predicts little, so each call, lookup and read costs some tens of
 * nanoseconds. These do what the slow path would with the fewest. For programs that may sleep.
 */
#pragma once

#include "core/maps.h"

/* Each returns false, having changed nothing, if the case is any other. */
bool fast_path__enter(struct thread *thread, __u64 address);
bool fast_path__leave(struct thread *thread, __u64 frame, __u32 role, bool unlinked);

/* `frame` is 0 if the site has it in no register. */
static __always_inline bool fast_path__take(struct thread *thread, struct site_meaning meaning,
					    __u64 frame)
{
	if (config.foreign || !thread->call_stack.depth ||
	    thread->call_stack.gaps != thread->image.gaps)
		return false;
	if (meaning.role == ROLE_ENTER)
		return fast_path__enter(thread, frame);
	return fast_path__leave(thread, frame, meaning.role, meaning.unlinked);
}
