// SPDX-License-Identifier: MIT
#include "model/durations.h"

#include "base/alloc.h"

void latency__widen(struct latency **latency, u32 bucket)
{
	cleanup(free) struct latency *old = *latency;
	u32 first = old ? MIN(old->first, bucket) : bucket;
	u32 len = MAX(old ? old->first + old->len : 0, bucket + 1) - first;
	struct latency *new = xcalloc(1, sizeof(*new) + len * sizeof(u64));

	new->first = first;
	new->len = len;
	if (old)
		memcpy(&new->counts[old->first - first], old->counts, old->len * sizeof(u64));
	*latency = new;
}

void latency__add(struct latency **sum, const struct latency *latency)
{
	if (!latency)
		return;
	/* The far end first, so that it widens twice at most. */
	latency__add_to_bucket(sum, latency->first + latency->len - 1, 0);
	for (u32 i = 0; i < latency->len; i++)
		latency__add_to_bucket(sum, latency->first + i, latency->counts[i]);
}

u64 latency__percentile(const struct latency *latency, u32 percent, u64 min_ns, u64 max_ns)
{
	u64 all = 0, rank;
	u32 i = 0;

	if (!latency)
		return 0;
	for (u32 each = 0; each < latency->len; each++)
		all += latency->counts[each];
	rank = howmany(all * percent, 100);
	if (rank >= all)
		return max_ns;
	if (rank <= 1)
		return min_ns;
	for (u64 below = 0; (below += latency->counts[i]) < rank;)
		i++;
	return MIN(MAX(latency__middle(latency->first + i, LATENCY_BITS), min_ns), max_ns);
}
