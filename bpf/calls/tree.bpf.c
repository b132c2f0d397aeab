// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/tree.h"

static const struct tree_node blank;
static __u32 last_node;
__u32 tree_entries;

__noinline __u32 tree__add_node(const struct shadow_frame *frame)
{
	struct tree_node *node = NULL;
	struct node_key key;

	if (!frame)
		return NO_NODE;
	key = frame->key;
	if (key.parent != NO_NODE) {
		next_number(&tree_entries);
		bpf_map_update_elem(&nodes, &key, &blank, BPF_NOEXIST);
		node = bpf_map_lookup_elem(&nodes, &key);
	}
	if (!node) {
		count(COUNT_TREE_FULL);
		return NO_NODE;
	}

	/* Two threads can be here at once, and must agree. */
	__sync_val_compare_and_swap(&node->id, 0, next_number(&last_node));
	return node->id;
}

__noinline int tree__count_latency(__u32 node, __u64 ns, __u32 calls)
{
	static const struct latency_part empty;
	__u64 bucket = latency__bucket(ns, LATENCY_BITS);
	struct latency_key key = { node, bucket / LATENCY_PART * LATENCY_PART };
	struct latency_part *part = bpf_map_lookup_elem(&latencies, &key);

	if (!part) {
		next_number(&tree_entries);
		bpf_map_update_elem(&latencies, &key, &empty, BPF_NOEXIST);
		part = bpf_map_lookup_elem(&latencies, &key);
	}
	barrier_var(bucket);
	if (part)
		__sync_fetch_and_add(&part->counts[bucket % LATENCY_PART], calls);
	else
		count(COUNT_UNTIMED);
	return 0;
}
