// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/shadow.h"

#include "lib/names.h"
#include "lib/tell.h"
#include "lib/tree.h"
#include "lib/watch.h"

/* The bytes of RETURN_GENERATOR and POP_TOP, where a generator waits until it first runs. */
#define GENERATOR_PROLOGUE 4

/* The slot for a new frame, or NULL if the stack is too deep. */
static __always_inline struct shadow_frame *make_room(struct thread *thread)
{
	__u32 depth = thread->strand.depth;

	if (depth >= MAX_DEPTH) {
		thread->too_deep = true;
		count(COUNT_TOO_DEEP);
		return NULL;
	}
	if (depth - thread->strand.spilled >= SHADOW_WINDOW)
		strand__spill(thread);
	return strand__slot(thread, depth);
}

static __always_inline void begin(struct thread *thread, struct shadow_frame *top, __u8 verdict)
{
	static const struct shadow_frame nobody;
	__u32 depth = thread->strand.depth;
	const struct shadow_frame *parent = depth ? strand__slot(thread, depth - 1) : &nobody;

	top->key.image = thread->who.image;
	if (config.aggregate)
		tree__enter(thread, top, parent);
	else if (config.filtered)
		tell__judge(top, parent, verdict);

	/* Read as late as can be: after the name was sent, and with the least of our own time. */
	top->start_ns = bpf_ktime_get_ns();
	thread->strand.depth = depth + 1;
	thread->last_left = 0;
	if (config.tells)
		tell__call(thread, top, depth);
	else if (config.watch)
		watch__enter(thread, top, verdict);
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
		int progress = frame__offset(thread, frame) - code->first_offset;

		/* From 3.15 a generator expression runs a RESUME before its generator is made. */
		if (progress < -GENERATOR_PROLOGUE)
			return 0;
		if (progress > 0)
			flags |= FRAME_RESUMED;
	}

	top->address = frame->address;
	top->stack_pointer = 0;
	top->key.function = code->function;
	top->flags = flags & ~PUSH_NAMELESS;
	top->generator = code->generator;
	begin(thread, top, code->verdict);
	return 0;
}

__noinline int shadow__push_foreign(struct thread *thread, __u32 function, __u64 stack_pointer)
{
	struct shadow_frame *top = thread ? make_room(thread) : NULL;

	if (!top)
		return -E2BIG;
	*top = (struct shadow_frame){ strand__top(thread, 0), stack_pointer,
				      .key.function = function };
	begin(thread, top, IN_DOUBT);
	return 0;
}

__noinline int shadow__pop(struct thread *thread, __u32 how, __u64 now)
{
	struct shadow_frame *top;
	__u32 depth;

	if (!thread || !thread->strand.depth)
		return -EINVAL;
	if (!now)
		now = bpf_ktime_get_ns();
	depth = thread->strand.depth - 1;
	top = strand__slot(thread, depth);
	if (how == END_ASK)
		how = frame__how_it_ends(thread, top->address, top->generator);

	if (config.aggregate)
		tree__leave(thread, top, how, now);
	else if (config.tells)
		tell__return(thread, top, depth, how, now);
	else if (top->wanted && how != END_YIELD)
		watch__tell(thread, top, RECORD_WATCH_END, how);

	thread->last_left = top->stack_pointer ? 0 : top->address;
	thread->too_deep = false;
	thread->strand.depth = depth;
	if (thread->strand.spilled && depth - thread->strand.spilled < 2)
		strand__fill(thread);
	return 0;
}

/* Only a longjmp() or a C++ exception leaves more than one, and a later site takes any rest. */
#define MAX_LEFT_AT_ONCE 16

static __always_inline bool is_over(struct thread *thread, __u32 below, __u64 stack_pointer)
{
	__u32 depth = thread->strand.depth;
	__u64 began_at = strand__slot(thread, depth - 1 - below)->stack_pointer;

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
	if (thread->strand.gaps != thread->image.gaps)
		job.now = thread->image.gap_start_ns;
	repeat(thread->strand.depth, pop_unknown, &job);
	thread->strand.gaps = thread->image.gaps;
	thread->last_left = 0;
	return 0;
}
