/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Sums short calls by node and bucket, to add them to the tree together: that takes two lookups,
 * which cost more than all the rest of a call under --patch. User space has that done before it
 * reads the tree.
 */
#pragma once

#include "calls/tree.h"

#define NR_TALLIES   8192
#define MAX_TALLY_NS 0xffff

/* In place of a bucket: the stretches of generators between their first and their last. */
#define TALLY_STRETCHES 255

struct tally {
	struct node_key key;
	__u32 node;
	__u16 bucket, min_ns, max_ns;
	bool listed;
	__u32 calls;
	__u64 total_ns, suspended_ns;
};

struct tallies {
	struct tally all[NR_TALLIES];
	__u16 listed[NR_TALLIES]; /* those that may have calls */
	__u32 nr_listed;
};

int tally__flush(struct tally *tally);
int tallies__flush(struct tallies *tallies);

/* As latency__bucket(), by a table. */
static __always_inline __u32 tally__bucket(__u16 ns)
{
	static const __u8 shifts[(MAX_TALLY_NS >> (LATENCY_BITS + 1)) + 1] = {
		0,
		1,
		[2 ... 3] = 2,
		[4 ... 7] = 3,
		[8 ... 15] = 4,
		[16 ... 31] = 5,
		[32 ... 63] = 6,
		[64 ... 127] = 7,
		[128 ... 255] = 8,
		[256 ... 511] = 9,
		[512 ... 1023] = 10,
		[1024 ... 2047] = 11,
	};
	__u32 shift = shifts[ns >> (LATENCY_BITS + 1)];

	return (shift << LATENCY_BITS) + (ns >> shift);
}

static __always_inline __u32 tally__index(__u32 node, __u32 bucket)
{
	return (node * 83 + bucket) % NR_TALLIES;
}

/* NULL unless there is a tally for such calls. */
static __always_inline struct tally *tallies__add(struct tallies *tallies, __u32 node, __u32 bucket,
						  __u16 ns)
{
	__u32 index = tally__index(node, bucket);
	struct tally *tally = &tallies->all[index];

	if (tally->node != node || tally->bucket != bucket)
		return NULL;
	if (!tally->listed) {
		tallies->listed[tallies->nr_listed++ % NR_TALLIES] = index;
		tally->listed = true;
	}
	tally->calls++;
	tally->total_ns += ns;
	if (ns < tally->min_ns)
		tally->min_ns = ns;
	if (ns > tally->max_ns)
		tally->max_ns = ns;
	return tally;
}

/* For the calls like this one, which itself goes to the tree and so makes their entries there. */
static __always_inline void tallies__open(struct tallies *tallies, const struct shadow_frame *frame,
					  __u32 bucket, __u16 ns)
{
	struct tally *tally = &tallies->all[tally__index(frame->node, bucket)];

	if (tally->node == frame->node && tally->bucket == bucket)
		return;
	if (tally->calls)
		tally__flush(tally);
	*tally = (struct tally){ frame->key, frame->node, bucket, ns, ns, tally->listed };
}
