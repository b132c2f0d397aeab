// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/reconcile.h"

#include "calls/call_stack.h"
#include "calls/shadow.h"

/* Each frame that C calls comes with a shim. */
#define MAX_CHAIN (2 * MAX_DEPTH + 2)

/* Beyond MAX_DEPTH, only look whether the thread is back. */
#define SHORT_CHAIN 3

struct climb {
	struct thread *thread;
	__u64 at, top, below, entering;
};

/* While 3.9 passes a throw() on, the chain ends at the suspended generator that does so. */
static __always_inline bool is_suspended(struct thread *thread, __u64 frame)
{
	__u16 stacktop = thread->image.layout.frame_stacktop;

	return stacktop != ABSENT && peek_word(thread, frame + stacktop);
}

static long climb_step(__u32 index, struct climb *climb)
{
	__u64 frame = climb->at;

	if (!frame || frame == climb->top || frame == climb->below)
		return 1;
	climb->at = frame__previous(climb->thread, frame);
	if (climb->at || frame == climb->entering || !is_suspended(climb->thread, frame))
		return 0;
	climb->at = frame__previous(climb->thread, climb->top) == frame ? climb->below : climb->top;
	return 0;
}

__noinline bool reconcile__within_call_stack(struct thread *thread, const struct sighting *seen)
{
	struct climb climb = { thread };

	if (!thread || !seen || !thread->call_stack.depth ||
	    thread->call_stack.gaps != thread->image.gaps)
		return false;
	climb.at = seen->frame;
	climb.entering = seen->entering ? seen->frame : 0;
	climb.top = call_stack__top(thread, 0);
	climb.below = call_stack__top(thread, 1);
	repeat(thread->too_deep ? SHORT_CHAIN : MAX_CHAIN, climb_step, &climb, at);
	if (climb.at && climb.at == climb.below && climb.at != climb.top)
		shadow__pop(thread, seen->how, 0);
	return climb.at && climb.at == call_stack__top(thread, 0);
}

struct survey {
	struct thread *thread;
	struct frame frame;
	__u64 root;
	int err;
};

static __always_inline int survey__next(struct survey *survey)
{
	int visible = frame__next(survey->thread, &survey->frame);

	if (visible == -EFAULT)
		survey->err = -EFAULT;
	return visible;
}

/* The count is in map memory, where the verifier does not follow it. */
static long count_frame(__u32 index, struct survey *survey)
{
	int visible = survey__next(survey);

	if (visible > 0) {
		survey->root = survey->frame.address;
		survey->thread->surveyed++;
	}
	return visible < 0;
}

/* Returns the outermost frame of the chain at thread->wanted, or 0, or an error. */
static __noinline __s64 find_root(struct thread *thread)
{
	struct survey survey = { thread, .frame.previous = thread->wanted };

	thread->surveyed = 0;
	repeat(MAX_CHAIN, count_frame, &survey, frame);
	if (survey.err)
		return survey.err;
	return survey.frame.previous || thread->surveyed > MAX_DEPTH ? -E2BIG : (__s64)survey.root;
}

__noinline int reconcile__across_call_stacks(struct thread *thread, const struct sighting *seen)
{
	__s64 outermost;
	__u64 root;

	if (!thread || !seen)
		return -EINVAL;
	thread->wanted = seen->entering ? frame__previous(thread, seen->frame) : seen->frame;
	outermost = find_root(thread);
	if (outermost < 0)
		return (int)outermost;

	root = (__u64)outermost ?: seen->entering ? seen->frame : seen->gone;
	/* Foreign calls that no Python code has made are a call stack without a root. */
	if (root && !outermost && thread->call_stack.depth && !call_stack__top(thread, 0))
		thread->call_stack.root = root;
	if (root && (!thread->call_stack.depth || root != thread->call_stack.root))
		call_stack__switch(thread, root);
	return outermost != 0;
}

static long note_frame(__u32 index, struct survey *survey)
{
	struct thread *thread = survey->thread;
	int visible = survey__next(survey);

	if (visible > 0) {
		struct spill_key key = call_stack__spill_key(thread, --thread->surveyed);
		struct shadow_frame noted = { .address = survey->frame.address, .node = NO_NODE };

		bpf_map_update_elem(&spilled, &key, &noted, BPF_ANY);
	}
	return visible < 0;
}

static __noinline void note_frames(struct thread *thread)
{
	struct survey survey = { thread, .frame.previous = thread->wanted };

	repeat(MAX_CHAIN, note_frame, &survey, frame);
}

/* Has a stack frame of its own, which is gone before the frame is pushed. */
static __noinline void take_noted(struct thread *thread, __u32 depth, struct frame *frame)
{
	struct spill_key key = call_stack__spill_key(thread, depth);
	struct shadow_frame *noted = bpf_map_lookup_elem(&spilled, &key);

	if (noted)
		frame__read(thread, noted->address, frame);
	else
		count(COUNT_SPILL_FULL);
	bpf_map_delete_elem(&spilled, &key);
}

struct pushing {
	struct thread *thread;
	__u32 flags;
};

static long push_noted(__u32 depth, struct pushing *job)
{
	struct frame frame = {};

	take_noted(job->thread, depth, &frame);
	shadow__push(job->thread, &frame, job->flags);
	return 0;
}

/* The chain runs outwards, but is pushed inwards: the spill map lends the room to turn it. */
__noinline int reconcile__rebuild(struct thread *thread)
{
	struct pushing job = { thread, FRAME_CONTEXT | PUSH_NAMELESS };
	__u32 frames;

	if (!thread)
		return -EINVAL;
	if (thread->call_stack.depth && thread->call_stack.gaps == thread->image.gaps)
		count(COUNT_OUT_OF_STEP);
	shadow__abandon(thread);
	if (thread->image.forked && !thread->image.gaps && !thread->rebuilt &&
	    thread->who.tid == thread->who.pid)
		job.flags |= FRAME_INHERITED;
	thread->rebuilt = true;
	frames = thread->surveyed;
	note_frames(thread);
	repeat(frames, push_noted, &job, flags);
	return 0;
}
