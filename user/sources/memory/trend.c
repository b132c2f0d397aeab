// SPDX-License-Identifier: MIT
#include "sources/memory/trend.h"

#include "base/clock.h"

/* A high is forgotten after so long, or one large temporary would hide a leak for ever. */
#define MEMORY_NS (8 * NS_PER_SEC)

/* A process grows if it has had a few gains, some way apart, within a share of its time so far. */
#define GAINS_APART_NS (100 * NS_PER_MS)
#define MIN_SPAN_NS    (5 * NS_PER_SEC)
#define SPAN_SHARE     2

void trend__end_period(struct trend *trend, u64 now)
{
	s64 kept = trend->total.lowest;

	trend->total.lowest = trend->total.now;
	if (now > trend->recent_since_ns + MEMORY_NS) {
		trend->high = trend->recent_high;
		trend->recent_high = 0;
		trend->recent_since_ns = now;
	}
	trend->recent_high = MAX(trend->recent_high, kept);
	if (kept <= trend->high)
		return;
	trend->gained += kept - trend->high;
	trend->high = kept;
	if (now > trend->gain_ns[(trend->gains - 1) % NR_GAINS] + GAINS_APART_NS)
		trend->gain_ns[trend->gains++ % NR_GAINS] = now;
}

bool trend__is_rising(const struct trend *trend, u64 age_ns, u64 now)
{
	return trend->gains >= NR_GAINS && now < trend->gain_ns[trend->gains % NR_GAINS] +
							   MAX(MIN_SPAN_NS, age_ns / SPAN_SHARE);
}
