// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/call_stack.h"

bool call_stacks_suspended; /* ever; tells user space whether there is anything to sweep */
static __u32 last_call_stack;

__noinline int call_stack__spill(struct shadow *shadow)
{
	struct shadow_frame frame; /* Linux 6.1 takes map values only from the stack */
	struct spill_key key;

	if (!shadow)
		return -EINVAL;
	key = call_stack__spill_key(shadow, shadow->call_stack.spilled++);
	frame = *call_stack__slot(shadow, key.depth);
	if (bpf_map_update_elem(&spilled, &key, &frame, BPF_ANY))
		count(COUNT_SPILL_FULL);
	return 0;
}

__noinline int call_stack__fill(struct shadow *shadow)
{
	struct shadow_frame *frame;
	struct spill_key key;

	if (!shadow || !shadow->call_stack.spilled)
		return -EINVAL;
	key = call_stack__spill_key(shadow, --shadow->call_stack.spilled);
	frame = bpf_map_lookup_elem(&spilled, &key);
	if (!frame) {
		/* It matches no real frame, so the next probe reads the stack anew. */
		*call_stack__slot(shadow, key.depth) = (struct shadow_frame){ .node = NO_NODE };
		return -ENOENT;
	}
	*call_stack__slot(shadow, key.depth) = *frame;
	bpf_map_delete_elem(&spilled, &key);
	return 0;
}

static __always_inline void suspend(struct shadow *shadow)
{
	struct call_stack_key key = { shadow->call_stack.root, shadow->thread.who.image };
	struct call_stack call_stack;

	for (int i = 0; i < SHADOW_WINDOW && shadow->call_stack.spilled < shadow->call_stack.depth;
	     i++)
		call_stack__spill(shadow);
	call_stacks_suspended = true;
	call_stack = shadow->call_stack;
	if (bpf_map_update_elem(&suspended, &key, &call_stack, BPF_ANY))
		count(COUNT_SPILL_FULL);
}

__noinline int call_stack__switch(struct shadow *shadow, __u64 root)
{
	struct call_stack_key key = { .root = root };
	struct call_stack *known;
	__u32 id;

	if (!shadow)
		return -EINVAL;
	if (shadow->call_stack.depth)
		suspend(shadow);

	key.image = shadow->thread.who.image;
	known = bpf_map_lookup_elem(&suspended, &key);
	if (known) {
		shadow->call_stack = *known;
		bpf_map_delete_elem(&suspended, &key);
		call_stack__fill(shadow);
		call_stack__fill(shadow);
		return 0;
	}

	/* A thread's own stack runs empty between calls from C; a greenlet's does so only once. */
	id = shadow->call_stack.id;
	if (shadow->call_stack.depth || id != shadow->thread.who.tid)
		id = FIRST_EXTRA_CALL_STACK + next_number(&last_call_stack);
	shadow->call_stack =
		(struct call_stack){ .root = root, .id = id, .gaps = shadow->thread.image.gaps };
	return 0;
}
