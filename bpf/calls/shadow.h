/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Pushing and popping the shadow stack. Each is a call or a return, emitted or aggregated. */
#pragma once

#include "core/frame.h"
#include "shadow_state.h"

/* For shadow__pop(): the frame and the thread state have to be asked. */
#define END_ASK (END_UNKNOWN + 1)

/*
 * Fails with -ENOENT, and changes nothing, if the frame's name has not been learnt; unless `flags`
 * has PUSH_NAMELESS. The other flags are FRAME_*.
 */
#define PUSH_NAMELESS 0x80
int shadow__push(struct shadow *shadow, const struct frame *frame, __u32 flags);

int shadow__pop(struct shadow *shadow, __u32 how);

int shadow__push_foreign(struct shadow *shadow, __u32 function, __u64 stack_pointer);

/* Pops the foreign frames on top that began at this stack pointer, or deeper; the last as `how`. */
int shadow__pop_foreign(struct shadow *shadow, __u64 stack_pointer, __u32 how);

/* Pops everything, as END_UNKNOWN. */
int shadow__abandon(struct shadow *shadow);
