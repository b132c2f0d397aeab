// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * One function at no cost to the others. A frame holds a reference to its code object, so a
 * hardware watchpoint on the reference count fires as each call begins and as it ends.
 */
#include "sources/watch.h"

#include "core/names.h"
#include "core/thread.h"
#include "core/tstate.h"

/* The frame being set up or torn down may be on the chain, and a shim before it. */
#define MAX_HIDDEN 4

/* The code objects whose watchpoints a thread has hit. */
struct watched_code {
	__u64 code[NR_DEBUG_REGISTERS];
	__u32 next;
};

TASK_STATE(watched_code);

static __always_inline bool has_watchpoint(const struct watched_code *watched, __u64 code)
{
	for (int i = 0; watched && i < NR_DEBUG_REGISTERS; i++)
		if (watched->code[i] == code)
			return true;
	return false;
}

SEC("perf_event")
int on_watchpoint(struct bpf_perf_event_data *ctx)
{
	struct watch_hit_record record = { .counter = ctx->addr };
	struct thread *thread = thread__current();
	struct watched_code *watched = watched_code__of(thread, current, true);
	struct frame frame = {};
	__u64 code;

	if (!watched)
		return 0;
	code = record.counter + sizeof(__u64) - thread->image.layout.object_type;
	if (!has_watchpoint(watched, code))
		watched->code[watched->next++ % NR_DEBUG_REGISTERS] = code;
	shadow__of(thread)->in_watched_call = shadow__of(thread)->arguments_due = true;

	record.head = record__head(RECORD_WATCH_HIT, &thread->who);
	record.references = peek_as(__u32, thread, record.counter);
	frame.previous = tstate__frame(thread, tstate__find(thread, true));
	for (int i = 0; i < MAX_HIDDEN && frame.previous && !record.caller; i++)
		if (frame__next(thread, &frame) > 0)
			record.caller = frame.address;
	record.offset = record.caller ? frame__offset(thread, &frame) : 0;
	emit__event(thread, &record.head, sizeof(record));
	return 0;
}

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
	struct watch_frame_record last; /* sent once its caller is known, if it has a `code` */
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

	return has_watchpoint(watched, address) ||
	       (code && (!config.has_patterns || code->verdict & MATCHES_ONLY));
}

static long try_frame(__u32 index, struct search *job)
{
	struct thread *thread = job->thread;
	int visible = frame__next(thread, &job->frame);

	if (visible == -EFAULT)
		count(COUNT_UNREADABLE_FRAME);
	if (!visible)
		return 0;
	job->last.caller = visible > 0 ? job->frame.address : 0;
	if (job->last.code) {
		send_frame(thread, &job->last);
		job->found = true;
	}
	if (visible < 0)
		return 1;
	job->last.frame = job->frame.address;
	job->last.code = is_watched(thread, job->watched, job->frame.code) ? job->frame.code : 0;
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
