/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The buckets of a latency histogram: two to each doubling, from 256 ns to nine minutes. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

#define LATENCY_BUCKETS	   64
#define LATENCY_FIRST_LOG2 8

static inline __u32 latency__bucket(__u64 ns)
{
	__u64 rest = ns >> (LATENCY_FIRST_LOG2 - 1);
	__u32 doublings = 0;

	if (rest < 2)
		return 0;
	if (rest >> 32)
		return LATENCY_BUCKETS - 1;

	/* Shift down to the two leading bits. BPF cannot count zeroes, and a branch would miss. */
	for (__u32 step = 16; step; step /= 2) {
		__u32 shift = (__u32)((1 - (rest >> step)) >> 63) * step;

		rest >>= shift;
		doublings += shift;
	}
	return 2 * doublings + (__u32)rest - 1;
}

/* The shortest duration that falls into the bucket. */
static inline __u64 latency__floor(__u32 bucket)
{
	if (!bucket)
		return 0;
	return (__u64)(2 + (bucket - 1) % 2) << (LATENCY_FIRST_LOG2 - 1 + (bucket - 1) / 2);
}
