/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Joins the stretches of a generator or coroutine into one call, by the address of its frame. */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

HASH_MAP(paused, struct paused_key, struct paused_call, MAX_PAUSED);

/* For the top frame, a generator's, as it is popped. Sets the shadow's `times`. */
int paused__end_stretch(struct shadow *shadow, __u32 how, __u64 now);
