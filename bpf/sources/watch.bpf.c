// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* The watched frames that a tick or a context switch finds on the stack, and their arguments. */
#include "sources/watch.h"

#include "core/names.h"
#include "core/tstate.h"
#include "sources/watchpoint.h"

static __always_inline void send_object(struct thread *thread, __u64 address)
{
	struct record head = record__head(RECORD_WATCH_OBJECT, &thread->who);
	struct watch_object_record *record = bpf_ringbuf_reserve(busy_ring(), sizeof(*record), 0);

	if (!record) {
		emit__lose(thread, 1);
		return;
	}
	record->head = head;
	record->address = address;
	if (bpf_probe_read_user(record->bytes, sizeof(record->bytes), (const void *)address))
		bpf_ringbuf_discard(record, BPF_RB_NO_WAKEUP);
	else
		bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}

struct copying {
	struct thread *thread;
	__u64 locals;
};

/* The argument may be in a cell, whose content follows the header. */
static long copy_argument(__u32 index, struct copying *job)
{
	struct thread *thread = job->thread;
	__u64 object = peek_word(thread, job->locals + index * sizeof(__u64)) & ~CODE_TAG_BITS;

	if (object) {
		send_object(thread, object);
		send_object(thread, peek_word(thread, object + thread->image.layout.object_type +
							      sizeof(__u64)));
	}
	return 0;
}

struct search {
	struct thread *thread;
	const struct watched_code *watched; /* or NULL */
	struct frame frame;
	struct watch_frame_record last;
	bool found;
};

static __noinline void send_frame(struct thread *thread, struct watch_frame_record *record)
{
	const struct py_layout *layout = &thread->image.layout;
	struct copying job = { thread, record->frame + layout->frame_locals };

	/* The calls of a coroutine take turns, so any of them may be new. */
	if (config.arguments &&
	    (shadow__of(thread)->arguments_due ||
	     peek_as(__u32, thread, record->code + layout->code_flags) & GENERATOR_FLAGS)) {
		send_object(thread, job.locals);
		repeat(MAX_ARGUMENTS_SENT, copy_argument, &job, locals);
	}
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
	if (job.found)
		shadow->arguments_due = false;
	return job.found;
}
