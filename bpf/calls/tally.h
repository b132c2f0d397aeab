/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Sums short calls by node and bucket, to add them to the tree together: that takes two lookups,
 * which cost more than all the rest of a call under --patch.
 */
#pragma once

#include "calls/tree.h"

#define NR_TALLIES   512
#define MAX_TALLY_NS 0xffff

struct tally {
	struct node_key key;
	__u32 node;
	__u16 bucket, min_ns, max_ns;
	bool listed;
	__u32 calls;
	__u64 total_ns;
};

struct tallies {
	struct tally all[NR_TALLIES];
	__u16 listed[NR_TALLIES]; /* those that may have calls */
	__u32 nr_listed;
};

int tally__flush(struct tally *tally);
int tallies__flush(struct tallies *tallies);

/* Returns false for the first call of its kind: that is to go to the tree, and so make its entries.
 */
static __always_inline bool tallies__add(struct tallies *tallies, const struct shadow_frame *frame,
					 __u16 ns)
{
	__u32 bucket = latency__bucket(ns, LATENCY_BITS);
	__u32 index = (frame->node * 37 + bucket) % NR_TALLIES;
	struct tally *tally = &tallies->all[index];

	if (tally->node != frame->node || tally->bucket != bucket) {
		tally__flush(tally);
		tally->key = frame->key;
		tally->node = frame->node;
		tally->bucket = bucket;
		return false;
	}
	if (!tally->calls++) {
		tally->total_ns = tally->min_ns = tally->max_ns = ns;
		if (!tally->listed)
			tallies->listed[tallies->nr_listed++ % NR_TALLIES] = index;
		tally->listed = true;
		return true;
	}
	tally->total_ns += ns;
	if (ns < tally->min_ns)
		tally->min_ns = ns;
	if (ns > tally->max_ns)
		tally->max_ns = ns;
	return true;
}
