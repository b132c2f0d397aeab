/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The buckets of a latency histogram. Each doubling is cut into 2^bits of equal width, and the
 * shortest durations have one each.
 */
#pragma once

#include "integers.h"

/* With this many, the middle of a bucket is within 3.2% of all that falls into it. */
#define LATENCY_BITS 4

static inline __u32 latency__log2(__u64 ns)
{
#ifdef __bpf__
	__u32 log2 = 0;

	/* BPF cannot count zeroes, and a branch would miss. */
	for (__u32 step = 32; step; step /= 2) {
		__u32 shift = (__u32)(-(ns >> step) >> 63) * step;

		ns >>= shift;
		log2 += shift;
	}
	return log2;
#else
	return 63 - __builtin_clzll(ns);
#endif
}

static inline __u32 latency__bucket(__u64 ns, __u32 bits)
{
	__u32 shift = latency__log2(ns | 1 << bits) - bits;

	return (shift << bits) + (__u32)(ns >> shift);
}

/* The shortest duration that falls into the bucket. */
static inline __u64 latency__floor(__u32 bucket, __u32 bits)
{
	__u32 shift = bucket >> bits ? (bucket >> bits) - 1 : 0;

	return (__u64)(bucket - (shift << bits)) << shift;
}

static inline __u64 latency__middle(__u32 bucket, __u32 bits)
{
	__u64 floor = latency__floor(bucket, bits);

	return floor + (latency__floor(bucket + 1, bits) - floor) / 2;
}
