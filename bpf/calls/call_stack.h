/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where a shadow stack's frames are kept. The innermost ones sit in a window in the thread's state,
 * so that a call needs no lookup; the outer ones, and those of suspended call stacks, spill into a
 * map. The top two are always in the window.
 */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

HASH_MAP(spilled, struct spill_key, struct shadow_frame, MAX_SPILLED);
HASH_MAP(suspended, struct call_stack_key, struct call_stack, MAX_THREADS);

/* Only with config.exact. */
static __always_inline struct shadow *shadow__of(struct thread *thread)
{
	return (struct shadow *)thread;
}

/* Calls have gone unseen since the stack was last in step. */
static __always_inline bool shadow__is_stale(const struct shadow *shadow)
{
	return shadow->call_stack.gaps != shadow->thread.image.gaps;
}

/*
 * Then only watched frames are seen to come and go. The stack has those, and the outermost frame
 * for the chain to lead to; that one may have ended unseen.
 */
static __always_inline bool shadow__is_sparse(void)
{
	return config.patch && !config.batches;
}

static __always_inline struct shadow_frame *call_stack__slot(struct shadow *shadow, __u32 depth)
{
	return &shadow->window[depth % SHADOW_WINDOW];
}

/* The address of the top frame (0), or of the one below it (1); 0 if there is none. */
static __always_inline __u64 call_stack__top(struct shadow *shadow, __u32 below)
{
	__u32 depth = shadow->call_stack.depth;

	return depth > below ? call_stack__slot(shadow, depth - 1 - below)->address : 0;
}

static __always_inline struct spill_key call_stack__spill_key(const struct shadow *shadow,
							      __u32 depth)
{
	return (struct spill_key){ shadow->thread.who.image, shadow->call_stack.id, depth };
}

/* Move the window's outermost frame out, and the innermost spilled one back in. */
int call_stack__spill(struct shadow *shadow);
int call_stack__fill(struct shadow *shadow);

/* Puts the thread's call stack aside and takes up the one with this root, or else an empty one. */
int call_stack__switch(struct shadow *shadow, __u64 root);
