// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/strand.h"

bool strands_suspended; /* ever; tells user space whether there is anything to sweep */
static __u32 last_strand;

__noinline int strand__spill(struct thread *thread)
{
	struct shadow_frame frame; /* Linux 6.1 takes map values only from the stack */
	struct spill_key key;

	if (!thread)
		return -EINVAL;
	key = strand__spill_key(thread, thread->strand.spilled++);
	frame = *strand__slot(thread, key.depth);
	if (bpf_map_update_elem(&spilled, &key, &frame, BPF_ANY))
		count(COUNT_SPILL_FULL);
	return 0;
}

__noinline int strand__fill(struct thread *thread)
{
	struct shadow_frame *frame;
	struct spill_key key;

	if (!thread || !thread->strand.spilled)
		return -EINVAL;
	key = strand__spill_key(thread, --thread->strand.spilled);
	frame = bpf_map_lookup_elem(&spilled, &key);
	if (!frame) {
		/* It matches no real frame, so the next probe reads the stack anew. */
		*strand__slot(thread, key.depth) = (struct shadow_frame){ .node = NO_NODE };
		return -ENOENT;
	}
	*strand__slot(thread, key.depth) = *frame;
	bpf_map_delete_elem(&spilled, &key);
	return 0;
}

static __always_inline void suspend(struct thread *thread)
{
	struct strand_key key = { thread->strand.root, thread->who.image };
	struct strand strand;

	for (int i = 0; i < SHADOW_WINDOW && thread->strand.spilled < thread->strand.depth; i++)
		strand__spill(thread);
	strands_suspended = true;
	strand = thread->strand;
	if (bpf_map_update_elem(&suspended, &key, &strand, BPF_ANY))
		count(COUNT_SPILL_FULL);
}

__noinline int strand__switch(struct thread *thread, __u64 root)
{
	struct strand_key key = { .root = root };
	struct strand *known;
	__u32 id;

	if (!thread)
		return -EINVAL;
	if (thread->strand.depth)
		suspend(thread);

	key.image = thread->who.image;
	known = bpf_map_lookup_elem(&suspended, &key);
	if (known) {
		thread->strand = *known;
		bpf_map_delete_elem(&suspended, &key);
		strand__fill(thread);
		strand__fill(thread);
		return 0;
	}

	/* A thread's own strand runs empty between calls from C. A greenlet's does so only once. */
	id = thread->strand.id;
	if (thread->strand.depth || id != thread->who.tid)
		id = FIRST_EXTRA_STRAND + next_number(&last_strand);
	thread->strand = (struct strand){ .root = root, .id = id, .gaps = thread->image.gaps };
	return 0;
}
