// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/slow_path.h"

#include "calls/call_stack.h"
#include "core/names.h"
#include "core/tstate.h"

static __always_inline int current_frame(struct thread *thread, __u64 *frame)
{
	__u64 tstate = tstate__find(thread, true);

	if (!tstate)
		return -EINVAL;
	*frame = tstate__frame(thread, tstate);
	return 0;
}

/* The top, unless a gap has made it doubtful. */
static __always_inline __u64 known_top(struct thread *thread)
{
	return thread->call_stack.gaps == thread->image.gaps ? call_stack__top(thread, 0) : 0;
}

static __always_inline int enter(struct thread *thread, struct sighting *seen,
				 const struct site_hit *hit)
{
	__u64 top = known_top(thread);
	struct frame frame = {};
	int err;

	if (!seen->frame || seen->frame == top)
		return 0;
	err = frame__read(thread, seen->frame, &frame);
	if (!err && (!top || frame.previous != top))
		err = reconcile(thread, seen);
	if (err == -E2BIG)
		count(COUNT_TOO_DEEP);
	if (!err && config.foreign)
		shadow__pop_foreign(thread, hit->stack_pointer, END_UNKNOWN);
	return err ?: shadow__push(thread, &frame, hit->flags);
}

/* throw() and close() enter a generator with an exception, and run no RESUME. */
static __always_inline int raise(struct thread *thread, struct sighting *seen, __u32 flags)
{
	struct frame frame = {};
	__u32 code_flags;
	int err;

	if (!seen->frame || seen->frame == known_top(thread))
		return 0;
	err = frame__read(thread, seen->frame, &frame)
		      ?: peek(thread, &code_flags, sizeof(code_flags),
			      frame.code + thread->image.layout.code_flags);
	if (!err)
		err = reconcile(thread, seen);
	if (err || seen->frame == known_top(thread) || !(code_flags & GENERATOR_FLAGS))
		return err;
	return shadow__push(thread, &frame, flags);
}

static __always_inline int leave(struct thread *thread, struct sighting *seen, bool unlinked)
{
	__u64 leaving = seen->frame;
	int err = 0;

	if (leaving && leaving == thread->last_left)
		return 0;
	if (!leaving || leaving != known_top(thread)) {
		__u32 how = seen->how;

		if (unlinked) {
			seen->gone = leaving;
			return current_frame(thread, &seen->frame) ?: reconcile(thread, seen);
		}
		seen->how = END_EXCEPTION;
		err = reconcile(thread, seen);
		seen->how = how;
		if (err || leaving != known_top(thread))
			return err;
	}
	if (config.foreign)
		shadow__pop_foreign(thread, -1, END_UNKNOWN);
	shadow__pop(thread, seen->how, 0);
	return 0;
}

/* Native code may run without the GIL, and in a thread that has no Python frame. */
static __always_inline int within(struct thread *thread, struct sighting *seen)
{
	seen->frame = tstate__frame(thread, tstate__find(thread, false));
	if (thread->call_stack.gaps == thread->image.gaps &&
	    seen->frame == call_stack__top(thread, 0))
		return 0;
	return reconcile(thread, seen);
}

__noinline int slow_path__apply(struct thread *thread, const struct site_hit *hit)
{
	/* A frame that turns out to be gone was taken by an exception: that alone runs no site. */
	struct sighting seen = { .how = END_EXCEPTION };
	struct site_meaning meaning;

	if (!thread || !hit)
		return -EINVAL;
	meaning = hit->meaning;
	if (config.foreign && meaning.role == ROLE_WITHIN)
		return within(thread, &seen);
	seen.frame = hit->frame;
	if (meaning.reg == NO_REG && !meaning.unlinked && current_frame(thread, &seen.frame))
		return -EINVAL;

	switch (meaning.role) {
	case ROLE_ENTER:
		seen.entering = true;
		return enter(thread, &seen, hit);
	case ROLE_RAISE:
		return raise(thread, &seen, hit->flags);
	case ROLE_RETURN:
		seen.how = END_RETURN;
		break;
	case ROLE_YIELD:
		seen.how = END_YIELD;
		break;
	case ROLE_LEAVE:
		seen.how = END_ASK;
		break;
	default:
		break;
	}
	return leave(thread, &seen, meaning.unlinked);
}

struct learning {
	struct thread *thread;
	struct frame frame;
	int err;
};

static long learn_next(__u32 index, struct learning *job)
{
	if (!job->frame.previous)
		return 1;
	job->err = frame__read_visible(job->thread, job->frame.previous, &job->frame);
	if (job->err > 0)
		job->err = names__learn(job->thread, &job->frame);
	return job->err < 0;
}

/* Names are learnt here, and not where they are missed, to stay within BPF's 8 frames of stack. */
__noinline int slow_path__learn_names(struct thread *thread, bool whole_chain)
{
	struct learning job = { .thread = thread };

	if (!thread)
		return -EINVAL;
	job.frame.previous = thread->wanted;
	if (whole_chain)
		repeat(2 * MAX_DEPTH, learn_next, &job, frame);
	else
		job.err = frame__read(thread, thread->wanted, &job.frame)
				  ?: names__learn(thread, &job.frame);
	return job.err < 0 ? job.err : 0;
}
