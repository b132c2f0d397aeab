// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/emit_calls.h"

struct emitting {
	struct shadow *shadow;
	const struct who *child;
	__u64 now;
};

static __always_inline const struct shadow_frame *frame_at(struct shadow *shadow, __u32 depth)
{
	static const struct shadow_frame forgotten = { .flags = FRAME_CONTEXT };
	struct spill_key key = call_stack__spill_key(shadow, depth);

	if (depth < shadow->call_stack.spilled)
		return bpf_map_lookup_elem(&spilled, &key) ?: &forgotten;
	return call_stack__slot(shadow, depth);
}

static long emit_next(__u32 index, struct emitting *job)
{
	struct shadow *shadow = job->shadow;
	__u32 depth = shadow->call_stack.emitted;
	const struct shadow_frame *frame = frame_at(shadow, depth);
	struct record head = { job->now, shadow->thread.who, RECORD_CALL, .detail = depth };

	if (emit__call_record(shadow, frame, head, frame->flags, job->now - frame->start_ns))
		return 1;
	shadow->call_stack.emitted = depth + 1;
	return 0;
}

__noinline int emit__calls_up_to(struct shadow *shadow, __u32 depth)
{
	struct emitting job = { shadow };

	if (!shadow)
		return -EINVAL;
	job.now = config.batches && shadow->batch.taking ? shadow->now : bpf_ktime_get_ns();
	repeat(depth - shadow->call_stack.emitted, emit_next, &job, now);
	return shadow->call_stack.emitted == depth ? 0 : -ENOSPC;
}

/* The child finds only its Python frames, so they alone are emitted and counted. */
static long emit_inherited(__u32 depth, struct emitting *job)
{
	const struct shadow_frame *frame = frame_at(job->shadow, depth);
	struct call_record record = {
		{ job->now, *job->child, RECORD_CALL, .detail = job->shadow->surveyed },
		job->child->tid,
		frame->key.function,
		FRAME_CONTEXT | FRAME_INHERITED,
	};

	if (frame->stack_pointer)
		return 0;
	job->shadow->surveyed++;
	/* The numbers of the functions are the parent's. */
	record.head.who.image = job->shadow->thread.who.image;
	if (!emit__try(&job->shadow->thread, &record.head, offsetof(struct call_record, held_ns)))
		return 0;
	job->now = 0;
	return 1;
}

__noinline int emit__inherited_calls(struct shadow *shadow, const struct who *child)
{
	struct emitting job = { shadow, child, bpf_ktime_get_ns() };

	if (!shadow || !child || shadow__is_stale(shadow))
		return 0;
	shadow->surveyed = 0;
	repeat(shadow->call_stack.depth, emit_inherited, &job, now);
	return job.now ? (int)shadow->surveyed : 0;
}
