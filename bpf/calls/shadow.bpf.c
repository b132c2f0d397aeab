// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/shadow.h"

#include "calls/recent.h"
#include "calls/shadow_steps.h"
#include "core/names.h"

__noinline int shadow__push(struct shadow *shadow, const struct frame *frame, __u32 flags)
{
	static const struct code nameless = { .verdict = IN_DOUBT };
	struct shadow_frame *top;
	const struct code *code;

	if (!shadow || !frame)
		return -EINVAL;
	top = shadow__make_room(shadow);
	if (!top)
		return 0;
	code = names__lookup(&shadow->thread, frame->code);
	if (!code || code->gaps != shadow->thread.image.gaps) {
		shadow->wanted = frame->address;
		if (!(flags & PUSH_NAMELESS))
			return -ENOENT;
		count(COUNT_UNNAMED);
		code = &nameless;
	}
	if (shadow__is_sparse() && shadow->call_stack.depth && !watch__wants(code->verdict))
		return 0;
	if (code->generator && !(flags & FRAME_CONTEXT)) {
		int more = shadow__generator_flags(shadow, frame__offset(&shadow->thread, frame),
						   code->first_offset);

		if (more < 0)
			return 0;
		flags |= more;
	}
	if ((!(flags & FRAME_CONTEXT) || flags & PUSH_IN_FOCUS) &&
	    focus__passes_by(shadow, code->verdict)) {
		if (code->generator && !(flags & (FRAME_CONTEXT | FRAME_RESUMED)))
			paused__pass(shadow, frame->address, PAUSED_BEGINS);
		return 0;
	}

	top->address = frame->address;
	top->stack_pointer = 0;
	top->key.function = code->function;
	top->flags = flags & ~(PUSH_NAMELESS | PUSH_IN_FOCUS);
	top->generator = code->generator;
	if (config.values)
		shadow->due_code = frame->code;
	focus__enter(shadow, frame->code, code->verdict);
	shadow__begin(shadow, top, code->verdict, 0);
	if (code->function)
		recent__add(shadow, frame->code, code, top);
	return 0;
}

__noinline int shadow__push_foreign(struct shadow *shadow, __u32 function, __u64 stack_pointer)
{
	struct shadow_frame *top = shadow ? shadow__make_room(shadow) : NULL;

	if (!top)
		return -E2BIG;
	*top = (struct shadow_frame){ call_stack__top(shadow, 0), stack_pointer,
				      .key.function = function };
	shadow__begin(shadow, top, IN_DOUBT, 0);
	return 0;
}

__noinline int shadow__pop(struct shadow *shadow, __u32 how)
{
	struct shadow_frame *top;
	__u64 now;

	if (!shadow || !shadow->call_stack.depth)
		return -EINVAL;
	now = shadow__now(shadow);
	top = call_stack__slot(shadow, shadow->call_stack.depth - 1);
	if (how == END_ASK)
		how = frame__how_it_ends(&shadow->thread, top->address, top->generator);
	shadow__end(shadow, how, now);
	return 0;
}

/* Only a longjmp() or a C++ exception leaves more than one, and a later site takes any rest. */
#define MAX_LEFT_AT_ONCE 16

static __always_inline bool is_over(struct shadow *shadow, __u32 below, __u64 stack_pointer)
{
	__u32 depth = shadow->call_stack.depth;
	__u64 began_at = call_stack__slot(shadow, depth - 1 - below)->stack_pointer;

	return depth > below && began_at && began_at <= stack_pointer;
}

__noinline int shadow__pop_foreign(struct shadow *shadow, __u64 stack_pointer, __u32 how)
{
	if (!shadow)
		return -EINVAL;
	for (int i = 0; i < MAX_LEFT_AT_ONCE && is_over(shadow, 0, stack_pointer); i++)
		shadow__pop(shadow, is_over(shadow, 1, stack_pointer) ? END_UNKNOWN : how);
	return 0;
}

struct abandoning {
	struct shadow *shadow;
	int err;
};

static long pop_unknown(__u32 index, struct abandoning *job)
{
	job->err = shadow__pop(job->shadow, END_UNKNOWN);
	return job->err != 0;
}

__noinline int shadow__shed(struct shadow *shadow)
{
	struct abandoning job = { shadow, 0 };

	if (shadow && focus__must_shed(shadow) && !shadow__is_stale(shadow))
		repeat(shadow->call_stack.depth - 1, pop_unknown, &job, err);
	return 0;
}

__noinline int shadow__abandon(struct shadow *shadow)
{
	struct abandoning job = { shadow, 0 };

	if (!shadow)
		return -EINVAL;

	/* The frames are known to have run until the gap, and no longer. */
	if (shadow__is_stale(shadow))
		shadow->now = shadow->thread.image.gap_start_ns;
	repeat(shadow->call_stack.depth, pop_unknown, &job, err);
	shadow->now = 0;
	shadow->call_stack.gaps = shadow->thread.image.gaps;
	shadow->last_left = 0;
	return 0;
}
