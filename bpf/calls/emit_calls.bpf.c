// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/emit_calls.h"

struct emitting {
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

static long emit_next(__u32 index, struct emitting *job)
{
	struct thread *thread = job->thread;
	__u32 depth = thread->call_stack.emitted;
	const struct shadow_frame *frame = frame_at(thread, depth);
	struct record head = { job->now, thread->who, RECORD_CALL, .detail = depth };

	if (emit__call_record(thread, frame, head, frame->flags, job->now - frame->start_ns))
		return 1;
	thread->call_stack.emitted = depth + 1;
	return 0;
}

__noinline int emit__calls_up_to(struct thread *thread, __u32 depth)
{
	struct emitting job = { thread, NULL, bpf_ktime_get_ns() };

	if (!thread)
		return -EINVAL;
	repeat(depth - thread->call_stack.emitted, emit_next, &job, now);
	return thread->call_stack.emitted == depth ? 0 : -ENOSPC;
}

/* The child finds only its Python frames, so they alone are emitted and counted. */
static long emit_inherited(__u32 depth, struct emitting *job)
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

__noinline int emit__inherited_calls(struct thread *thread, const struct who *child)
{
	struct emitting job = { thread, child, bpf_ktime_get_ns() };

	if (!thread || !child || thread->call_stack.gaps != thread->image.gaps)
		return 0;
	thread->surveyed = 0;
	repeat(thread->call_stack.depth, emit_inherited, &job, now);
	return job.now ? (int)thread->surveyed : 0;
}
