/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Aggregates calls into a tree for each process, with no event per call. */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

HASH_MAP(nodes, struct node_key, struct tree_node, MAX_NODES);
HASH_MAP(latencies, struct latency_key, struct latency_part, MAX_LATENCY_PARTS);

extern __u32 tree_entries; /* that have been asked of those two maps */

/* Returns the node's id, or NO_NODE. */
__u32 tree__add_node(const struct shadow_frame *frame);

/* Adds whole calls to their node's histogram. */
int tree__count_latency(__u32 node, __u64 ns, __u32 calls);

static __always_inline void tree__note_extremes(struct tree_node *node, __u64 min_ns, __u64 max_ns)
{
	if (max_ns > node->max_ns)
		node->max_ns = max_ns;
	if (min_ns < node->min_ns || !node->min_ns)
		node->min_ns = min_ns;
}

static __always_inline void tree__enter(const struct thread *thread, struct shadow_frame *frame,
					const struct shadow_frame *parent)
{
	struct tree_node *node;
	struct node_key key;

	frame->key.parent = parent->node;
	if (config.per_thread && !parent->node)
		frame->key.parent = THREAD_ROOT | thread->who.tid;
	frame->off_cpu_ns = thread->off_cpu_ns;
	if (frame->node)
		return;
	key = frame->key;
	node = bpf_map_lookup_elem(&nodes, &key);
	frame->node = node && node->id ? node->id : tree__add_node(frame);
}

/* Threads share a node, and may run at once where there is no GIL or more than one. */
static __always_inline void tree__leave(const struct shadow *shadow,
					const struct shadow_frame *frame, enum frame_end how,
					__u64 now)
{
	__u64 duration = now > frame->start_ns ? now - frame->start_ns : 0;
	const struct thread *thread = &shadow->thread;
	struct node_key key = frame->key;
	struct tree_node *node;

	if (duration < config.min_duration_ns)
		return;
	node = bpf_map_lookup_elem(&nodes, &key);
	if (!node || frame->node == NO_NODE)
		return;

	__sync_fetch_and_add(&node->total_ns, duration);
	if (thread->off_cpu_ns != frame->off_cpu_ns) {
		__u64 off_cpu = thread->off_cpu_ns - frame->off_cpu_ns;

		__sync_fetch_and_add(&node->off_cpu_ns, off_cpu < duration ? off_cpu : duration);
	}
	if (frame->flags & FRAME_CONTEXT)
		return;
	__sync_fetch_and_add(frame->flags & FRAME_RESUMED ? &node->resumes : &node->calls, 1);
	if (frame->flags & FRAME_RESUMED) {
		__sync_fetch_and_add(&node->suspended_ns, shadow->times.suspended_ns);
		duration = shadow->times.whole_ns;
	}
	if (how == END_UNKNOWN || how == END_YIELD || !duration)
		return;

	tree__count_latency(frame->node, duration, 1);
	tree__note_extremes(node, duration, duration);
}
