/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Joins the stretches of a generator or coroutine into one call, by the address of its frame. */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

HASH_MAP(paused, struct paused_key, struct paused_call, MAX_PAUSED);

/* For the top frame, a generator's, as it is popped. Sets the shadow's `times`. */
int paused__end_stretch(struct shadow *shadow, __u32 how, __u64 now);

/* For a generator that the stack passes by: it begins, or with an enum frame_end, leaves.
 * Returns whether its start was known. */
#define PAUSED_BEGINS (-1)
int paused__pass(struct shadow *shadow, __u64 frame, int how);

/* When some generators last yielded, kept apart from the map for the length of one batch. */
#define NR_RECENT_PAUSES 32

struct recent_pause {
	__u64 frame, ns;
	bool changed;
};

static __always_inline struct recent_pause *
paused__recent(struct recent_pause all[NR_RECENT_PAUSES], __u64 frame)
{
	return &all[(frame * 0x9e3779b97f4a7c15 >> 32) % NR_RECENT_PAUSES];
}

/* Brings the map up to date, and empties the entry. */
int paused__settle(struct shadow *shadow, struct recent_pause *recent);
