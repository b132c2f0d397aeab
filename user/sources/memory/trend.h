/* SPDX-License-Identifier: MIT */
/* Tells whether a process grows. Temporaries raise its total and let it fall again, and do not
 * count. */
#pragma once

#include "sources/memory/runs.h"

#define NR_GAINS 4

/* Zeroed, it has none. */
struct trend {
	struct page_total total;
	s64 high, recent_high; /* of what it kept throughout a period */
	u64 recent_since_ns;
	u64 gained; /* pages, since its reader last reset that */
	u64 gain_ns[NR_GAINS];
	u32 gains;
};

void trend__end_period(struct trend *trend, u64 now);

/* `age_ns` is for how long it has been traced. */
bool trend__is_rising(const struct trend *trend, u64 age_ns, u64 now);
