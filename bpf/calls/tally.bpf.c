// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/tally.h"

__noinline int tally__flush(struct tally *tally)
{
	struct tree_node *node;
	struct node_key key;

	if (!tally || !tally->calls)
		return 0;
	key = tally->key;
	node = bpf_map_lookup_elem(&nodes, &key);
	if (node)
		__sync_fetch_and_add(&node->total_ns, tally->total_ns);
	if (node && tally->bucket == TALLY_STRETCHES) {
		__sync_fetch_and_add(&node->resumes, tally->calls);
		__sync_fetch_and_add(&node->suspended_ns, tally->suspended_ns);
	} else if (node) {
		__sync_fetch_and_add(&node->calls, tally->calls);
		tree__count_latency(tally->node, tally->min_ns, tally->calls);
		tree__note_extremes(node, tally->min_ns, tally->max_ns);
	}
	tally->suspended_ns = tally->total_ns = tally->calls = 0;
	return 0;
}

struct flushing {
	struct tallies *tallies;
	__u32 count;
};

static long flush_next(__u32 index, struct flushing *job)
{
	struct tallies *tallies = job->tallies;
	struct tally *tally = &tallies->all[tallies->listed[index % NR_TALLIES] % NR_TALLIES];

	tally__flush(tally);
	tally->listed = false;
	return 0;
}

__noinline int tallies__flush(struct tallies *tallies)
{
	struct flushing job = { tallies };

	if (!tallies || !tallies->nr_listed)
		return 0;
	repeat(tallies->nr_listed, flush_next, &job, count);
	tallies->nr_listed = 0;
	return 0;
}
