/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Tells that garbage is being collected by the collector's own flag, with no probe. */
#pragma once

#include "core/gil.h"
#include "core/tstate.h"
#include "records/sched.h"

/*
 * Whether the running thread is collecting, or waits for one that is. `reason` is why it leaves its
 * CPU, if it does. A free-threaded build stops the others at a lock, and nobody has its GIL.
 */
static __always_inline bool gc__holds_up(struct thread *thread, __u64 tstate, __u8 reason)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 flag = thread->image.globals.collecting;
	__u64 interp = peek_word(thread, tstate + layout->tstate_interp);

	if (layout->interp_gc != ABSENT)
		flag = interp + layout->interp_gc + layout->gc_collecting;
	if (!tstate || !peek_as(int, thread, flag))
		return false;
	if (reason == OFF_LOCK && layout->interp_gil != ABSENT)
		return !gil__is_held(thread, peek_word(thread, interp + layout->interp_gil));
	return reason == OFF_GIL || tstate__is_active(thread, tstate);
}
