/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Counts a thread's traps, and tells user space now and then, so that nobody has to poll. */
#pragma once

#include "core/process.h"
#include "shadow_state.h"

#define MANY_HITS 8192 /* some milliseconds' worth */
#define FEW_HITS  256  /* fewer are not worth a notification when the thread exits */

#define MANY_WATCHPOINT_HITS 1024
#define MANY_BATCHED	     (1 << 18)
#define LONG_HELD_NS	     10000000

int cost__report(struct shadow *shadow);

static __always_inline void cost__count(struct shadow *shadow, union cookie cookie)
{
	shadow->cost.stepped += cookie.stepped;
	if (++shadow->cost.hits >= MANY_HITS)
		cost__report(shadow);
}

static __always_inline void cost__count_watchpoint(struct shadow *shadow)
{
	if (++shadow->cost.watchpoint_hits >= MANY_WATCHPOINT_HITS)
		cost__report(shadow);
}

static __always_inline void cost__add_hold(struct shadow *shadow, __u64 ns)
{
	shadow->cost.held_ns += ns;
	cost__report(shadow);
}

static __always_inline void cost__check_batches(struct shadow *shadow)
{
	if (shadow->cost.batched >= MANY_BATCHED || shadow->cost.held_ns >= LONG_HELD_NS)
		cost__report(shadow);
}
