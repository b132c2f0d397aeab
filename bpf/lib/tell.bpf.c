// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/tell.h"

struct telling {
	struct thread *thread;
	__u64 now;
};

static long tell_next(__u32 index, struct telling *job)
{
	static const struct shadow_frame forgotten = { .flags = FRAME_CONTEXT };
	struct thread *thread = job->thread;
	__u32 depth = thread->strand.told;
	struct spill_key key = strand__spill_key(thread, depth);
	const struct shadow_frame *frame = strand__slot(thread, depth);
	struct record head = { job->now, thread->who, RECORD_CALL, .detail = depth };

	if (depth < thread->strand.spilled)
		frame = bpf_map_lookup_elem(&spilled, &key) ?: &forgotten;
	if (tell__one(thread, frame, head, frame->flags, job->now - frame->start_ns))
		return 1;
	thread->strand.told = depth + 1;
	return 0;
}

__noinline int tell__up_to(struct thread *thread, __u32 depth)
{
	struct telling job = { thread, bpf_ktime_get_ns() };

	if (!thread)
		return -EINVAL;
	bpf_loop(depth - thread->strand.told, tell_next, &job, 0);
	return thread->strand.told == depth ? 0 : -ENOSPC;
}
