// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/slow_path.h"

#include "calls/focus.h"
#include "calls/paused.h"
#include "core/emit.h"
#include "core/names.h"
#include "core/tstate.h"

/* A thread's first hit always takes the slow path. */
__noinline int slow_path__announce(struct shadow *shadow)
{
	struct first_probe_record record;

	if (!shadow)
		return -EINVAL;
	shadow->probed = true;
	if (!config.aggregate || !shadow->thread.image.found_ns)
		return 0;
	record.head = record__head(RECORD_FIRST_PROBE, &shadow->thread.who);
	record.off_cpu_ns = shadow->thread.off_cpu_ns;
	if (emit__quiet(&record.head, sizeof(record)))
		emit__lose(&shadow->thread, 1);
	return 0;
}

static __always_inline int current_frame(struct shadow *shadow, __u64 *frame)
{
	__u64 tstate = tstate__find(&shadow->thread, true);

	if (!tstate)
		return -EINVAL;
	*frame = tstate__frame(&shadow->thread, tstate);
	return 0;
}

/* The top, unless a gap has made it doubtful. */
static __always_inline __u64 known_top(struct shadow *shadow)
{
	return shadow__is_stale(shadow) ? 0 : call_stack__top(shadow, 0);
}

static __always_inline int enter(struct shadow *shadow, struct sighting *seen,
				 const struct site_hit *hit)
{
	__u64 top = known_top(shadow);
	struct frame frame = {};
	int err;

	if (!seen->frame || seen->frame == top)
		return 0;
	err = frame__read(&shadow->thread, seen->frame, &frame);
	if (!err && (!top || frame.previous != top))
		err = reconcile(shadow, seen);
	if (err == -E2BIG)
		count(COUNT_TOO_DEEP);
	if (!err && config.foreign)
		shadow__pop_foreign(shadow, hit->stack_pointer, END_UNKNOWN);
	return err ?: shadow__push(shadow, &frame, hit->flags);
}

/* throw() and close() enter a generator with an exception, and run no RESUME. */
static __always_inline int raise(struct shadow *shadow, struct sighting *seen, __u32 flags)
{
	struct frame frame = {};
	__u32 code_flags;
	int err;

	if (!seen->frame || seen->frame == known_top(shadow))
		return 0;
	err = frame__read(&shadow->thread, seen->frame, &frame)
		      ?: peek(&shadow->thread, &code_flags, sizeof(code_flags),
			      frame.code + shadow->thread.image.layout.code_flags);
	if (!err)
		err = reconcile(shadow, seen);
	if (err || seen->frame == known_top(shadow) || !(code_flags & GENERATOR_FLAGS))
		return err;
	return shadow__push(shadow, &frame, flags);
}

static __always_inline int leave(struct shadow *shadow, struct sighting *seen, bool unlinked)
{
	__u64 leaving = seen->frame;
	int err = 0;

	if (leaving && leaving == shadow->last_left)
		return 0;
	if (!leaving || leaving != known_top(shadow)) {
		__u32 how = seen->how;

		if (unlinked) {
			seen->gone = leaving;
			return current_frame(shadow, &seen->frame) ?: reconcile(shadow, seen);
		}
		seen->how = END_EXCEPTION;
		err = reconcile(shadow, seen);
		seen->how = how;
		if (!err && focus__is_outside(shadow) && leaving != known_top(shadow))
			paused__pass(shadow, leaving, (int)how);
		if (err || leaving != known_top(shadow))
			return err;
	}
	if (config.foreign)
		shadow__pop_foreign(shadow, -1, END_UNKNOWN);
	shadow__pop(shadow, seen->how);
	return 0;
}

/* Native code may run without the GIL, and in a thread that has no Python frame. */
static __always_inline int within(struct shadow *shadow, struct sighting *seen)
{
	seen->frame = tstate__frame(&shadow->thread, tstate__find(&shadow->thread, false));
	if (!shadow__is_stale(shadow) && seen->frame == call_stack__top(shadow, 0))
		return 0;
	return reconcile(shadow, seen);
}

__noinline int slow_path__apply(struct shadow *shadow, const struct site_hit *hit)
{
	/* A frame that turns out to be gone was taken by an exception: that alone runs no site. */
	struct sighting seen = { .how = END_EXCEPTION };
	struct site_meaning meaning;
	int err;

	if (!shadow || !hit)
		return -EINVAL;
	meaning = hit->meaning;
	if (config.foreign && meaning.role == ROLE_WITHIN)
		return within(shadow, &seen);
	seen.frame = hit->frame;
	if (meaning.reg == NO_REG && !meaning.unlinked && current_frame(shadow, &seen.frame))
		return -EINVAL;

	switch (meaning.role) {
	case ROLE_ENTER:
		if (seen.frame == known_top(shadow))
			shadow__drop_anchor(shadow);
		seen.entering = true;
		return enter(shadow, &seen, hit);
	case ROLE_RAISE:
		err = raise(shadow, &seen, hit->flags);
		if (config.focus && !err)
			reconcile__note_landmark(shadow, seen.frame);
		return err;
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
	return leave(shadow, &seen, meaning.unlinked);
}

struct learning {
	struct shadow *shadow;
	struct frame frame;
	int err;
};

static long learn_next(__u32 index, struct learning *job)
{
	if (!job->frame.previous)
		return 1;
	job->err = frame__read_visible(&job->shadow->thread, job->frame.previous, &job->frame);
	if (job->err > 0)
		job->err = names__learn(&job->shadow->thread, &job->frame);
	return job->err < 0;
}

/* Names are learnt here, and not where they are missed, to stay within BPF's 8 frames of stack. */
__noinline int slow_path__learn_names(struct shadow *shadow, bool whole_chain)
{
	struct learning job = { .shadow = shadow };

	if (!shadow)
		return -EINVAL;
	job.frame.previous = shadow->wanted;
	if (whole_chain)
		repeat(2 * MAX_DEPTH, learn_next, &job, frame);
	else
		job.err = frame__read(&shadow->thread, shadow->wanted, &job.frame)
				  ?: names__learn(&shadow->thread, &job.frame);
	return job.err < 0 ? job.err : 0;
}
