/* SPDX-License-Identifier: MIT */
/* A histogram of durations, which holds only the range of buckets that is in use. */
#pragma once

#include "base/base.h"
#include "latency.h"

/* One block to free(). NULL is the empty histogram. */
struct latency {
	u32 first, len;
	u64 counts[];
};

static inline u64 latency__in_bucket(const struct latency *latency, u32 bucket)
{
	if (!latency || bucket - latency->first >= latency->len)
		return 0;
	return latency->counts[bucket - latency->first];
}

/* Makes room for a bucket, which moves the histogram. */
void latency__widen(struct latency **latency, u32 bucket);

static inline void latency__add_to_bucket(struct latency **latency, u32 bucket, u64 count)
{
	if (!*latency || bucket - (*latency)->first >= (*latency)->len)
		latency__widen(latency, bucket);
	(*latency)->counts[bucket - (*latency)->first] += count;
}

static inline void latency__count(struct latency **latency, u64 ns)
{
	latency__add_to_bucket(latency, latency__bucket(ns, LATENCY_BITS), 1);
}

void latency__add(struct latency **sum, const struct latency *latency);

/*
 * The shortest duration that so many percent do not exceed, to within half a bucket; 0 if there
 * are none. The shortest and the longest of all are known exactly.
 */
u64 latency__percentile(const struct latency *latency, u32 percent, u64 min_ns, u64 max_ns);
