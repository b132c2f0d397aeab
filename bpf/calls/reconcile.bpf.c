// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/reconcile.h"

#include "calls/focus.h"
#include "calls/shadow.h"

/* Each frame that C calls comes with a shim. */
#define MAX_CHAIN (2 * MAX_DEPTH + 2)

/* Beyond MAX_DEPTH, only look whether the thread is back. */
#define SHORT_CHAIN 3

struct climb {
	struct shadow *shadow;
	__u64 at, top, below, entering, of_stubs;
};

/* While 3.9 passes a throw() on, the chain ends at the suspended generator that does so. */
static __always_inline bool is_suspended(struct shadow *shadow, __u64 frame)
{
	__u16 stacktop = shadow->thread.image.layout.frame_stacktop;

	return stacktop != ABSENT && peek_word(&shadow->thread, frame + stacktop);
}

static long climb_step(__u32 index, struct climb *climb)
{
	__u64 frame = climb->at;

	if (!frame || frame == climb->top || frame == climb->below)
		return 1;
	if (config.focus && frame != climb->entering && climb->shadow->call_stack.depth <= 2 &&
	    (frame == climb->of_stubs || frame == climb->shadow->call_stack.landmark)) {
		climb->at = climb->below ?: climb->top;
		return 1;
	}
	climb->at = frame__previous(&climb->shadow->thread, frame);
	if (climb->at || frame == climb->entering || !is_suspended(climb->shadow, frame))
		return 0;
	climb->at = frame__previous(&climb->shadow->thread, climb->top) == frame ? climb->below
										 : climb->top;
	return 0;
}

__noinline bool reconcile__within_call_stack(struct shadow *shadow, const struct sighting *seen)
{
	struct climb climb = { shadow };

	if (!shadow || !seen || !shadow->call_stack.depth || shadow__is_stale(shadow))
		return false;
	climb.at = seen->frame;
	climb.entering = seen->entering ? seen->frame : 0;
	climb.top = call_stack__top(shadow, 0);
	climb.below = call_stack__top(shadow, 1);
	climb.of_stubs = focus__last_frame_of_stubs(shadow);
	repeat(shadow->too_deep ? SHORT_CHAIN : MAX_CHAIN, climb_step, &climb, at);
	if (climb.at && climb.at == climb.below && climb.at != climb.top)
		shadow__pop(shadow, seen->how);
	return climb.at && climb.at == call_stack__top(shadow, 0);
}

/* It must not be a shim, since those are on the C stack, which greenlets share. */
__noinline int reconcile__note_landmark(struct shadow *shadow, __u64 raising)
{
	struct frame frame = {};
	struct call_stack *stack;
	bool is_match;

	if (!shadow || !raising)
		return 0;
	stack = &shadow->call_stack;
	is_match = stack->focus_bucket && stack->focus_depth == 1 && stack->depth == 2 &&
		   raising == call_stack__top(shadow, 0);
	if (!is_match && !focus__is_outside(shadow))
		return 0;
	frame.previous = frame__previous(&shadow->thread, raising);
	for (int i = 0; i < SHORT_CHAIN; i++)
		if (frame__next(&shadow->thread, &frame) > 0) {
			stack->landmark = frame.address;
			break;
		}
	return 0;
}

struct survey {
	struct shadow *shadow;
	struct frame frame;
	__u64 root;
	int err;
};

static __always_inline int survey__next(struct survey *survey)
{
	int visible = frame__next(&survey->shadow->thread, &survey->frame);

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
		survey->shadow->surveyed++;
	}
	return visible < 0;
}

/* Returns the outermost frame of the chain at shadow->wanted, or 0, or an error. */
static __noinline __s64 find_root(struct shadow *shadow)
{
	struct survey survey = { shadow, .frame.previous = shadow->wanted };

	shadow->surveyed = 0;
	repeat(MAX_CHAIN, count_frame, &survey, frame);
	if (survey.err)
		return survey.err;
	return survey.frame.previous || shadow->surveyed > MAX_DEPTH ? -E2BIG : (__s64)survey.root;
}

__noinline int reconcile__across_call_stacks(struct shadow *shadow, const struct sighting *seen)
{
	__s64 outermost;
	__u64 root;

	if (!shadow || !seen)
		return -EINVAL;
	shadow->wanted =
		seen->entering ? frame__previous(&shadow->thread, seen->frame) : seen->frame;
	outermost = find_root(shadow);
	if (outermost < 0)
		return (int)outermost;

	root = (__u64)outermost ?: seen->entering ? seen->frame : seen->gone;
	shadow__drop_anchor(shadow);
	/* Foreign calls that no Python code has made are a call stack without a root. */
	if (root && !outermost && shadow->call_stack.depth && !call_stack__top(shadow, 0))
		shadow->call_stack.root = root;
	if (root && (!shadow->call_stack.depth || root != shadow->call_stack.root))
		call_stack__switch(shadow, root);
	return outermost != 0;
}

static long note_frame(__u32 index, struct survey *survey)
{
	struct shadow *shadow = survey->shadow;
	int visible = survey__next(survey);

	if (visible > 0) {
		struct spill_key key = call_stack__spill_key(shadow, --shadow->surveyed);
		struct shadow_frame noted = { .address = survey->frame.address, .node = NO_NODE };

		bpf_map_update_elem(&spilled, &key, &noted, BPF_ANY);
	}
	return visible < 0;
}

static __noinline void note_frames(struct shadow *shadow)
{
	struct survey survey = { shadow, .frame.previous = shadow->wanted };

	repeat(MAX_CHAIN, note_frame, &survey, frame);
}

/* Has a stack frame of its own, which is gone before the frame is pushed. */
static __noinline void take_noted(struct shadow *shadow, __u32 depth, struct frame *frame)
{
	struct spill_key key = call_stack__spill_key(shadow, depth);
	struct shadow_frame *noted = bpf_map_lookup_elem(&spilled, &key);

	if (noted)
		frame__read(&shadow->thread, noted->address, frame);
	else
		count(COUNT_SPILL_FULL);
	bpf_map_delete_elem(&spilled, &key);
}

struct pushing {
	struct shadow *shadow;
	__u32 flags;
};

static long push_noted(__u32 depth, struct pushing *job)
{
	struct frame frame = {};

	take_noted(job->shadow, depth, &frame);
	shadow__push(job->shadow, &frame, job->flags);
	return 0;
}

/* The chain runs outwards, but is pushed inwards: the spill map lends the room to turn it. */
__noinline int reconcile__rebuild(struct shadow *shadow)
{
	struct pushing job = { shadow, FRAME_CONTEXT | PUSH_NAMELESS };
	__u32 frames;

	if (!shadow)
		return -EINVAL;
	if (shadow->call_stack.depth && !shadow__is_stale(shadow))
		count(COUNT_OUT_OF_STEP);
	shadow__abandon(shadow);
	if (shadow->thread.image.forked && !shadow->thread.image.gaps && !shadow->rebuilt &&
	    shadow->thread.who.tid == shadow->thread.who.pid)
		job.flags |= FRAME_INHERITED;
	shadow->rebuilt = true;
	frames = shadow->surveyed;
	/* User space has been given the parent's frames, so the child passes by those that it did.
	 */
	if (config.focus && job.flags & FRAME_INHERITED && frames != shadow->thread.image.inherited)
		job.flags |= PUSH_IN_FOCUS;
	note_frames(shadow);
	repeat(frames, push_noted, &job, flags);
	return 0;
}
