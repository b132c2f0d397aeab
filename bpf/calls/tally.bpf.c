// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/tally.h"

__noinline int tally__flush(const struct tally *tally)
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
	return 0;
}

struct flushing {
	struct tallies *tallies;
	__u32 first;
};

static long collect_next(__u32 index, struct flushing *job)
{
	tally__flush(&job->tallies->outbox[(job->first + index) % OUTBOX_TALLIES]);
	return 0;
}

__noinline int tallies__collect(struct tallies *tallies)
{
	struct flushing job = { tallies };
	__u32 count;

	if (!tallies)
		return 0;
	job.first = tallies->collected;
	count = tallies->posted - job.first;
	repeat(count, collect_next, &job, first);
	tallies->collected += count;
	return (int)count;
}

static long close_next(__u32 index, struct flushing *job)
{
	struct tally *tally = &job->tallies->open[index % NR_TALLIES];

	tally__flush(tally);
	*tally = (struct tally){};
	return 0;
}

__noinline int tallies__close(struct tallies *tallies)
{
	struct flushing job = { tallies };

	if (!tallies)
		return 0;
	repeat(NR_TALLIES, close_next, &job, first);
	return 0;
}
