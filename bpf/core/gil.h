/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Tells the GIL from other locks by the address of its futex, with no symbol and no probe. */
#pragma once

#include "core/peek.h"

/* The GIL that the futex belongs to, or 0. With musl that is known only while its thread waits. */
__u64 gil__at(struct thread *thread, __u64 futex);

static __always_inline bool gil__is_held(struct thread *thread, __u64 gil)
{
	const struct image *image = &thread->image;

	if (image->layout.interp_gil == ABSENT)
		return peek_word(thread, image->globals.tstate_current);
	return peek_as(int, thread, gil + image->layout.gil_locked) > 0;
}
