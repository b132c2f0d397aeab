// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/shadow.h"

#include "calls/recent.h"
#include "calls/shadow_steps.h"
#include "core/names.h"

/* The slot for a new frame, or NULL if the stack is too deep. */
static __always_inline struct shadow_frame *make_room(struct thread *thread)
{
	__u32 depth = thread->call_stack.depth;

	if (depth >= MAX_DEPTH) {
		thread->too_deep = true;
		count(COUNT_TOO_DEEP);
		return NULL;
	}
	if (depth - thread->call_stack.spilled >= SHADOW_WINDOW)
		call_stack__spill(thread);
	return call_stack__slot(thread, depth);
}

__noinline int shadow__push(struct thread *thread, const struct frame *frame, __u32 flags)
{
	static const struct code nameless = { .verdict = IN_DOUBT };
	struct shadow_frame *top;
	const struct code *code;

	if (!thread || !frame)
		return -EINVAL;
	top = make_room(thread);
	if (!top)
		return 0;
	code = names__lookup(thread, frame->code);
	if (!code || code->gaps != thread->image.gaps) {
		thread->wanted = frame->address;
		if (!(flags & PUSH_NAMELESS))
			return -ENOENT;
		count(COUNT_UNNAMED);
		code = &nameless;
	}
	if (code->generator && !(flags & FRAME_CONTEXT)) {
		int more =
			shadow__generator_flags(frame__offset(thread, frame), code->first_offset);

		if (more < 0)
			return 0;
		flags |= more;
	}

	top->address = frame->address;
	top->stack_pointer = 0;
	top->key.function = code->function;
	top->flags = flags & ~PUSH_NAMELESS;
	top->generator = code->generator;
	shadow__begin(thread, top, code->verdict, 0);
	if (code->function)
		recent__add(thread, frame->code, code, top);
	return 0;
}

__noinline int shadow__push_foreign(struct thread *thread, __u32 function, __u64 stack_pointer)
{
	struct shadow_frame *top = thread ? make_room(thread) : NULL;

	if (!top)
		return -E2BIG;
	*top = (struct shadow_frame){ call_stack__top(thread, 0), stack_pointer,
				      .key.function = function };
	shadow__begin(thread, top, IN_DOUBT, 0);
	return 0;
}

__noinline int shadow__pop(struct thread *thread, __u32 how, __u64 now)
{
	struct shadow_frame *top;

	if (!thread || !thread->call_stack.depth)
		return -EINVAL;
	if (!now)
		now = bpf_ktime_get_ns();
	top = call_stack__slot(thread, thread->call_stack.depth - 1);
	if (how == END_ASK)
		how = frame__how_it_ends(thread, top->address, top->generator);
	shadow__end(thread, how, now);
	return 0;
}

/* Only a longjmp() or a C++ exception leaves more than one, and a later site takes any rest. */
#define MAX_LEFT_AT_ONCE 16

static __always_inline bool is_over(struct thread *thread, __u32 below, __u64 stack_pointer)
{
	__u32 depth = thread->call_stack.depth;
	__u64 began_at = call_stack__slot(thread, depth - 1 - below)->stack_pointer;

	return depth > below && began_at && began_at <= stack_pointer;
}

__noinline int shadow__pop_foreign(struct thread *thread, __u64 stack_pointer, __u32 how)
{
	if (!thread)
		return -EINVAL;
	for (int i = 0; i < MAX_LEFT_AT_ONCE && is_over(thread, 0, stack_pointer); i++)
		shadow__pop(thread, is_over(thread, 1, stack_pointer) ? END_UNKNOWN : how, 0);
	return 0;
}

struct abandoning {
	struct thread *thread;
	__u64 now;
};

static long pop_unknown(__u32 index, struct abandoning *job)
{
	return shadow__pop(job->thread, END_UNKNOWN, job->now) != 0;
}

__noinline int shadow__abandon(struct thread *thread)
{
	struct abandoning job = { thread, 0 };

	if (!thread)
		return -EINVAL;

	/* The frames are known to have run until the gap, and no longer. */
	if (thread->call_stack.gaps != thread->image.gaps)
		job.now = thread->image.gap_start_ns;
	repeat(thread->call_stack.depth, pop_unknown, &job, now);
	thread->call_stack.gaps = thread->image.gaps;
	thread->last_left = 0;
	return 0;
}
