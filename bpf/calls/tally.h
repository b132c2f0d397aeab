/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Sums short calls by node and bucket, to add them to the tree together: that takes two lookups,
 * which cost more than all the rest of a call under --patch, and far more if the node has left the
 * processor's caches. So the target pays for neither. A tally that makes way for another goes to an
 * outbox, which the tracer empties in its own time.
 */
#pragma once

#include "calls/tree.h"

#define NR_TALLIES	512 /* few, so that they stay in the caches */
#define OUTBOX_TALLIES	8192
#define MAX_TALLY_NS	0xffff
#define MAX_TALLY_CALLS 0xffff

/* In place of a bucket: the stretches of generators between their first and their last. */
#define TALLY_STRETCHES 255

struct tally {
	struct node_key key;
	__u32 node;
	__u16 bucket, calls, min_ns, max_ns;
	__u32 total_ns, suspended_ns;
};

struct tallies {
	struct tally open[NR_TALLIES], outbox[OUTBOX_TALLIES];
	volatile __u32 posted, collected;
};

/* Adds the outbox to the tree, even while another CPU fills it. Returns how many it had. */
int tallies__collect(struct tallies *tallies);

/* Adds those that are open. */
int tallies__close(struct tallies *tallies);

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

/* NULL if the outbox is full. */
static __always_inline struct tally *
tallies__add(struct tallies *tallies, const struct shadow_frame *frame, __u32 bucket, __u16 ns)
{
	struct tally *tally = &tallies->open[(frame->node * 83 + bucket) % NR_TALLIES];

	if (tally->node != frame->node || tally->bucket != bucket ||
	    tally->calls == MAX_TALLY_CALLS) {
		__u32 posted = tallies->posted;

		if (posted - tallies->collected >= OUTBOX_TALLIES || frame->node == NO_NODE)
			return NULL;
		tallies->outbox[posted % OUTBOX_TALLIES] = *tally;
		barrier();
		tallies->posted = posted + 1;
		*tally = (struct tally){ frame->key, frame->node, bucket, 1, ns, ns, ns };
		return tally;
	}
	tally->calls++;
	tally->total_ns += ns;
	if (ns < tally->min_ns)
		tally->min_ns = ns;
	if (ns > tally->max_ns)
		tally->max_ns = ns;
	return tally;
}
