/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Pushing and popping the shadow stack. Each is a call or a return, emitted or aggregated. */
#pragma once

#include "calls/call_stack.h"
#include "core/frame.h"

/* For shadow__pop(): the frame and the thread state have to be asked. */
#define END_ASK (END_UNKNOWN + 1)

/*
 * Fails with -ENOENT, and changes nothing, if the frame's name has not been learnt; unless `flags`
 * has PUSH_NAMELESS. With PUSH_IN_FOCUS, context too may be passed by. The other flags are FRAME_*.
 */
#define PUSH_NAMELESS 0x80
#define PUSH_IN_FOCUS 0x40
int shadow__push(struct shadow *shadow, const struct frame *frame, __u32 flags);

int shadow__pop(struct shadow *shadow, __u32 how);

int shadow__push_foreign(struct shadow *shadow, __u32 function, __u64 stack_pointer);

/* Pops the foreign frames on top that began at this stack pointer, or deeper; the last as `how`. */
int shadow__pop_foreign(struct shadow *shadow, __u64 stack_pointer, __u32 how);

/* Pops the outermost frame of a sparse stack, if that is all that it has, and is not watched. */
static __always_inline void shadow__drop_anchor(struct shadow *shadow)
{
	if (shadow__is_sparse() && shadow->call_stack.depth == 1 &&
	    !call_stack__slot(shadow, 0)->wanted)
		shadow__pop(shadow, END_UNKNOWN);
}

/* Pops the frames that focus.h has no use for. */
int shadow__shed(struct shadow *shadow);

/* Pops everything, as END_UNKNOWN. */
int shadow__abandon(struct shadow *shadow);
