// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "lib/reconcile.h"

#include "lib/names.h"
#include "lib/shadow.h"
#include "lib/strand.h"

/* Each frame that C calls comes with a shim. */
#define MAX_CHAIN (2 * MAX_DEPTH + 2)

/* Beyond MAX_DEPTH, only look whether the thread is back. */
#define SHORT_CHAIN 3

struct climb {
	struct thread *thread;
	__u64 at, top, below;
};

static long climb_step(__u32 index, struct climb *climb)
{
	if (!climb->at || climb->at == climb->top || climb->at == climb->below)
		return 1;
	climb->at = frame__previous(climb->thread, climb->at);
	return 0;
}

/* True if the chain leads into the thread's strand, which is then in step. */
__noinline bool reconcile__within_strand(struct thread *thread, const struct sighting *seen)
{
	struct climb climb = { thread };

	if (!thread || !seen || !thread->strand.depth || thread->strand.gaps != thread->image.gaps)
		return false;
	climb.at = seen->frame;
	climb.top = strand__top(thread, 0);
	climb.below = strand__top(thread, 1);
	bpf_loop(thread->too_deep ? SHORT_CHAIN : MAX_CHAIN, climb_step, &climb, 0);
	if (climb.at && climb.at == climb.below)
		shadow__pop(thread, seen->how, 0);
	return climb.at && climb.at == strand__top(thread, 0);
}

struct survey {
	struct thread *thread;
	struct frame frame;
	__u64 root;
	__u32 *count; /* in map memory, where the verifier does not follow it */
	int err;
	bool named; /* each frame's code is known */
	bool note;  /* list the frames, counting down */
};

static long survey_step(__u32 index, struct survey *survey)
{
	struct thread *thread = survey->thread;
	struct code *code;

	if (!survey->frame.previous)
		return 1;
	survey->err = frame__read_visible(thread, survey->frame.previous, &survey->frame);
	if (survey->err <= 0)
		return survey->err < 0;
	survey->err = 0;
	survey->root = survey->frame.address;

	if (survey->note) {
		struct spill_key key = strand__spill_key(thread, --*survey->count);
		struct shadow_frame noted = { .address = survey->root, .node = NO_NODE };

		bpf_map_update_elem(&spilled, &key, &noted, BPF_ANY);
		return 0;
	}
	++*survey->count;
	code = names__lookup(thread, survey->frame.code);
	if (!code || code->gaps != thread->image.gaps)
		survey->named = false;
	return 0;
}

struct pushing {
	struct thread *thread;
	__u32 flags;
};

static long push_noted(__u32 depth, struct pushing *job)
{
	struct thread *thread = job->thread;
	struct spill_key key = strand__spill_key(thread, depth);
	struct shadow_frame *noted = bpf_map_lookup_elem(&spilled, &key);
	struct frame frame = {};

	if (noted)
		frame__read(thread, noted->address, &frame);
	else
		count(COUNT_SPILL_FULL);
	bpf_map_delete_elem(&spilled, &key);
	shadow__push(thread, &frame, job->flags);
	return 0;
}

/* The chain runs inwards out, but is pushed outwards in: the spill map lends the room to turn it.
 */
static __always_inline void push_as_context(struct survey *survey, __u64 innermost)
{
	struct thread *thread = survey->thread;
	struct pushing job = { thread, FRAME_CONTEXT | PUSH_NAMELESS };
	__u32 frames = *survey->count;

	if (thread->image.forked && !thread->image.gaps && !thread->rebuilt &&
	    thread->who.tid == thread->who.pid)
		job.flags |= FRAME_INHERITED;
	thread->rebuilt = true;
	survey->frame.previous = innermost;
	survey->note = true;
	bpf_loop(MAX_CHAIN, survey_step, survey, 0);
	bpf_loop(frames, push_noted, &job, 0);
}

__noinline int reconcile__across_strands(struct thread *thread, const struct sighting *seen)
{
	struct survey survey = { .thread = thread, .named = true };
	__u64 innermost, root;

	if (!thread || !seen)
		return -EINVAL;
	innermost = seen->entering ? frame__previous(thread, seen->frame) : seen->frame;
	survey.frame.previous = innermost;
	survey.count = &thread->surveyed;
	thread->surveyed = 0;
	bpf_loop(MAX_CHAIN, survey_step, &survey, 0);
	if (survey.err)
		return survey.err;
	if (survey.frame.previous || thread->surveyed > MAX_DEPTH)
		return -E2BIG;

	root = survey.root ?: seen->entering ? seen->frame : seen->gone;
	if (root && (!thread->strand.depth || root != thread->strand.root)) {
		strand__switch(thread, root);
		if (survey.root && reconcile__within_strand(thread, seen))
			return 0;
	}
	if (!survey.root && !seen->entering && thread->strand.gaps == thread->image.gaps) {
		/* Nothing is left on the chain, so the frame that has ended was a root. */
		if (thread->strand.depth == 1)
			shadow__pop(thread, seen->how, 0);
		return 0;
	}

	if (!survey.named && !(seen->flags & PUSH_NAMELESS)) {
		thread->unnamed = innermost;
		thread->unnamed_chain = true;
		return -ENOENT;
	}
	if (thread->strand.depth && thread->strand.gaps == thread->image.gaps)
		count(COUNT_OUT_OF_STEP);
	shadow__abandon(thread);
	push_as_context(&survey, innermost);
	return 0;
}

__noinline int reconcile(struct thread *thread, const struct sighting *seen)
{
	if (!thread)
		return -EINVAL;
	if (reconcile__within_strand(thread, seen))
		return 0;
	if (thread->too_deep && thread->strand.gaps == thread->image.gaps)
		return -E2BIG;
	return reconcile__across_strands(thread, seen);
}
