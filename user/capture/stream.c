// SPDX-License-Identifier: MIT
#include "capture/stream.h"

#include "decode/functions.h"
#include "decode/labels.h"
#include "decode/native_stacks.h"
#include "decode/stacks.h"
#include "sources/calls.h"
#include "sources/crashes.h"
#include "sources/gaps.h"
#include "sources/gil.h"
#include "sources/lifecycle.h"
#include "sources/memory.h"
#include "sources/samples.h"
#include "sources/sched.h"
#include "sources/spans.h"
#include "sources/stalls.h"
#include "sources/syscalls.h"
#include "sources/timed_calls.h"
#include "sources/watch_samples.h"
#include "sources/watchlist.h"

static int decode_lost(struct stream *stream, const struct record *record, size_t size)
{
	struct event event = event_for(EVENT_LOST, record);

	event.loss.count = ((const struct lost_record *)record)->count;
	event.loss.cause = RING_FULL_CAUSE;
	stream->lost += event.loss.count;
	samples__forget_thread(stream, record->who.tid);
	gil_waits__forget_thread(stream, record->who.tid);
	return stream__push(stream, &event)
		       ?: timed_calls__abandon(stream, record->who.image, record->who.tid);
}

static int (*const decoders[NR_RECORD_KINDS])(struct stream *, const struct record *, size_t) = {
	[RECORD_CALL] = calls__decode_call,
	[RECORD_RETURN] = calls__decode_return,
	[RECORD_LOST] = decode_lost,
	[RECORD_TEXT] = functions__decode_text,
	[RECORD_FUNCTION] = functions__decode,
	[RECORD_FRAMES] = stacks__decode,
	[RECORD_FORK] = lifecycle__decode_fork,
	[RECORD_EXEC] = lifecycle__decode_exec,
	[RECORD_EXIT] = lifecycle__decode_exit,
	[RECORD_SCHED_OUT] = sched__decode,
	[RECORD_SCHED_IN] = sched__decode,
	[RECORD_SAMPLE] = samples__decode,
	[RECORD_IDLE] = samples__decode_idle,
	[RECORD_IDLE_OVER] = samples__decode_idle_over,
	[RECORD_REGISTERS] = native_stacks__decode,
	[RECORD_MEMORY] = native_stacks__decode,
	[RECORD_RUN] = native_stacks__decode,
	[RECORD_KERNEL_STACK] = native_stacks__decode,
	[RECORD_CRASH] = crashes__decode,
	[RECORD_LABEL] = labels__decode,
	[RECORD_SYSCALL] = syscalls__decode,
	[RECORD_GIL_WANTED] = gil_waits__decode_wanted,
	[RECORD_GIL_RELEASED] = gil_waits__decode_released,
	[RECORD_GIL_TAKEN] = gil_waits__decode_taken,
	[RECORD_SPAN_BEGIN] = spans__decode_begin,
	[RECORD_SPAN_END] = spans__decode_end,
	[RECORD_EXCEPTION] = spans__decode_exception,
	[RECORD_PAGES_ADDED] = pages__decode_added,
	[RECORD_PAGES_FREED] = pages__decode_freed,
	[RECORD_PAGES_MOVED] = pages__decode_moved,
	[RECORD_TURN_SEEN] = stalls__decode_seen,
	[RECORD_TURN_OVER] = stalls__decode_over,
	[RECORD_WATCH_HIT] = timed_calls__decode_hit,
	[RECORD_WATCH_BEGIN] = timed_calls__decode_begin,
	[RECORD_WATCH_END] = timed_calls__decode_end,
	[RECORD_WATCH_OBJECT] = watch_samples__decode_object,
	[RECORD_WATCH_FRAME] = watch_samples__decode_frame,
	[RECORD_WATCH_SEEN] = watch_samples__decode_seen,
};

static int decode(void *stream, const struct record *record, size_t size)
{
	return decoders[record->kind](stream, record, size);
}

static int open_message(struct stream *stream, struct message *message)
{
	struct known_image *image = images__find(stream, message->image);

	switch (message->kind) {
	case MESSAGE_EXAMINED:
		lifecycle__examined(stream, message);
		break;
	case MESSAGE_GONE:
		images__retire(stream, message->image, message->ts);
		break;
	case MESSAGE_LIFTED:
		gaps__open(image, message->ts);
		break;
	case MESSAGE_RESUMED:
		return gaps__close(stream, image, message->ts);
	case MESSAGE_EVENT:
		break;
	}
	if (!message->event)
		return 0;
	message->event->ts = message->ts;
	return stream__push(stream, message->event);
}

int stream__drain(struct stream *stream, struct rings *rings, struct mailbox *mailbox, u64 limit)
{
	for (;;) {
		u64 next_message = mailbox__next_ts(mailbox);
		int result = rings__read(rings, MIN(limit, next_message), decode, stream);
		struct message message;

		if (result <= 0 || next_message > limit)
			return result;
		message = mailbox__take(mailbox);
		result = open_message(stream, &message);
		message__release(&message);
		if (result)
			return result;
	}
}

void stream__free(struct stream *stream)
{
	images__free(stream);
	stacks__free(stream);
	native_stacks__free(stream);
	hashmap__free_all(&stream->idlers);
	hashmap__free_all(&stream->initial_stacks);
	hashmap__free_all(&stream->labels);
	hashmap__free_all(&stream->gil_waits);
	spans__free(stream);
	stalls__free(stream);
	hashmap__drop(&stream->page_stacks[0]);
	hashmap__drop(&stream->page_stacks[1]);
	timed_calls__free(stream);
	watch_samples__free(stream);
	watchlist__free_all(stream);
}
