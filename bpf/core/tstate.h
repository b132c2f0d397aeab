/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the running thread's PyThreadState, from any kind of program. Thread-local storage would
 * not do: it is laid out differently in each build, and is cleared while the GIL is released.
 */
#pragma once

#include "core/peek.h"

/* Returns its address, or 0. `attached`: the thread is known to be running Python code. */
__u64 tstate__find(struct thread *thread, bool attached);

/* The innermost frame; 0 if there is none, or no state. */
static __always_inline __u64 tstate__frame(struct thread *thread, __u64 tstate)
{
	const struct py_layout *layout = &thread->image.layout;
	__u64 frame = tstate ? peek_word(thread, tstate + layout->tstate_frame) : 0;

	if (frame && layout->cframe_frame != ABSENT)
		frame = peek_word(thread, frame + layout->cframe_frame);
	return frame;
}

/* Whether its thread is running it, and so has the GIL if there is one. */
static __always_inline bool tstate__is_active(struct thread *thread, __u64 tstate)
{
	const struct py_layout *layout = &thread->image.layout;

	if (layout->tstate_status == ABSENT)
		return peek_word(thread, thread->image.globals.tstate_current) == tstate;
	return peek_as(__u32, thread, tstate + layout->tstate_status) & layout->status_active;
}
