// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The watched frames that a tick or a context switch finds on the stack. */
#include "sources/watch.h"

#include "core/names.h"
#include "core/tstate.h"
#include "sources/watchpoint.h"

struct search {
	struct thread *thread;
	const struct watched_code *watched; /* or NULL */
	struct frame frame;
	struct watch_frame_record last;
	bool found;
};

static __noinline void send_frame(struct thread *thread, struct watch_frame_record *record)
{
	record->head = record__head(RECORD_WATCH_FRAME, &thread->who);
	emit__event(thread, &record->head, sizeof(*record));
}

static __always_inline bool is_watched(struct thread *thread, const struct watched_code *watched,
				       __u64 address)
{
	const struct code *code = thread->image.interpreter ? names__lookup(thread, address) : NULL;

	return watched_code__has(watched, address) ||
	       (code && (!config.has_patterns || code->verdict & MATCHES_ONLY));
}

static long try_frame(__u32 index, struct search *job)
{
	struct thread *thread = job->thread;
	int visible = frame__next(thread, &job->frame);

	if (visible == -EFAULT)
		count(COUNT_UNREADABLE_FRAME);
	if (visible <= 0)
		return visible < 0;
	job->last.frame = job->frame.address;
	job->last.code = job->frame.code;
	if (is_watched(thread, job->watched, job->frame.code)) {
		send_frame(thread, &job->last);
		job->found = true;
	}
	return 0;
}

__noinline bool watch__send_frames(struct shadow *shadow, __u64 *root)
{
	struct thread *thread = (struct thread *)shadow;
	struct search job = { thread, watched_code__of(thread, current, false) };

	if (!thread || !root || (!job.watched && !thread->image.interpreter))
		return false;
	job.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, try_frame, &job, frame);
	*root = job.last.frame;
	return job.found;
}
