// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/tell.h"

struct telling {
	struct thread *thread;
	const struct who *child;
	__u64 now;
};

static __always_inline const struct shadow_frame *frame_at(struct thread *thread, __u32 depth)
{
	static const struct shadow_frame forgotten = { .flags = FRAME_CONTEXT };
	struct spill_key key = call_stack__spill_key(thread, depth);

	if (depth < thread->call_stack.spilled)
		return bpf_map_lookup_elem(&spilled, &key) ?: &forgotten;
	return call_stack__slot(thread, depth);
}

static long tell_next(__u32 index, struct telling *job)
{
	struct thread *thread = job->thread;
	__u32 depth = thread->call_stack.emitted;
	const struct shadow_frame *frame = frame_at(thread, depth);
	struct record head = { job->now, thread->who, RECORD_CALL, .detail = depth };

	if (tell__one(thread, frame, head, frame->flags, job->now - frame->start_ns))
		return 1;
	thread->call_stack.emitted = depth + 1;
	return 0;
}

__noinline int tell__up_to(struct thread *thread, __u32 depth)
{
	struct telling job = { thread, NULL, bpf_ktime_get_ns() };

	if (!thread)
		return -EINVAL;
	repeat(depth - thread->call_stack.emitted, tell_next, &job, now);
	return thread->call_stack.emitted == depth ? 0 : -ENOSPC;
}

/* The child finds only its Python frames, so they alone are told and counted. */
static long tell_inherited(__u32 depth, struct telling *job)
{
	const struct shadow_frame *frame = frame_at(job->thread, depth);
	struct call_record record = {
		{ job->now, *job->child, RECORD_CALL, .detail = job->thread->surveyed },
		job->child->tid,
		frame->key.function,
		FRAME_CONTEXT | FRAME_INHERITED,
	};

	if (frame->stack_pointer)
		return 0;
	job->thread->surveyed++;
	/* The numbers of the functions are the parent's. */
	record.head.who.image = job->thread->who.image;
	if (!emit__try(job->thread, &record.head, offsetof(struct call_record, held_ns)))
		return 0;
	job->now = 0;
	return 1;
}

__noinline int tell__inheritance(struct thread *thread, const struct who *child)
{
	struct telling job = { thread, child, bpf_ktime_get_ns() };

	if (!thread || !child || thread->call_stack.gaps != thread->image.gaps)
		return 0;
	thread->surveyed = 0;
	repeat(thread->call_stack.depth, tell_inherited, &job, now);
	return job.now ? (int)thread->surveyed : 0;
}
